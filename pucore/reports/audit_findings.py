"""An audit's first page, for a board: in the user's own words, and with no term of ours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from pucore._core.wording import counted, quoted, rough, shared
from pucore.auditing.result import Audit, AuditedGroup
from pucore.reports.audit_tables import WEIGHTS_NOTE, needed_text
from pucore.reports.document import Basis, Finding
from pucore.review.audit.estimates import AuditFigure

_MOST_GAPS = 3


def _share(figure: AuditFigure) -> str:
    """As "45% (38% to 52%)", or only as much of that as is known."""
    ends = " to ".join(dict.fromkeys(f"{end:.0%}" for end in (figure.low, figure.high)))
    if math.isnan(figure.estimate) or "to" not in ends:
        return ends
    return f"{figure.estimate:.0%} ({ends})"


@dataclass(frozen=True)
class BoardPage:
    audit: Audit

    @property
    def cases(self) -> str:
        return self.audit.question.cases or "real cases"

    @property
    def known(self) -> str:
        return self.audit.question.known_as or "on record"

    @property
    def score(self) -> str:
        return quoted(self.audit.problem.table.column(self.audit.question.score or ""))

    def question(self) -> str:
        audit, asked = self.audit, self.audit.question
        said = (
            f"This table has {len(audit.rows.labeled):,} rows, of which "
            f"{audit.rows.labeled.sum():,} are {self.known}. Some {self.cases} are not "
            f"{self.known}, and the table does not say which."
        )
        if asked.score is not None:
            rule = (
                ""
                if asked.threshold is None
                else f", and flags those at {asked.threshold:g} or more"
            )
            said += f" {self.score} is meant to pick out {self.cases}{rule}. How well does it?"
        return said + (f" Which {self.cases} are missed?" if asked.by else "")

    def findings(self) -> list[Finding]:
        found = [self._claimed(), self._true(), *self._missed(), self._sureness()]
        return [Finding(*parts) for parts in found]

    def _claimed(self) -> tuple[str, str, str, Basis]:
        audit, metrics = self.audit, self.audit.metrics
        detail = f"That supposes that all {self.cases} are {self.known}."
        if audit.rows.flagged is not None:
            headline = f"{metrics['precision'].on_labels:.0%} of those flagged are {self.known}"
            recall = metrics["recall"].on_labels
            detail = f"{self.score} flags {recall:.0%} of those who are {self.known}. {detail}"
        elif audit.rows.score is not None:
            share = f"{metrics['auc'].on_labels:.0%}"
            headline = f"Those {self.known} outscore the others {share} of the time"
        else:
            headline = f"{audit.positives.on_labels:,.0f} are {self.known}"
        return "What was claimed", headline, detail, "assumed"

    def _true(self) -> tuple[str, str, str, Basis]:
        audit, metrics, total = self.audit, self.audit.metrics, self.audit.positives
        if audit.basis == "labels":
            headline = f"At least {total.low:,.0f} are {self.cases}"
            detail = f"The records cannot tell how many {self.cases} there are"
            if audit.rows.flagged is not None:
                headline = (
                    f"At least {metrics['precision'].low:.0%} of those flagged are {self.cases}"
                )
            detail += (
                "." if audit.rows.score is None else f", or how many of them {self.score} finds."
            )
            return "What is true", headline, detail, "measured"
        ends = " to ".join(dict.fromkeys(map(rough, (total.low, total.high))))
        ends = f"{total.low:,.0f}" if total.low == total.high else ends
        rate = AuditFigure(
            0, *(total.on_labels / n for n in (total.estimate, total.high, total.low))
        )
        headline, detail = (
            f"There are {ends} {self.cases}",
            f"{_share(rate)} of them are {self.known}.",
        )
        if audit.rows.score is not None:
            detail = f"{headline}, and {detail}"
            share = _share(metrics["auc"])
            headline = f"In truth, {self.cases} outscore the others {share} of the time"
        if audit.rows.flagged is not None:
            headline = f"{_share(metrics['precision'])} of those flagged are {self.cases}"
            detail = f"{self.score} flags {_share(metrics['recall'])} of all {self.cases}. {detail}"
        return "What is true", headline, detail, "measured"

    def _gap_sentence(self, group: AuditedGroup, kinds: list[str]) -> str:
        said = " And ".join(self._gap_clause(group, kind) for kind in kinds)
        return f"Where {quoted(group.column)} is {quoted(shared(group.value))}, {said}"

    def _gap_clause(self, group: AuditedGroup, kind: str) -> str:
        gap, what = getattr(group, f"{kind}_gap"), self.known if kind == "label_rate" else "flagged"
        near, far = sorted(abs(100 * end) for end in (gap.low, gap.high))
        return (
            f"{_share(getattr(group, kind))} of {self.cases} are {what}: {near:.0f} to {far:.0f} "
            f"points {'fewer' if gap.high < 0 else 'more'} than elsewhere."
        )

    def _missed(self) -> Iterator[tuple[str, str, str, Basis]]:
        if not (groups := self.audit.groups):
            return
        gaps = [
            (getattr(g, f"{kind}_gap"), g, kind)
            for g in groups
            for kind in ("label_rate", "recall")
        ]
        gaps = [gap for gap in gaps if not math.isnan(gap[0].low)]
        real = [gap for gap in gaps if gap[0].high < 0] or [gap for gap in gaps if gap[0].low > 0]
        real.sort(key=lambda gap: -min(abs(gap[0].low), abs(gap[0].high)))
        if self.audit.basis == "labels":
            detail = f"A group can look well served just because few of its {self.cases} are "
            detail += f"{self.known}."
            yield "Who is missed", "The records cannot tell", detail, ""
        elif real:
            kinds: dict[AuditedGroup, list[str]] = {}
            for _, group, kind in real[:_MOST_GAPS]:
                kinds.setdefault(group, []).append(kind)
            said = " ".join(self._gap_sentence(*each) for each in kinds.items())
            yield "Who is missed", "Some groups are missed more than others", said, "measured"
        else:
            worst = min((gap[0].low for gap in gaps), default=-1)
            detail = f"Even so, a group could be up to {-100 * worst:.0f} points behind."
            yield "Who is missed", "No gap can be shown", detail, ""

    def _sureness(self) -> tuple[str, str, str, Basis]:
        audit, review = self.audit, self.audit.problem.review
        weights = f" {WEIGHTS_NOTE}" if audit.question.weights else ""
        if audit.basis == "labels":
            headline = "No random checks have been made"
            return "How sure this is", headline, needed_text(audit) + weights, "assumed"
        headline, detail = (
            "Everyone's true state is known",
            "The shares are counted, not estimated.",
        )
        if audit.basis == "checks":
            found = len({check.row for check in review.random if review.verdicts[check.row]})
            headline = f"It rests on {counted(review.n_random, 'random check')}"
            detail = (
                f"They were made among those who are not {self.known}, and found {found or 'no'} "
                f"{self.cases}. A range should hold the truth about 19 times in 20, if the checks "
                "were right."
            )
        if audit.groups:
            detail += f" The gaps allow for chance, and for comparing {len(audit.groups)} groups."
        return "How sure this is", headline, detail + weights, "measured"

"""An audit's first page, for a board: in the user's own words, and with no term of ours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from pucore._core.wording import counted, from_to, quoted, rough
from pucore.auditing.result import Audit, AuditedGroup
from pucore.reports.audit_tables import group_names, needed_text
from pucore.reports.document import Basis, Finding
from pucore.review.audit.estimates import AuditFigure
from pucore.tables.value_groups import BLANKS

_MOST_GAPS = 3


def _span(*shares: float) -> str:
    return from_to(f"{end:.0%}" for end in (min(shares), max(shares)))


def _share(figure: AuditFigure, brief: bool = False) -> str:
    """As "45% (38% to 52%)" or "about 45%", or only as much of that as is known."""
    ends = _span(figure.low, figure.high)
    if math.isnan(figure.estimate) or "to" not in ends:
        return ends
    return f"about {figure.estimate:.0%}" if brief else f"{figure.estimate:.0%} ({ends})"


class _Gap(NamedTuple):
    """The ``share`` of a group's cases that are ``what``, and its ``gap`` to everyone else."""

    group: AuditedGroup
    what: str
    share: AuditFigure
    gap: AuditFigure

    @property
    def name(self) -> str:
        return f"the group {quoted(group_names([self.group], rows=False)[0])}"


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
        rows, asked = self.audit.rows, self.audit.question
        said = [
            f"This table has {len(rows.labeled):,} rows, of which {rows.labeled.sum():,} are "
            f"{self.known}. Some {self.cases} are not {self.known}, and the table does not say "
            "which."
        ]
        if asked.weights:
            total = rough(rows.weights.sum())
            said.append(f"The rows stand for a population of {total}, as does every figure below.")
        if asked.score is not None:
            said.append(f"{self.score} is meant to pick out {self.cases}.")
            if rows.flagged is not None:
                rule = "" if asked.threshold is None else f"those at {asked.threshold:g} or more: "
                share = rows.flagged @ rows.weights / rows.weights.sum()
                said.append(f"It flags {rule}{share:.0%} of everyone.")
            said.append("How good is it?")
        return " ".join(said + [f"Which {self.cases} are missed?"] * bool(asked.by))

    def findings(self) -> list[Finding]:
        return [self._claimed(), self._true(), *self._missed(), self._sureness()]

    def warnings(self) -> Iterator[str]:
        if self.audit.metrics["auc"].on_labels < 0.5:
            yield (
                f"{self.score} may run the wrong way. It is mostly lower for those who are "
                f"{self.known}, but every figure here takes a higher score to point to a case. If "
                "a lower one does, multiply the score and its threshold by −1, and audit again."
            )

    def _claimed(self) -> Finding:
        audit, metrics = self.audit, self.audit.metrics
        fair = f"That judges it fairly only if all {self.cases} are {self.known}."
        if audit.rows.flagged is not None:
            right, finds = (f"{metrics[name].on_labels:.0%}" for name in ("precision", "recall"))
            shares = [g.recall.on_labels for g in audit.groups if g.value != BLANKS]
            shares = [share for share in shares if not math.isnan(share)]
            by_group = f" ({_span(*shares)} from group to group)" if len(shares) > 1 else ""
            headline = f"On the records, {right} of its flags are right, and it finds {finds}"
            detail = (
                f"{right} of those flagged are {self.known}, and {self.score} flags {finds} of all "
                f"who are {self.known}{by_group}. {fair}"
            )
        elif audit.rows.score is not None:
            share = f"{metrics['auc'].on_labels:.0%}"
            headline = f"On the records, it ranks a case higher {share} of the time"
            detail = f"That compares one who is {self.known} with one who is not. {fair}"
        else:
            headline = f"The records show {audit.positives.on_labels:,.0f} {self.cases}"
            detail = f"That counts only those who are {self.known}."
        return Finding("What was claimed", headline, detail, "assumed")

    def _true(self) -> Finding:
        said = self._sure_bounds() if self.audit.basis == "labels" else self._measured()
        return Finding("What is true", *said, "measured")

    def _sure_bounds(self) -> tuple[str, str]:
        audit, detail = self.audit, f"The records cannot tell how many {self.cases} there are"
        detail += "." if audit.rows.score is None else f", or how many of them {self.score} finds."
        if audit.rows.flagged is None:
            return f"There are at least {audit.positives.low:,.0f} {self.cases}", detail
        least = f"{audit.metrics['precision'].low:.0%}"
        sure = f"At least {least} of those flagged are {self.cases}."
        return f"In truth, at least {least} of its flags are right", f"{sure} {detail}"

    def _measured(self) -> tuple[str, str]:
        audit, metrics, total = self.audit, self.audit.metrics, self.audit.positives
        ends = from_to(map(rough, (total.low, total.high)))
        count = f"There are {f'{total.low:,.0f}' if total.low == total.high else ends} {self.cases}"
        rates = (total.on_labels / n for n in (total.estimate, total.high, total.low))
        known = f"{_share(AuditFigure(0, *rates))} of them are {self.known}."
        if audit.rows.score is None:
            return count, known
        if audit.rows.flagged is None:
            headline = f"In truth, it ranks a case higher {_share(metrics['auc'])} of the time"
            return headline, f"That compares {self.cases} with everyone else. {count}, and {known}"
        right, finds = metrics["precision"], metrics["recall"]
        about = partial(_share, brief=True)
        return (
            f"In truth, {about(right)} of its flags are right, and it finds {about(finds)}",
            f"{_share(right)} of those flagged are {self.cases}, and {self.score} flags "
            f"{_share(finds)} of all {self.cases}. {count}, and {known}",
        )

    def _gap_sentence(self, found: _Gap, before: _Gap | None) -> str:
        """If it is a group's lead that is clear, it says that the others are behind."""
        near, far = sorted(round(abs(100 * end)) for end in (found.gap.low, found.gap.high))
        points = f"{near or 'up'} to {far} points lower"
        share = f"{_share(found.share)} of {self.cases} are {found.what}"
        name = "that group" if before and before.group is found.group else found.name
        if found.gap.high < 0:
            return f"In {name}, {share}, which is {points} than among everyone else."
        return f"Those outside {name} are behind. Inside, {share}; outside, it is {points}."

    def _missed(self) -> Iterator[Finding]:
        topic, groups = "Who is missed", self.audit.groups
        gaps = [_Gap(g, self.known, g.label_rate, g.label_rate_gap) for g in groups]
        gaps += [_Gap(g, "flagged", g.recall, g.recall_gap) for g in groups]
        real = [g for g in gaps if g.gap.high < 0] or [g for g in gaps if g.gap.low > 0]
        if groups and self.audit.basis == "labels":
            detail = f"A group can look well served just because few of its {self.cases} are "
            yield Finding(topic, "The records cannot tell", f"{detail}{self.known}.")
        elif real:
            real.sort(key=lambda found: -min(abs(found.gap.low), abs(found.gap.high)))
            said = " ".join(map(self._gap_sentence, real[:_MOST_GAPS], [None, *real]))
            yield Finding(topic, "Some groups are missed more than others", said, "measured")
        elif possible := [g for g in gaps if g.gap.low < 0 and g.group.value != BLANKS]:
            worst = min(possible, key=lambda found: found.gap.low)
            detail = (
                f"There may still be one. In {worst.name}, the share of {self.cases} who are "
                f"{worst.what} could be up to {-100 * worst.gap.low:.0f} points lower than among "
                "everyone else."
            )
            yield Finding(topic, "No gap can be shown", detail)

    def _sureness(self) -> Finding:
        audit, review = self.audit, self.audit.problem.review
        headline, said = "Everyone's true state is known", ["The shares are counted."]
        if audit.basis == "labels":
            headline, said = "No random checks have been made", [needed_text(audit)]
        elif audit.basis == "checks":
            found = len({check.row for check in review.random if review.verdicts[check.row]})
            headline = f"It rests on {counted(review.n_random, 'random check')}"
            among = f"They were made among those who are not {self.known}"
            said = [f"{among}, and {found or 'none'} turned up a case."]
            if unclear := review.n_unsure + len(review.disputed):
                said.append(
                    f"Another {unclear:,} had no clear answer, and the estimates suppose that "
                    "those are like the rest."
                )
            said.append("If the checks were right, a range holds the truth about 19 times in 20.")
        if audit.groups and audit.basis != "labels":
            among = f"even among {len(audit.groups)} groups"
            said.append(f"A gap is reported only if it is too large to be chance, {among}.")
        if audit.question.weights:
            said.append("The ranges leave out the survey's own sampling error.")
        basis: Basis = "assumed" if audit.basis == "labels" else "measured"
        return Finding("How sure this is", headline, " ".join(said), basis)

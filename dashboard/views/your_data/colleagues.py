"""Checking with others: the link to share, second opinions, and disagreements to settle."""

from html import escape as escape_html

import streamlit as st

from dashboard.markdown_escape import escape
from dashboard.owner import address_for_others
from dashboard.views.your_data.card import reviewer_name, shown_cells
from dashboard.views.your_data.open_review import OpenReview
from pucore._core.wording import counted
from pucore.reports.review import agreement_text
from pucore.review.history import BLANK, NO, YES, History, Question, Verdict
from pucore.review.questions import second_opinions
from pucore.tables.pictures import thumbnail_uri

_SHOWN_DISPUTES = 20
_SHORT_CELL = 40


def show_colleagues(opened: OpenReview) -> None:
    table, review = opened.table, opened.review
    if opened.stored.record.path:
        st.markdown(
            "Colleagues who can reach this server can check at the same time. Each gets rows of "
            "their own until the round's last few, and sees nobody else's answers. Whoever has "
            "this link can open the table."
        )
        link, advice = address_for_others(
            f"{st.context.url}?review={opened.stored.link}&view=check"
        )
        st.code(link, None, wrap_lines=True)
        st.caption(advice)
    else:
        st.markdown(
            "Give each colleague a sheet, and bring them all back here. Where the server saves "
            "reviews, colleagues can also check at the same time by a link, once one has begun."
        )

    def again(history: History) -> list[Question]:
        return second_opinions(history, table.rows, table.problem.settings.seed)

    with opened.stored.record.lock:
        rows = len(again(table.history))
    label = "Ask for a second opinion" + (f" on {counted(rows, 'row')}" if rows else "")
    opened.change_button(label, "second-opinion", again, icon=":material/group:", disabled=not rows)
    st.caption(
        "That asks someone else about every yes and a random few of the noes, on the card or by a "
        "sheet. Where positives are rare, a few mistaken yeses can double the count."
    )
    if review.agreement is not None:
        st.markdown(agreement_text(review))
    differing = [
        row for row, given in review.opinions.items() if len({o.answer for o in given}) > 1
    ]
    label = f"Show the disagreements: {len(review.disputed):,} to settle, of {len(differing):,}"
    if differing and st.toggle(label, **opened.visit.widget("disputes")):
        for row in sorted(differing, key=lambda row: row not in review.disputed)[:_SHOWN_DISPUTES]:
            _show_dispute(opened, row)


def _show_dispute(opened: OpenReview, row: int) -> None:
    rows, settled = opened.table.rows, row not in opened.review.disputed
    key = int(rows.keys[row])

    def settle(label: str, answer: str) -> None:
        def verdict(_: History) -> list[Verdict]:
            return [Verdict(key, reviewer_name(opened), answer, settles=True)]

        opened.change_button(label, f"settle-{key}-{answer}", verdict)

    outcome = f"settled as {opened.table.history.answer(key)}" if settled else "to settle"
    with st.expander(escape(f"{rows.title(row)}: {outcome}").replace("row", "Row", 1), not settled):
        said = (
            f"{escape(given.reviewer)} says **{given.answer}**"
            + (f": {escape(given.note)}" if given.note else "")
            for given in opened.review.opinions[row]
        )
        st.markdown("  \n".join(said))
        entries = (
            f"<div{' class=pu-long' if len(cell) > _SHORT_CELL else ''}>"
            f"<dt>{escape_html(str(name))}</dt><dd>{escape_html(cell.strip()) or '–'}</dd></div>"
            for name, cell in shown_cells(opened.table, [row]).iloc[0].items()
        )
        picture = thumbnail_uri(opened.table.problem.table.thumbnails([row])[0])
        image = f'<div class="pu-long"><img src="{picture}" alt="The picture"></div>'
        st.html(f'<dl class="pu-row">{image if picture else ""}{"".join(entries)}</dl>')
        with st.container(horizontal=True):
            if settled:
                settle("Open it again", BLANK)
            else:
                settle("Settle as yes", YES)
                settle("Settle as no", NO)

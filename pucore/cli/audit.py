"""``pucore audit``: how good a score really is, and whom the labels miss."""

import argparse
import json
from pathlib import Path
from typing import Any

from pucore._core.files import check_outputs, write_file
from pucore._core.wording import joined, printable
from pucore.auditing.question import AuditQuestion
from pucore.auditing.run import run_audit
from pucore.cli.batch import given, one_thread
from pucore.cli.review import next_sheet_name
from pucore.cli.table_options import (
    add_audit_options,
    add_reading_options,
    add_table_options,
    read_question,
)
from pucore.records.table_review import with_verdicts
from pucore.reports.audit import audit_dict, audit_document
from pucore.reports.commands import follow_up
from pucore.reports.html import document_html
from pucore.reports.terminal import document_text


def configure(parser: argparse.ArgumentParser) -> None:
    add = add_table_options(parser)
    add("--report", type=Path, metavar="OUT.html", help="write a report, with a page for a board")
    add("--json", action="store_true", help="print one JSON object in place of the text")
    add(
        "--rows",
        action=argparse.BooleanOptionalAction,
        help="name groups whose values could be people's (default: only in the printed text)",
    )
    add("--seed", type=int, metavar="N", help="default: 0")
    add_audit_options(parser)
    add_reading_options(parser)


@one_thread()
def run(arguments: argparse.Namespace) -> None:
    question, rows = AuditQuestion(**given(arguments, AuditQuestion)), bool(arguments.rows)
    inputs = [*arguments.files, arguments.positives, *(arguments.review or ())]
    check_outputs([arguments.report], inputs)
    audit = run_audit(with_verdicts(*read_question(arguments)[1:], arguments.review), question)
    names, problem, closing = [file.name for file in arguments.files], audit.problem, []
    if arguments.report:
        document = audit_document(audit, names, rows)
        page = document_html(document, joined(names), problem.table.digest, rows)
        write_file(arguments.report, page.encode(errors="replace"))
        closing.append(f"Wrote the report to {arguments.report}.")
    if arguments.json:
        print(json.dumps(audit_dict(audit, rows), indent=2, allow_nan=False))
        return
    document = audit_document(audit, names, arguments.rows is not False)
    if audit.basis == "labels":
        sheet = Path("sheet.csv")
        out = next_sheet_name(sheet) if sheet.exists() else sheet
        more: dict[str, Any] = vars(question) | {"rows": 150, "out": out}
        draw = follow_up("review", problem, list(map(str, arguments.files)), problem.sheets, **more)
        closing += ["To draw rows to check, run:", f"  {draw}"]
    text = document_text(document.shared() if arguments.rows is False else document)
    print(text, *["\n".join(map(printable, closing))] * bool(closing), sep="\n\n")

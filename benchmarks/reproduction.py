"""Reruns the LBE paper's experiments and writes their tables into docs/reproduction.md."""

import argparse
from dataclasses import replace
from pathlib import Path

from pucore.cli.batch import Progress, add_machine_options, names
from pucore.evaluation.report import Report
from pucore.evaluation.reproduce import Request, reproduce
from pucore.evaluation.sweep import read_results
from pucore.evaluation.sweep.results import as_file

PAGE = Path(__file__).parents[1] / "docs" / "reproduction.md"


def forget(folder: Path, methods: tuple[str, ...]) -> None:
    """Drop the kept fits of methods that have changed, whatever their settings."""
    for path in folder.glob("*.csv"):
        results = read_results(path)
        stale = results["method"].map(lambda text: text.partition("(")[0] in methods)
        path.write_bytes(as_file(results[~stale.astype(bool)]).encode())


def section(report: Report) -> str:
    """The first table and the notes; the other tables fold away."""
    rest = "\n\n".join(table.to_markdown() for table in report.tables[1:])
    head = replace(report, tables=report.tables[:1]).to_markdown()
    return f"{head}\n\n<details><summary>More tables</summary>\n\n{rest}\n\n</details>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_machine_options(parser)
    parser.add_argument("--results-dir", type=Path, required=True, help="keeps finished fits")
    parser.add_argument("--forget", type=names, default=(), help="methods to fit afresh")
    parser.add_argument("--kept-only", action="store_true", help="fit nothing")
    parser.add_argument("--only", type=names, default="gaussians,constant-eta,uci,usps")
    arguments = parser.parse_args()
    if arguments.forget:
        forget(arguments.results_dir, arguments.forget)
    request = Request(
        data_dir=arguments.data_dir,
        results_dir=arguments.results_dir,
        jobs=arguments.jobs,
        kept_only=arguments.kept_only,
    )
    for name in arguments.only:
        report = reproduce(name, replace(request, progress=Progress()))
        mark = f"<!-- {name} -->"
        before, _, after = PAGE.read_text(encoding="utf-8").split(mark)
        PAGE.write_text(f"{before}{mark}\n\n{section(report)}\n\n{mark}{after}", encoding="utf-8")


if __name__ == "__main__":
    main()

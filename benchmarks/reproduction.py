"""Reruns the papers' experiments and writes their tables into the docs."""

import argparse
from dataclasses import replace
from pathlib import Path

from pucore._core.progress import Progress
from pucore.cli.batch import add_machine_options, names
from pucore.experiments.sweep import read_results
from pucore.experiments.sweep.results import results_csv
from pucore.reports.table import Report
from pucore.reproduce import reproduce
from pucore.reproduce.request import Request

PAGE = Path(__file__).parents[1] / "docs" / "reproduction.md"
_SUMMARISED = ("uci", "usps", "hockeyfight")  # their first table holds the means of the others


def forget(folder: Path, methods: tuple[str, ...]) -> None:
    """Drop the kept fits of methods that have changed, whatever their settings."""
    for path in folder.glob("*.csv"):
        results = read_results(path)
        stale = results["method"].map(lambda text: text.partition("(")[0] in methods)
        path.write_bytes(results_csv(results[~stale.astype(bool)]).encode())


def publish(name: str, report: Report) -> None:
    """The summary goes between its marks on the page, and the full tables into their own file."""
    summaries = int(name in _SUMMARISED)
    full = replace(report, tables=report.tables[summaries:]).to_markdown()
    note = f"<!-- Generated: python -m benchmarks.reproduction --only {name} -->"
    text = f"# {report.title}\n\n{note}\n\n{full}\n"
    (PAGE.with_suffix("") / f"{name}.md").write_text(text, encoding="utf-8")
    if summaries:
        mark, summary = f"<!-- {name} -->", report.tables[0].to_markdown()
        before, _, after = PAGE.read_text(encoding="utf-8").split(mark)
        PAGE.write_text(f"{before}{mark}\n\n{summary}\n\n{mark}{after}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_machine_options(parser)
    parser.add_argument("--results-dir", type=Path, required=True, help="keeps finished fits")
    parser.add_argument("--forget", type=names, default=(), help="methods to fit afresh")
    parser.add_argument("--kept-only", action="store_true", help="fit nothing")
    parser.add_argument(
        "--only",
        type=names,
        default="gaussians,constant-eta,uci,usps,hockeyfight,pue-cifar,pue-alzheimer",
    )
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
        publish(name, reproduce(name, replace(request, progress=Progress())))


if __name__ == "__main__":
    main()

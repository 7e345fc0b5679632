"""Table 2 of the LBE paper."""

from pucore.evaluation.report import Report
from pucore.evaluation.reproduce.request import Request
from pucore.evaluation.reproduce.tables import rerun

DATASETS = ("australian", "banknote", "breast", "madelon", "phishing", "vote")


def run(request: Request) -> Report:
    return rerun(request, "uci", "LBE's Table 2: six UCI tables", DATASETS)

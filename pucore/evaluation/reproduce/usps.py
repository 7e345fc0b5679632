"""The USPS rows of the LBE paper's Table 3: odd digits against even ones."""

from pucore.evaluation.report import Report
from pucore.evaluation.reproduce.request import Request
from pucore.evaluation.reproduce.tables import rerun


def run(request: Request) -> Report:
    return rerun(request, "usps", "LBE's Table 3: USPS", ("usps",))

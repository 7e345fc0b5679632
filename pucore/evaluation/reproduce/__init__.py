"""The experiments of the LBE and PUe papers. Each is a module with ``run(request) -> Report``."""

from collections.abc import Mapping
from importlib import import_module
from types import MappingProxyType

from pucore.errors import check_choice
from pucore.evaluation.report import Report
from pucore.evaluation.reproduce.request import Request

EXPERIMENTS: Mapping[str, str] = MappingProxyType(
    {
        "gaussians": "LBE's Figures 2 to 4, and the three of its supplement",
        "uci": "LBE's Table 2: six UCI tables",
        "usps": "the USPS rows of LBE's Table 3",
        "constant-eta": "Table 1 of LBE's supplement: a constant η",
        "pue-mnist": "PUe's Table 2: MNIST with biased labels",
    }
)


def reproduce(experiment: str, request: Request | None = None) -> Report:
    """Run one of ``EXPERIMENTS``, and set our figures beside the paper's."""
    module = check_choice("experiment", experiment, EXPERIMENTS).replace("-", "_")
    return import_module(f"{__name__}.{module}").run(request or Request())

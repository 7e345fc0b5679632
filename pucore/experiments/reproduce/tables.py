"""The LBE paper's cross-validated tables: the UCI ones, USPS and HockeyFight."""

from pucore.experiments.reproduce import protocol
from pucore.experiments.reproduce.request import Request
from pucore.experiments.sweep import Sweep

PAPER_STRATEGIES, PIS = ("confident", "boundary"), (0.2, 0.3, 0.4)


DATASETS = {
    "uci": ("australian", "banknote", "breast", "madelon", "phishing", "vote"),
    "usps": ("usps",),
    "hockeyfight": ("hockeyfight",),
}


def run(request: Request, name: str) -> protocol.Runs:
    """Five folds for each strategy and π, on the tables of one of ``DATASETS``."""
    datasets = protocol.chosen("data set", request.datasets, DATASETS[name])
    methods = protocol.chosen("method", request.methods, protocol.PUBLISHED)
    sweep = Sweep(
        datasets=datasets,
        strategies=PAPER_STRATEGIES,
        kappas=(protocol.KAPPA,),
        pis=PIS,
        seeds=protocol.seeds_of(request, 1),
        methods=protocol.with_oracle(map(protocol.forms, methods)),
    )
    results = protocol.run_parts(request, {name: sweep})[name]
    return protocol.Runs(results, datasets, methods, sweep.seeds)

"""Table 1 of the LBE paper's supplement: fair labeling, and LBE with a constant η."""

from pucore.experiments.reproduce import protocol
from pucore.experiments.reproduce.request import Request
from pucore.experiments.sweep import Sweep

PI_BY_ETA = {0.8: 0.2, 0.7: 0.3, 0.6: 0.4}  # by the true η, which is 1 − π


def constant_forms(method: str) -> tuple[str, str]:
    """A method as published and by default, each with a constant η."""
    published, default = protocol.forms(method)
    return f"{published}(propensity_columns=[])", f"{default}(propensity_columns=[])"


def run(request: Request) -> protocol.Runs:
    datasets = protocol.chosen("data set", request.datasets, ["banknote", "breast"])
    methods = protocol.chosen("method", request.methods, ["lbe-lf", "lbe-mlp"])
    sweep = Sweep(
        datasets=datasets,
        strategies=("uniform",),
        kappas=(0.0,),
        pis=tuple(PI_BY_ETA.values()),
        seeds=protocol.seeds_of(request, 1),
        methods=protocol.with_oracle(map(constant_forms, methods)),
    )
    results = protocol.run_parts(request, {"constant-eta": sweep})["constant-eta"]
    return protocol.Runs(results, datasets, methods, sweep.seeds)

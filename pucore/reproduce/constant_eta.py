"""Table 1 of the LBE paper's supplement: fair labeling, and LBE with a constant η."""

from itertools import product

from pucore._core.wording import counted
from pucore.data.benchmarks import credit_line
from pucore.experiments.oracle import ORACLE
from pucore.experiments.sweep import Sweep
from pucore.experiments.trial import method_title
from pucore.metrics.estimate import Estimate
from pucore.reports.sweep import trouble
from pucore.reports.table import Cell, Report, ReportTable
from pucore.reproduce import protocol
from pucore.reproduce.protocol import FORMS, estimate
from pucore.reproduce.request import Request

PI_BY_ETA = {0.8: 0.2, 0.7: 0.3, 0.6: 0.4}  # by the true η, which is 1 − π
# Accuracy and estimated η, each with its standard deviation.
_PAPER = {
    ("banknote", 0.8, "lbe-lf"): ((0.9884, 0.0050), (0.8254, 0.0019)),
    ("banknote", 0.7, "lbe-lf"): ((0.9727, 0.0015), (0.7429, 0.0087)),
    ("banknote", 0.6, "lbe-lf"): ((0.9796, 0.0041), (0.6751, 0.0018)),
    ("banknote", 0.8, "lbe-mlp"): ((0.9993, 0.0016), (0.8125, 0.0049)),
    ("banknote", 0.7, "lbe-mlp"): ((0.9793, 0.0020), (0.6879, 0.0024)),
    ("banknote", 0.6, "lbe-mlp"): ((0.9723, 0.0027), (0.5922, 0.0011)),
    ("breast", 0.8, "lbe-lf"): ((0.9704, 0.0031), (0.8099, 0.0081)),
    ("breast", 0.7, "lbe-lf"): ((0.9674, 0.0089), (0.6925, 0.0087)),
    ("breast", 0.6, "lbe-lf"): ((0.9731, 0.0027), (0.6354, 0.0025)),
    ("breast", 0.8, "lbe-mlp"): ((0.9606, 0.0083), (0.7959, 0.0044)),
    ("breast", 0.7, "lbe-mlp"): ((0.9593, 0.0090), (0.7012, 0.0062)),
    ("breast", 0.6, "lbe-mlp"): ((0.9801, 0.0003), (0.5786, 0.0067)),
}


def constant_forms(method: str) -> tuple[str, str]:
    """A method as published and by default, each with a constant η."""
    published, default = protocol.forms(method)
    return f"{published}(propensity_columns=[])", f"{default}(propensity_columns=[])"


def report(request: Request) -> Report:
    datasets = protocol.chosen("data set", request.datasets, ["banknote", "breast"])
    methods = protocol.chosen("method", request.methods, ["lbe-lf", "lbe-mlp"])
    sweep = Sweep(
        datasets=datasets,
        strategies=("uniform",),
        kappas=(0.0,),
        pis=tuple(PI_BY_ETA.values()),
        seeds=request.seeds_or(1),
        methods=protocol.with_oracle(map(constant_forms, methods)),
    )
    results = protocol.run_parts(request, {"constant-eta": sweep})["constant-eta"]
    accuracy: list[tuple[Cell, ...]] = []
    estimated: list[tuple[Cell, ...]] = []
    for dataset, method, eta in product(datasets, methods, PI_BY_ETA):
        label = dataset, method_title(method), f"{eta:g}"
        paper_accuracy, paper_eta = (Estimate(*pair) for pair in _PAPER[dataset, eta, method])
        runs = results[(results["dataset"] == dataset) & (results["pi"] == PI_BY_ETA[eta])]
        forms = constant_forms(method)
        accuracy.append((*label, paper_accuracy, *(estimate(runs, m) for m in (*forms, ORACLE))))
        estimated.append((*label, paper_eta, *(estimate(runs, m, "eta_mean") for m in forms)))
    heads = ("Data", "Method", "True η", "Paper", *FORMS)
    tables = (
        ReportTable("Accuracy", (*heads, "Supervised"), tuple(accuracy)),
        ReportTable("Estimated η", heads, tuple(estimated)),
    )
    notes = (
        f"Mean ± sd over five folds and {counted(sweep.seeds, 'seed')}. Labels are drawn evenly "
        "from each training fold, and η is fitted as one constant. Supervised is the better "
        "of a line and trees.",
        *trouble(results),
        credit_line(datasets),
    )
    return Report("LBE with a constant η", tables, notes)

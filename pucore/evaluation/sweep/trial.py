"""One fit of a sweep: draw the sample, hide the labels, train a method and score it."""

import time
from functools import lru_cache
from typing import Any

from scipy.special import expit
from sklearn.model_selection import StratifiedKFold

from pucore.data.benchmarks import Benchmark
from pucore.data.labeling import label_negatives, label_positives
from pucore.evaluation.metrics import classification_metrics, eta_error
from pucore.evaluation.scene import ORACLE, Sample, Settings, draw_sample, oracle_log_odds
from pucore.evaluation.sweep.plan import FitKey, Protocol, parse_method
from pucore.evaluation.sweep.results import Row, make_row
from pucore.methods.naive import NaiveClassifier
from pucore.methods.registry import METHODS, make_method


@lru_cache(maxsize=1)  # labeling a large table costs more than most fits to it
def draw_trial(fit: FitKey, protocol: Protocol, table: Benchmark | None) -> Sample:
    """The sample that Explore draws of a shape, or a fold of ``table`` labeled on its own."""
    settings = Settings(
        shape=fit.dataset,
        strategy=fit.strategy,
        kappa=fit.kappa,
        pi=fit.pi,
        n=protocol.n,
        variance=protocol.variance,
        seed=fit.seed if table is None else fit.seed * protocol.folds + fit.fold,
        replace=protocol.replace,
        negatives=protocol.negatives,
    )
    if table is None:
        return draw_sample(settings)
    folds = StratifiedKFold(protocol.folds, shuffle=True, random_state=fit.seed)
    train, test = list(folds.split(table.X, table.y))[fit.fold]
    X, y = table.X[train], table.y[train]
    labeling = label_positives(
        X, y, fit.strategy, fit.kappa, fit.pi, settings.seed, replace=protocol.replace
    )
    return Sample(settings, X, y, labeling, table.X[test], table.y[test])


def run_fit(fit: FitKey, protocol: Protocol, table: Benchmark | None) -> Row:
    """The result file's line for a fit. A failure becomes its ``error``."""
    try:
        sample = draw_trial(fit._replace(method=""), protocol, table)
        start = time.thread_time()
        if fit.method == ORACLE:
            outcome = _ceiling(sample, is_shape=table is None)
        else:
            outcome = _scores(_fitted(fit.method, sample, protocol), sample)
        outcome["seconds"] = round(time.thread_time() - start, 4)
    except Exception as error:
        outcome = {"error": " ".join(str(error).split()) or type(error).__name__}
    return make_row(fit, protocol, **outcome)


def _ceiling(sample: Sample, is_shape: bool) -> dict[str, Any]:
    if is_shape:
        log_odds = oracle_log_odds(sample.settings.shape, sample.X, sample.y)
    else:
        log_odds = NaiveClassifier().fit(sample.X, sample.y).decision_function
    scores = classification_metrics(sample.y_test, expit(log_odds(sample.X_test)))
    return {**scores, "class_prior": float(sample.y.mean())}


def _fitted(text: str, sample: Sample, protocol: Protocol) -> Any:
    name, options = parse_method(text)
    method, settings, extras = METHODS[name], sample.settings, {}
    if method.needs_prior and not protocol.estimate_prior:
        options.setdefault("class_prior", float(sample.y.mean()))
    if method.takes_negatives and settings.negatives:
        extras["negatives"] = label_negatives(
            sample.X, sample.y, settings.negatives, settings.kappa, settings.seed
        )
    model = make_method(name, random_state=settings.seed, **options)
    return model.fit(sample.X, sample.labeling.s, **extras)


def _scores(model: Any, sample: Sample) -> dict[str, Any]:
    scores: dict[str, Any] = {
        **classification_metrics(sample.y_test, model.predict_proba(sample.X_test)[:, 1]),
        "class_prior": float(model.class_prior_),
        "warnings": " ".join(warning.code for warning in model.warnings_),
    }
    if hasattr(model, "predict_propensity"):
        estimate = model.predict_propensity(sample.X)
        scores["eta_error"] = eta_error(sample.y, sample.labeling.eta, estimate)
        scores["eta_mean"] = float(estimate[sample.y == 1].mean())
    return scores

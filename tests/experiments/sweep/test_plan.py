import pytest

from pucore import InputError
from pucore.experiments.sweep import Protocol, Sweep
from pucore.experiments.sweep.cost import estimated_seconds


def test_size_counts_the_fits_with_folds_for_tables_only():
    sweep = Sweep(datasets=["moons", "vote"], kappas=[0, 1], pis=0.5, seeds=3, methods="naive")
    assert sweep.size == len(set(sweep.fits())) == 2 * (3 + 3 * 5)


def test_repeats_and_spellings_of_one_value_count_once():
    sweep = Sweep(kappas=[1, 1.0], methods=["nnpu(gamma=1e-3,beta=0)", "nnpu( beta=0,gamma=0.001)"])
    assert (sweep.kappas, sweep.methods) == ((1.0,), ("nnpu(beta=0, gamma=0.001)",))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"methods": ["lbe-fl"]}, "Did you mean 'lbe-lf'"),
        ({"methods": ["nnpu(gama=1)"]}, "Did you mean 'gamma'"),
        ({"methods": ["nnpu(gamma=len('a'))"]}, "Cannot read the method"),
        ({"methods": ["nnpu(1)"]}, "Cannot read the method"),
        ({"methods": ["nnpu(gamma=1"]}, "Cannot read the method"),
        ({"methods": ["nnpu(random_state=1)"]}, "seeds are swept"),
        ({"methods": []}, "at least one value for methods"),
        ({"strategies": ["drawn"]}, "Unknown strategy"),
        ({"kappas": [float("nan")]}, "kappa must be"),
        ({"pis": [1]}, "below 1"),
        ({"seeds": 0}, "seeds must be"),
    ],
)
def test_bad_settings_are_refused_before_any_fit(settings, cause):
    with pytest.raises(InputError, match=cause):
        Sweep(**settings)


def test_networks_and_rows_raise_the_estimate_of_time():
    linear = estimated_seconds(Sweep(methods="lbe-lf"))
    assert estimated_seconds(Sweep(methods="lbe-mlp")) > 5 * linear
    assert estimated_seconds(Sweep(methods="lbe-lf", protocol=Protocol(n=50_000))) > 5 * linear

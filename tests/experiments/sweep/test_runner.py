from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy.special import expit

from pucore import InputError
from pucore._core.interrupt import watched_by
from pucore.data.benchmarks import load_benchmark
from pucore.experiments.scene import SceneSettings, fit_scene, make_scene
from pucore.experiments.sweep import Protocol, Sweep, read_results, run_sweep
from pucore.experiments.sweep.fits import sample_for_fit

pytestmark = pytest.mark.usefixtures("small_forests")
SMALL = Sweep(
    datasets=("gaussians", "toy"),
    kappas=(2,),
    pis=(0.5,),
    seeds=2,
    methods=("naive", "nnpu", "lbe-lf", "oracle"),
    protocol=Protocol(n=200, folds=2),
)


def assert_same_numbers(first, second):
    assert (first["error"] == "").all()
    assert_frame_equal(*(f.drop(columns="seconds") for f in (first, second)), check_exact=True)


@pytest.mark.parametrize(
    "methods", [SMALL.methods, pytest.param("lbe-mlp-paper(max_iter=2)", marks=pytest.mark.slow)]
)
@pytest.mark.usefixtures("full_forests")  # as the workers have
def test_any_number_of_workers_gives_the_same_numbers(data_dir, methods):
    sweep = replace(SMALL, seeds=1, methods=methods)
    assert_same_numbers(*(run_sweep(sweep, data_dir=data_dir, jobs=jobs) for jobs in (1, 2)))


def test_a_function_reaches_the_workers_and_a_bad_one_gets_its_cause():
    strategies = [lambda X, y: expit(X[:, 1]), np.zeros_like]
    sweep = Sweep(strategies=strategies, kappas=3, pis=0.5, seeds=1, methods="naive")
    results = run_sweep(sweep, jobs=2)  # the workers of the test above serve again
    assert results["accuracy"][0] > 0.5 and "numpy:zeros_like failed" in results["error"][1]
    with pytest.raises(InputError, match="Two strategies are called"):
        Sweep(strategies=[lambda X, y: y, lambda X, y: 2 * y])


def test_a_dask_cluster_gives_the_same_numbers(data_dir, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, processes=False, protocol="tcp://",
        host="127.0.0.1", dashboard_address="127.0.0.1:0",
    ) as cluster:  # fmt: skip
        path, address = tmp_path / "dask.csv", cluster.scheduler_address
        results = run_sweep(SMALL, path, data_dir=data_dir, scheduler=address)
        assert sum(w.state.executed_count for w in cluster.workers.values()) >= SMALL.size
    assert_same_numbers(results, run_sweep(SMALL, data_dir=data_dir, jobs=1))
    assert len(read_results(path)) == SMALL.size


def test_a_silent_scheduler_is_reported_and_no_file_is_begun(monkeypatch, tmp_path):
    def silent(*arguments, **options):
        raise OSError("timed out")

    monkeypatch.setattr(pytest.importorskip("distributed"), "Client", silent)
    with pytest.raises(InputError, match="No Dask scheduler answers at nowhere"):
        run_sweep(Sweep(), tmp_path / "out.csv", scheduler="nowhere")
    assert not (tmp_path / "out.csv").exists()


def test_a_fit_does_not_depend_on_the_rest_of_the_grid(data_dir):
    whole = run_sweep(SMALL, data_dir=data_dir, jobs=1)
    part = run_sweep(replace(SMALL, datasets="toy", methods="nnpu"), data_dir=data_dir, jobs=1)
    assert_same_numbers(
        part, whole.query("dataset=='toy' and method=='nnpu'").reset_index(drop=True)
    )


def test_a_shape_gives_the_numbers_that_explore_shows():
    scene = make_scene(SceneSettings(kappa=2, pi=0.5, n=200, seed=1))
    for row in (
        run_sweep(replace(SMALL, datasets="gaussians"), jobs=1).query("seed == 1").itertuples()
    ):
        fit = fit_scene(scene, row.method)
        assert row.accuracy == fit.accuracy
        assert fit.eta_error in (None, row.eta_error)


def test_labels_come_from_the_training_fold_alone(data_dir):
    table = load_benchmark("toy", data_dir)
    fit = next(replace(SMALL, datasets="toy", strategies="boundary").fits())
    trial = sample_for_fit(fit, SMALL.protocol, table)
    assert (
        trial.labeling.s.sum() == round(0.5 * trial.y.sum())
        and trial.y[trial.labeling.s == 1].all()
    )
    in_test = np.isin(table.X[:, 0], trial.X_test[:, 0])
    assert in_test.sum() + len(trial.X) == len(table.X)
    moved = replace(table, X=np.where(in_test[:, None], -table.X, table.X))
    assert np.array_equal(sample_for_fit(fit, SMALL.protocol, moved).labeling.s, trial.labeling.s)


def test_only_methods_that_need_the_prior_are_told_it():
    sweep = replace(SMALL, datasets="gaussians", seeds=1, methods=("nnpu", "lbe-lf"))
    told = run_sweep(sweep, jobs=1)["class_prior"]
    sweep = replace(sweep, protocol=replace(sweep.protocol, estimate_prior=True))
    untold = run_sweep(sweep, jobs=1)["class_prior"]
    assert told[0] == 0.5 != untold[0]
    assert told[1] == untold[1]


def test_labeled_negatives_reach_only_the_methods_that_take_them():
    sweep = replace(SMALL, datasets="gaussians", seeds=1, methods=("pubn", "nnpu"))
    without, given = (
        run_sweep(replace(sweep, protocol=Protocol(n=200, variance=4, negatives=share)), jobs=1)
        for share in (0, 0.3)
    )
    assert (given["error"] == "").all()
    assert (without["auc"] == given["auc"]).tolist() == [False, True]


def test_a_failing_method_is_recorded_and_the_rest_go_on():
    sweep = replace(SMALL, datasets="xor", seeds=1, methods=("naive(ridge=-1)", "oracle"))
    failed, ceiling = run_sweep(sweep, jobs=1).to_dict("records")
    assert "ridge must be" in failed["error"] and np.isnan(failed["accuracy"])
    assert ceiling["accuracy"] > 0.95  # the ceiling follows a curved shape


def test_a_watcher_can_stop_a_sweep():
    def stop():
        raise KeyboardInterrupt

    with watched_by(stop), pytest.raises(KeyboardInterrupt):
        run_sweep(Sweep(methods="naive"), jobs=1)


def test_bad_data_and_jobs_are_refused(data_dir):
    with pytest.raises(InputError, match="Did you mean 'gaussians'"):
        run_sweep(Sweep(datasets="gaussian"))
    with pytest.raises(InputError, match="too few for 100 folds"):
        run_sweep(Sweep(datasets="toy", protocol=Protocol(folds=100)), data_dir=data_dir)
    with pytest.raises(InputError, match="Split the sweep"):
        run_sweep(Sweep(seeds=10**9))
    with pytest.raises(InputError, match="jobs"):
        run_sweep(Sweep(), jobs=0)


def test_a_review_reaches_the_methods_that_take_one_and_the_shape_follows_its_axes():
    sweep = Sweep(
        strategies="boundary",
        kappas=10,
        pis=0.6,
        seeds=1,
        methods=("naive", "lbe-lf", "oracle"),
        separations=3,
        class_priors=0.8,
        reviews=(0, 40),
    )
    results = run_sweep(sweep, jobs=1).set_index(["method", "review"])
    assert results.loc[("oracle", 0), "class_prior"] == 0.8
    assert results.loc[("oracle", 0), "accuracy"] == pytest.approx(0.95, abs=0.01)
    assert results.loc["naive", "accuracy"].nunique() == 1
    assert results.loc[("naive", 0), "count_error"] == pytest.approx(1, abs=1e-3)
    reviewed = results.loc[("lbe-lf", 40)]
    assert reviewed["accuracy"] > 0.92 and reviewed["hidden_ap"] > 0.98
    assert reviewed["count_error"] < 0.15 and reviewed["calibration"] < 0.1

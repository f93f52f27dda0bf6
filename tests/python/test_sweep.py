import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import millpond as mp
import numpy as np
import pytest
from distributed import Client
from distributed.protocol import dumps

STUDY = {
    "trials": 3,
    "measures": ["nrmse", "curvature", "entropy", "histogram"],
    "settings": {
        "activation": "swish",
        "ridge": 1e-9,
        "training_steps": 600,
        "forecast_steps": 300,
    },
    "grid": {"beta": {"from": 0.3, "to": 0.9, "count": 3}, "units": [30, 60]},
}
LONG_STUDY = """
trials = 150
[settings]
ridge = 1e-9
training_steps = 2000
[grid]
units = [100, 120]
"""


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_under_way(folder):
    return (folder / "journal.bin").exists() and (folder / "journal.bin").stat().st_size > 500


@pytest.fixture(scope="module")
def long_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    (folder / "study.toml").write_text(LONG_STUDY)
    mp.sweep(folder / "study.toml", folder / "out", threads=1)
    return folder / "study.toml", files_in(folder / "out")


def test_summary_matches_the_trials(tmp_path):
    calls = []
    result = mp.sweep(STUDY, tmp_path, progress=lambda *counts: calls.append(counts))
    assert calls == [(done, 18) for done in range(19)]
    assert result.summary[["units", "beta"]].to_numpy().tolist() == [
        [n, b] for n in (30, 60) for b in (0.3, 0.6, 0.9)
    ]
    horizons = result.trials.groupby(["units", "beta"])["horizon"]
    np.testing.assert_allclose(result.summary["horizon"], horizons.mean())
    np.testing.assert_allclose(result.summary["horizon_se"], horizons.sem())
    np.testing.assert_allclose(
        result.histogram.groupby(["units", "beta"])["density"].sum() * 0.1, 1
    )
    assert '"spectral_radius"' in (tmp_path / "settings.json").read_text()


def direct_entropy(row):
    width = 0.3 * row.std()
    return -np.log(
        np.mean(np.exp(-((row - row[:, None]) ** 2) / (2 * width**2)))
        / (np.sqrt(2 * np.pi) * width)
    )


def test_entropy_matches_its_formula():
    rng = np.random.default_rng(0)
    for units in (2, 31, 400):
        states = np.vstack(
            [rng.normal(5, 1e-3, units), rng.standard_cauchy(units), np.arange(units) == 0]
        )
        np.testing.assert_allclose(
            mp.diagnostics.state_entropy(states), list(map(direct_entropy, states)), atol=1e-9
        )
    assert np.isnan(mp.diagnostics.state_entropy([[1, 1], [1, np.nan]])).all()


def test_measures_match_direct_evaluation(tmp_path, lorenz):
    f = mp.Activation("mish", bound=1.5)
    weights = mp.ESN(80, input_scaling=0.05).weights(3)
    esn, series = mp.ESN.from_weights(*weights, f), lorenz[:1601]
    settings = {
        "reservoir": esn,
        "ridge": 1e-9,
        "standardise": False,
        "warmup": 50,
        "forecast_steps": 600,
        "dt": 0.5,
    }
    trial = mp.sweep(
        STUDY | {"trials": 1, "grid": {}, "settings": settings, "series": series}, tmp_path
    )

    states = esn.run(series[:1000])
    drives = (
        np.vstack([np.zeros(80), states[:-1]]) @ weights.recurrent.T
        + series[:1000] @ weights.input.T
        + weights.bias
    )
    forecast = (
        mp.Forecaster(esn, 1e-9, standardise=False, warmup=50).fit(series[:1001]).forecast(600)
    )
    steps = int(mp.measures.valid_time(forecast, series[1001:], scale=series[:1001].std(axis=0)))
    closed_loop = esn.run(np.vstack([series[1000:1001], forecast[:steps]]), states[-1])
    row = trial.trials.iloc[0]
    assert row["horizon"] == steps * 0.5
    assert row["nrmse"] == pytest.approx(mp.measures.nrmse(forecast, series[1001:]))
    assert row["curvature"] == pytest.approx(f.curvature(drives).mean(), rel=1e-10)
    assert row["entropy"] == pytest.approx(
        np.mean(list(map(direct_entropy, closed_loop))), abs=1e-9
    )
    np.testing.assert_allclose(
        trial.histogram["density"], np.histogram(drives, 120, (-6, 6), density=True)[0], atol=1e-9
    )


def test_compared_settings_share_their_trials(tmp_path):
    cases = [
        {"name": "=first", "activation": "tanh"},
        {"name": 'the "same"', "activation": "shifted_tanh", "shift": 0},
    ]
    trials = mp.sweep(
        {"trials": 4, "settings": {"units": 50}, "grid": {"case": cases}}, tmp_path
    ).trials
    assert trials["case"].unique().tolist() == ["'=first", 'the "same"']
    assert trials["horizon"][:4].tolist() == trials["horizon"][4:].tolist()
    assert trials["horizon"].nunique() > 1


def test_failures_are_counted_not_dropped(tmp_path):
    cases = [
        {"name": "overflows", "activation": "identity", "spectral_radius": 3},
        {"name": "no features", "input_scaling": 0, "bias_scaling": 0, "solver": "normal"},
    ]
    summary = mp.sweep(
        {"trials": 2, "settings": {"units": 20, "ridge": 0}, "grid": {"case": cases}}, tmp_path
    ).summary
    assert summary[["horizon", "singular", "failed"]].to_numpy().tolist() == [[0, 0, 2], [0, 2, 0]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"trails": 3}, "did you mean 'trials'"),
        ({"grid": {"unit": [5]}}, "did you mean 'units'"),
        ({"grid": {"trainig_steps": [5]}}, "did you mean 'training_steps'"),
        ({"grid": {"leak_rate": [1, 5]}}, "leak_rate must be"),
        ({"grid": {"ridge": [1]}}, "both a setting and in the grid"),
        ({"grid": {"warmup": [1, 600]}}, "leaves none"),
        ({"grid": {"system": ["lorenz", "lorentz"]}}, "did you mean 'lorenz'"),
        ({"grid": {"input_scaling": [1, [1, 2]]}}, "one for each of the 3 inputs"),
        ({"grid": {"shift": [1]}}, "unknown parameter of swish"),
        ({"measures": ["entropie"]}, "did you mean 'entropy'"),
        ({"series": np.ones(100)}, "has 100 rows"),
    ],
)
def test_a_wrong_study_is_refused_before_any_work(tmp_path, change, message):
    with pytest.raises(ValueError, match=message):
        mp.sweep(STUDY | change, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_other_results_are_never_overwritten(tmp_path):
    mp.sweep(STUDY, tmp_path)
    before = files_in(tmp_path)
    with pytest.raises(ValueError, match="different study"):
        mp.sweep(STUDY | {"seed": 1}, tmp_path)
    assert files_in(tmp_path) == before
    (tmp_path / "study.json").unlink()
    with pytest.raises(ValueError, match="not from this study"):
        mp.sweep(STUDY, tmp_path)


def test_a_torn_journal_is_mended_and_any_executor_agrees(tmp_path):
    mp.sweep(STUDY, tmp_path, threads=1)
    before = files_in(tmp_path)
    (tmp_path / "journal.bin").write_bytes(bytes(100) + before["journal.bin"][100:5000])
    with ProcessPoolExecutor(2) as pool:
        mp.sweep(STUDY, tmp_path, executor=pool)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_resumes_to_the_same_bytes(command, tmp_path, long_study, stop):
    study, expected = long_study
    running = subprocess.Popen([sys.executable, "-m", "millpond", "sweep", study, "-o", tmp_path])
    wait_for(lambda: is_under_way(tmp_path))
    running.send_signal(stop)
    assert running.wait(5) != 0
    assert not (tmp_path / "summary.csv").exists()
    command("sweep", study, "-o", ".", "--threads", 2)
    assert files_in(tmp_path) == expected


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_bytes(tmp_path, long_study):
    study, expected = long_study
    processes = []

    def start(*arguments):
        processes.append(
            subprocess.Popen([sys.executable, "-m", *map(str, arguments)], cwd=tmp_path)
        )
        return processes[-1]

    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "scheduler.json",
    ]
    try:
        start("dask", "scheduler", "--port", 0, *local)
        workers = [start("dask", "worker", "--nthreads", 1, "--no-nanny", *local) for _ in range(2)]
        with Client(scheduler_file=tmp_path / "scheduler.json", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            sweep = start(
                "millpond", "sweep", study, "-o", "out", "--scheduler", client.scheduler.address
            )
        wait_for(lambda: is_under_way(tmp_path / "out"))
        workers[0].kill()
        assert not (tmp_path / "out" / "summary.csv").exists()
        assert sweep.wait(120) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert files_in(tmp_path / "out") == expected


def local_client():
    return Client(n_workers=1, processes=False, dashboard_address=None, set_as_default=False)


def own_series_study():
    settings = {"training_steps": 100, "forecast_steps": 10, "units": 10, "ridge": 1e-6}
    return {"trials": 60, "series": mp.systems.lorenz(20_000), "settings": settings}


def test_a_cluster_is_sent_the_series_once(tmp_path):
    study, sizes = own_series_study(), []
    with local_client() as client:
        send = client._send_to_scheduler
        client._send_to_scheduler = lambda m: (sizes.append(sum(map(len, dumps(m)))), send(m))
        mp.sweep(study, tmp_path, executor=client)
    assert sum(size > study["series"].nbytes for size in sizes) == 1


def test_a_lost_cluster_is_a_clear_error_and_the_sweep_carries_on(tmp_path):
    study = own_series_study() | {"trials": 1000}
    with local_client() as client, pytest.raises(ConnectionError, match="scheduler was lost"):
        mp.sweep(study, tmp_path, executor=client, progress=lambda *_: client.close())
    assert len(mp.sweep(study, tmp_path).trials) == 1000

"""Jobs that are too large are refused, and jobs that are too long can be stopped."""

import inspect
import resource
import signal
import subprocess
import sys

import millpond as mp
import pytest
from millpond import _core

SETUP = "x = np.random.default_rng(0).normal(size=(6000, 2))\n"


def test_what_cannot_fit_under_a_cap_on_memory_is_refused_by_name(new_process):
    jobs = [
        "mp.Forecaster(mp.ESN(500_000)).fit(x)",
        "mp.Regressor(mp.ESN(500_000)).fit(x, x)",
        "mp.ESN(100_000, topology='dense').run(x)",
        "mp.ESN(100_000).run(x)",
        "mp.OnlineRegressor(mp.ESN(500_000))",
        "mp.Classifier(mp.ESN(500_000)).fit(list(x), np.arange(6000) % 2)",
        "mp.Forecaster(mp.ESN(10)).fit(x).forecast(10**9)",
        "mp.SORN(10**6).adapt(5)",
        "mp.systems.lorenz(10**9)",
        "mp.tune(x, units=30_000, activation='tanh', reservoir=mp.ESN(30_000))",
    ]
    messages = new_process(
        f"{SETUP}import resource\n"
        "resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (20,) * 2)\n"
        + "".join(f"try: {job}\nexcept MemoryError as error: print(error)\n" for job in jobs)
    ).splitlines()
    assert ["GB of memory, and only 3 GB" in line for line in messages] == [True] * len(jobs)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: mp.ESN(10**8), "units must be .* at most 10000000"),
        (lambda: mp.ESN(5).weights(10**6), "at most 100000"),
        (lambda: mp.Forecaster(mp.ESN(5)).fit(range(50)).forecast(10**10), "at most 1000000000"),
        (lambda: mp.NVAR(delays=100, order=9).run([1]), "over the limit"),
    ],
)
def test_the_stated_limits(job, message):
    with pytest.raises(ValueError, match=message):
        job()


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(2**33 + 1)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with pytest.raises(ValueError, match="limit"):
        mp.load(tmp_path / "sparse")
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 100_000


@pytest.mark.parametrize(
    "job",
    [
        "mp.Forecaster(mp.ESN(2000), 1e-9).fit(np.tile(x, (500, 1)))",
        "mp.diagnostics.effective_rank(np.random.default_rng(0).random((2, 6000)).repeat(2, 0))",
        "mp.tune(x, trials=10**6)",
        "mp.SORN(3000).record(10**7, plastic=True, raster=False)",
        "mp.systems.kuramoto_sivashinsky(10**4, dt=1000)",
        "mp.Classifier(mp.ESN(3000)).fit([x + k for k in range(5000)], np.arange(5000) % 2)",
        "mp.OnlineRegressor(mp.ESN(5000), 2, 2).run(np.tile(x, (50, 1)), np.tile(x, (50, 1)))",
    ],
)
def test_ctrl_c_stops_a_call_that_would_take_minutes(job):
    imports = "import numpy as np, millpond as mp, scipy.linalg\nmp.Classifier"
    code = f"{imports}\n{SETUP}\nprint(flush=True)\n{job}"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.7)
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == -signal.SIGINT
        finally:
            process.kill()


def test_python_and_cpp_have_the_same_defaults():
    for reservoir in (mp.ESN(), mp.NVAR(), mp.SORN()):
        assert reservoir._to_value() == _core.reservoir_settings({"kind": reservoir._kind})
    for task in (mp.Forecaster, mp.Regressor, mp.Classifier):
        parameters = inspect.signature(task).parameters
        for name, value in task._core_class.create({}, {}).settings().items():
            assert parameters[name].default == (tuple(value) if isinstance(value, list) else value)

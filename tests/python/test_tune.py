import itertools
import math
import time
from concurrent.futures import ThreadPoolExecutor

import millpond as mp
import numpy as np
import pandas as pd
import pytest

SMALL = {"units": 40, "trials": 24}


@pytest.fixture(scope="module")
def tuned(lorenz):
    return mp.tune(lorenz[:1200], **SMALL, threads=1)


def test_lorenz_holds_27_lyapunov_times_with_the_exponents_of_the_system():
    series = mp.systems.lorenz(11_000, seed=7)
    model = mp.tune(series[:5000]).model
    horizons = [
        mp.measures.forecast_horizon(model.forecast(2500, series[:origin]), series[origin:][:2500])
        for origin in range(5000, 8500, 350)
    ]
    assert np.mean(horizons) > 27
    exponents = mp.diagnostics.lyapunov_spectrum(model, dt=0.02)
    assert np.all(abs(exponents - [0.906, 0, -14.57]) < [0.02, 0.02, 0.7])


def test_threads_and_executors_give_one_result(lorenz, tuned):
    from distributed import Client

    with (
        ThreadPoolExecutor(2) as pool,
        Client(n_workers=2, processes=False, dashboard_address=None) as client,
    ):
        for running in ({"threads": 3}, {"executor": pool}, {"executor": client}):
            other = mp.tune(lorenz[:1200], **SMALL, **running)
            pd.testing.assert_frame_equal(other.trials, tuned.trials, check_exact=True)
            assert np.array_equal(other.model.forecast(50), tuned.model.forecast(50))


def test_the_best_trial_is_refitted_on_the_whole_series(lorenz, tuned):
    trials = tuned.trials
    assert len(trials) == 24
    assert trials["chosen"].idxmax() == trials["score"].idxmax()
    again = mp.Forecaster().replace(**tuned.settings).fit(lorenz[:1200])
    assert np.array_equal(again.forecast(50), tuned.model.forecast(50))
    assert sum(tuned.importance.values()) == pytest.approx(1)
    assert "What mattered" in str(tuned)
    assert len(mp.plot.tuning(tuned).axes) == 4


def test_the_objective_is_the_one_that_tune_maximised(lorenz, tuned):
    objective = mp.Objective(lorenz[:1200], units=40)
    settings = {name: value for name, value in tuned.settings.items() if name != "ridge"}
    assert objective(settings) == tuned.trials["score"].max()
    assert np.array_equal(objective.model(settings).forecast(9), tuned.model.forecast(9))


def test_settings_can_be_fixed_bounded_or_listed(lorenz):
    wishes = {"leak_rate": 0.8, "spectral_radius": (0.2, 0.3), "ridge": (1e-6, 1e-3)}
    trials = mp.tune(lorenz[:800], **SMALL, activation=["gelu", "rational"], **wishes).trials
    assert set(trials["leak_rate"]) == {0.8}
    assert trials["spectral_radius"].between(0.2, 0.3).all()
    assert trials["ridge"].between(1e-6, 1e-3).all()
    assert set(trials["activation"]) == {"gelu", "rational"}
    assert trials["b2"].nunique() > 1


def test_forecasts_that_outlast_the_held_out_rows_are_still_ranked():
    trials = mp.tune(mp.systems.rossler(1500), units=100, trials=24).trials
    outlasting = trials[trials["outlasted"] == 1]
    assert len(outlasting) > 3
    assert outlasting["score"].corr(-np.log(outlasting["first_error"]), method="spearman") > 0.6


def test_a_horizon_past_any_valid_forecast_is_tuned_for_valid_time(lorenz):
    assert "for valid time" in str(mp.tune(lorenz[:1500], horizon=5000, **SMALL))


def test_units_limit_an_average_too():
    walk = np.random.default_rng(0).normal(size=100).cumsum()
    members = mp.tune(walk, units=60, trials=40, horizon=6).model.members
    assert len(members) > 1
    assert sum(member.reservoir.units for member in members) <= 60


def test_a_budget_in_seconds_ends_the_search(lorenz):
    seen = []

    def slowly(done, _):
        seen.append(done)
        time.sleep(0.05)

    assert (
        len(mp.tune(lorenz[:500], units=20, seconds=0.3, progress=slowly).trials) == max(seen) < 12
    )


def test_memory_stays_flat_over_500_trials(new_process):
    peaks = new_process(
        "import resource\n"
        "for trials in (40, 500):\n"
        "    mp.tune(mp.systems.henon(400), units=20, trials=trials)\n"
        "    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)"
    )
    few, many = map(float, peaks.split())
    assert many - few < 25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"leak_rte": 1}, "did you mean 'leak_rate'"),
        ({"leak_rate": (0.5, 5)}, "leak_rate must be"),
        ({"spectral_radius": (1, 0.5)}, "must rise"),
        ({"activation": ["tanh", "swich"]}, "did you mean 'swish'"),
        ({"units": 10, "reservoir": mp.ESN(20)}, "over the limit of 10"),
        ({"trials": 0}, "trials must be"),
    ],
)
def test_wrong_wishes_are_refused(lorenz, options, message):
    with pytest.raises(ValueError, match=message):
        mp.tune(lorenz[:400], **options)


def test_a_users_function_becomes_data(lorenz, tmp_path, command):
    f = mp.Activation.from_function(lambda x: math.atan(x) + 0.1 * x * x, -6, 6)
    x = np.linspace(-6, 6, 1001)
    np.testing.assert_allclose(f(x), np.arctan(x) + 0.1 * x * x, atol=1e-12)
    np.testing.assert_allclose(f.derivative(x), 1 / (1 + x * x) + 0.2 * x, atol=1e-8)
    assert f(100.0) == f(6.0)
    model = mp.tune(lorenz[:800], units=40, trials=8, activation=f).model
    assert model.reservoir.activation == f
    model.save(tmp_path / "model")
    np.save(tmp_path / "series.npy", lorenz[:800])
    lines = command(
        "forecast", "series.npy", "--model", "model", "--horizon", 5, "--level", 0
    ).stdout
    assert np.array_equal(np.loadtxt(lines.splitlines()[1:], delimiter=","), model.forecast(5))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: float(x > 0.3), r"near 0\.(3|29).* jump"),
        (lambda x: math.inf * x, "must be finite"),
    ],
)
def test_a_function_that_cannot_be_represented_is_refused(function, message):
    with pytest.raises(ValueError, match=message):
        mp.Activation.from_function(function, -1, 1)


def test_the_tune_command_saves_the_model_its_trials_and_a_picture(command, tmp_path):
    command("generate", "henon", "--steps", 500, "-o", "in.csv")
    wishes = ["leak_rate=0.5..1", 'activation=["sin","gelu"]']
    sets = itertools.chain.from_iterable(("--set", wish) for wish in wishes)
    report = command(
        "tune",
        "in.csv",
        "--trials",
        12,
        "--units",
        30,
        "--save",
        "model",
        "-o",
        "trials.csv",
        "--plot",
        "search.png",
        *sets,
    ).stderr
    trials = pd.read_csv(tmp_path / "trials.csv")
    assert len(trials) == 12
    assert trials["leak_rate"].between(0.5, 1).all()
    assert "forecasts held for" in report
    assert mp.load(tmp_path / "model").columns == ["x", "y"]
    assert (tmp_path / "search.png").exists()

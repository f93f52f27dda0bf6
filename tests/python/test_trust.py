"""Forecasts of series with outliers, shifts, floors and ceilings, and the report's verdict."""

import millpond as mp
import numpy as np
import pandas as pd
import pytest


def weekly(rows, seed=0, level=60.0, noise=1.5):
    shape = np.array([4, 6, 5, 2, -1, -7, -9])
    return level + np.resize(shape, rows) + np.random.default_rng(seed).normal(0, noise, rows)


def error(model, truth, history=None):
    return abs(np.ravel(model.forecast(len(truth), history)) - truth).mean()


def fitted(series, tunes, horizon=14):
    if tunes:
        return mp.tune(series, horizon=horizon).model
    return mp.Forecaster(mp.ESN(40, spectral_radius=0.9)).fit(series)


@pytest.mark.parametrize("tunes", [False, True])
@pytest.mark.parametrize(
    "damage", [{-1: 900}, {-2: -400, -60: 500}, {0: 800}, {-1: 0, -2: 0, -3: 0, -4: 0}]
)
def test_outliers_and_closures_cost_little_in_training_or_in_a_history(tunes, damage):
    series = weekly(224, level=200)
    spoilt = series[:210].copy()
    spoilt[list(damage)] = list(damage.values())
    clean = fitted(series[:210], tunes)
    allowed = 1 + 1.3 * error(clean, series[210:])
    assert error(fitted(spoilt, tunes), series[210:]) < allowed
    assert error(clean, series[210:], spoilt) < allowed


def test_the_report_names_outliers_and_not_the_start_of_a_new_level():
    series = pd.Series(weekly(210), pd.date_range("2025-01-01", periods=210), name="visits")
    series.iloc[40] = 700
    series.iloc[120:] += 300
    best = mp.tune(series, horizon=7)
    assert best.backtest.outliers.to_numpy().tolist() == [[40, series.index[40], "visits", 700]]
    assert "700 at 2025-02-10" in str(best)


def test_spikes_that_keep_time_or_follow_a_driver_are_signal():
    noise = np.random.default_rng(0).normal(size=600)
    pulses = 10 + noise + 80 * (np.arange(600) % 100 == 50)
    assert mp.backtest(mp.Forecaster(mp.ESN(10), 1.0), pulses, 5).outliers.empty
    offer = np.isin(np.arange(600), [90, 140, 333, 470]) * 1.0
    model = mp.Forecaster(mp.ESN(20), 1e-3, drivers=[1], include_inputs=True)
    model.fit(np.c_[10 + noise + 80 * offer, offer])
    assert model.forecast(2, drivers=[0, 1]).ravel() == pytest.approx([10, 90], abs=3)


@pytest.mark.parametrize("name", ["lorenz", "rossler", "henon", "mackey_glass"])
def test_clean_dynamics_are_left_exactly_alone(name):
    series = getattr(mp.systems, name)(1500)
    forecasts = [
        mp.Forecaster(mp.ESN(60), 1e-8, robust=r).fit(series).forecast(5) for r in (True, False)
    ]
    assert np.array_equal(*forecasts)


@pytest.mark.parametrize("tunes", [False, True])
@pytest.mark.parametrize(("shift", "rows"), [(80, 8), (-35, 20), (12, 40)])
def test_a_new_level_is_followed(tunes, shift, rows):
    series = weekly(210 + rows + 14)
    series[210:] += shift
    model = fitted(series[:210], tunes)
    assert model.forecast(14, series[:-14]).mean() == pytest.approx(60 + shift, abs=3)


def test_a_shift_in_the_rows_that_the_search_never_saw_is_followed():
    series = weekly(210)
    series[-10:] += 70
    assert mp.tune(series, horizon=14).model.forecast(14).mean() == pytest.approx(130, abs=5)


def test_only_a_column_that_was_never_negative_stops_at_zero():
    fall = 50 - np.arange(49.0)
    both = np.c_[fall, fall - 10]
    model = mp.Forecaster(mp.ESN(10), 1e9, trend="drift", intercept=False).fit(both)
    assert model.forecast(10)[-1] == pytest.approx([0, -18])
    assert model.forecast(10, both - 5)[-1] == pytest.approx([-13, -23])


def test_rare_demand_is_forecast_at_its_rate():
    demand = [np.random.default_rng(seed).poisson(0.12, 300) * 6.0 for seed in range(6)]
    rates = [mp.tune(series, horizon=10).model.forecast(10).mean() for series in demand]
    assert np.mean(rates) == pytest.approx(np.mean(demand), rel=0.25)


@pytest.mark.parametrize(
    ("curve", "limit"),
    [
        (lambda t: 400 / (1 + np.exp((60 - t) / 9)), 400),
        (lambda t: 400 * np.exp(-9 * np.exp(-t / 18)), 400),
        (lambda t: 100 + 300 * np.exp(-t / 35), 100),
    ],
    ids=["logistic", "Gompertz", "cooling"],
)
def test_a_saturating_curve_settles_near_its_limit(curve, limit):
    series = curve(np.arange(75.0)) + np.random.default_rng(0).normal(0, 1.5, 75)
    forecast = mp.tune(series, horizon=60).model.forecast(60).ravel()
    assert forecast[-1] == pytest.approx(limit, abs=35)
    assert (np.diff(forecast) * np.sign(limit - series[0])).min() > -0.1


def test_series_get_their_own_scales_only_where_that_helps(lorenz):
    shops = [weekly(140, seed) * size for seed, size in enumerate([500, 0.01, 1])]
    model = mp.Forecaster(mp.ESN(60, spectral_radius=0.9)).fit(shops)
    other = weekly(154, 9) * 30
    assert error(model, other[140:], other[:140]) < 30 * 2.5
    runs = [lorenz[start : start + 60] for start in range(0, 2400, 60)]
    model = mp.Forecaster(mp.ESN(100, spectral_radius=0.1), 1e-10, warmup=10).fit(runs)
    assert abs(model.forecast(20) - lorenz[2400:2420]).max() < 0.05


def test_a_column_may_start_late():
    both = np.c_[weekly(264), weekly(264, 1, level=20)]
    late = both[:250].copy()
    late[:180, 1] = np.nan
    forecast = mp.tune(late, horizon=14, fill_gaps=True).model.forecast(14)
    assert abs(forecast - both[250:]).mean(axis=0).max() < 2.2


def test_a_run_far_from_a_steady_series_raises():
    wave = np.sin(np.arange(300) / 3) * np.exp(np.arange(300) / 150)
    model = mp.Forecaster(mp.NVAR(2, order=1), 0).fit(wave)
    with pytest.raises(mp.Diverged) as caught:
        model.forecast(5000)
    assert abs(caught.value.partial).max() < 101 * np.ptp(wave)


def test_a_short_clean_series_is_learned_and_holds_from_later_histories():
    series = np.ravel(mp.systems.mackey_glass(3000))
    tuned = mp.tune(series[:450], trials=16, units=100).model
    plain = mp.Forecaster().fit(series[:450])
    for model in (tuned, plain):
        origins = range(450, 2900, 250)
        assert np.median([error(model, series[k : k + 40], series[:k]) for k in origins]) < 0.03
    assert all(abs(tuned.forecast(500, series[:k])).max() < 3 for k in origins)


def test_the_last_rows_choose_nothing_that_they_judge():
    series = weekly(210)
    other = series.copy()
    other[-20:] += np.random.default_rng(1).normal(0, 0.5, 20)
    first, second = (mp.tune(values, horizon=7) for values in (series, other))
    assert first.backtest.origins[0] <= 190
    assert first.trials["score"].equals(second.trials["score"])
    assert np.array_equal(first.backtest.forecasts[0], second.backtest.forecasts[0])


def test_a_win_is_claimed_only_beyond_noise(lorenz):
    walks = np.random.default_rng(0).normal(size=(20, 120)).cumsum(axis=1)
    reports = [mp.tune(walk, horizon=5).backtest for walk in walks]
    assert sum(report.best == "model" for report in reports) <= 2
    assert sum("no better than" in str(report) for report in reports) >= 12
    assert mp.tune(lorenz[:2000], units=80, trials=8).backtest.best == "model"


def test_the_analogue_copies_what_followed_and_joins_the_average_where_it_is_as_good():
    pattern = np.random.default_rng(0).normal(size=457)  # longer than any season that is sought
    series = np.resize(pattern, 1900)
    best = mp.tune(series, horizon=20, trials=8)
    errors = best.backtest.errors[0]
    assert errors["analogue"] < 0.05 * errors["autoregression"]
    assert "analogue" in [member.baseline for member in best.model.members]
    assert best.model.replace(units=20).fit(series).forecast(3).shape == (3, 1)


def test_a_long_horizon_keeps_the_first_step():
    values = [0.3]
    while len(values) < 700:
        values.append(3.9 * values[-1] * (1 - values[-1]))
    series = np.array(values) + np.random.default_rng(0).normal(0, 0.005, 700)
    model = mp.tune(series[:500], horizon=80, trials=16, units=100).model
    assert np.mean([error(model, series[k : k + 1], series[:k]) for k in range(500, 700, 5)]) < 0.03


@pytest.mark.parametrize(
    "options", [{"seed": 5, "noise": 0.01}, {"reservoir": mp.NVAR()}, {"horizon": 4}]
)
def test_settings_rebuild_what_they_describe(lorenz, options):
    series = lorenz[:700] + np.random.default_rng(0).normal(0, 0.2, (700, 3))
    best = mp.tune(series, trials=6, **{"units": 60} | options)
    rebuilt = mp.Forecaster().replace(**best.settings).fit(series)
    assert np.array_equal(rebuilt.forecast(10), best.model.members[0].forecast(10))


def test_every_listed_choice_is_tried_or_the_budget_is_said_to_be_too_small(lorenz):
    wishes = {"leak_rate": [0.2, 0.4, 0.6, 0.8, 1.0], "topology": ["ring", "random", "dense"]}
    trials = mp.tune(lorenz[:400], units=20, trials=5, **wishes).trials
    assert {name: set(trials[name]) for name in wishes} == {k: set(v) for k, v in wishes.items()}
    with pytest.warns(UserWarning, match="too small.*leak_rate="):
        assert "too small" in str(mp.tune(lorenz[:400], units=20, trials=3, **wishes))


def test_the_command_writes_errors_by_step_coverage_and_a_plot(command, tmp_path):
    pd.Series(weekly(300), pd.date_range("2025", periods=300, name="day"), name="y").to_csv(
        tmp_path / "in.csv"
    )
    result = command("backtest", "in.csv", "--horizon", 7, "-o", "out.csv", "--plot", "out.png")
    table = pd.read_csv(tmp_path / "out.csv", index_col="step")
    assert list(table) == [
        "model",
        "naive",
        "seasonal naive",
        "autoregression",
        "analogue",
        "coverage",
    ]
    assert table.index.tolist() == list(range(1, 8))
    assert (table["model"] < table["seasonal naive"]).all()
    assert table["coverage"].mean() == pytest.approx(0.9, abs=0.07)
    assert "Tuning on the first 200 rows" in result.stderr
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("closed", [10, 60])
def test_a_shop_that_reopens_is_believed_at_once(closed):
    series = weekly(350, level=200)
    model = mp.tune(series, horizon=7).model
    history = np.r_[series, np.zeros(closed), 200, 202]
    assert model.forecast(7, history).mean() > 150


def test_a_product_that_stays_at_zero_is_forecast_there_even_with_logarithms():
    series = weekly(140) * np.exp(np.arange(140) / 200)
    model = mp.Forecaster(mp.ESN(10), 1e4, power=0, trend="level", period=7).fit(series)
    ended = np.r_[series, np.zeros(30)]
    assert model.stream(ended[:145]).unseen == 5
    assert model.forecast(7, ended).max() < series[-1] / 15
    assert model.fit(ended).forecast(7).max() < series[-1] / 15


def test_a_promotion_is_not_taken_for_the_season():
    random = np.random.default_rng(0)
    offer = (random.random(96) < 0.15) * 1.0
    sales = 220 + 40 * np.sin(np.arange(96) * np.pi / 6) + 150 * offer + random.normal(0, 8, 96)
    model = mp.tune(np.c_[sales, offer][:84], horizon=12, drivers=[1]).model
    assert abs(model.forecast(12, drivers=offer[84:]).ravel() - sales[84:]).mean() < 10


def test_the_band_of_rare_demand_starts_at_zero():
    for seed in range(4):
        model = mp.tune(np.random.default_rng(seed).poisson(0.15, 350), horizon=14).model
        assert not model.interval(model.forecast(14))[0].any()

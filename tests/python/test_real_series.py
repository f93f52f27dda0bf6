"""Short, noisy and seasonal series: transforms, roles, gaps, backtests and intervals."""

import millpond as mp
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

QUICK = {"trials": 32}


def seasonal(rows, seed=0, noise=0.3, period=12):
    t = np.arange(rows)
    shape = np.random.default_rng(period).normal(size=period)
    return (
        20 + 0.05 * t + 2 * shape[t % period] + np.random.default_rng(seed).normal(0, noise, rows)
    )


def test_daily_data_ending_in_december_gives_january():
    days = pd.date_range(end="2023-12-31", periods=120, name="day")
    series = pd.Series(
        seasonal(120, period=7), pd.DatetimeIndex(days.to_list(), name="day"), name="load"
    )
    forecast = mp.tune(series, horizon=31, **QUICK).model.forecast(31)
    assert forecast.name == "load"
    assert forecast.index.name == "day"
    assert forecast.index.to_list() == pd.date_range("2024-01-01", "2024-01-31").to_list()


@pytest.mark.parametrize("frequency", ["ME", "MS", "QE", "YS", "W", "B", "D", "6h"])
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_an_index_with_no_stated_frequency_is_continued(frequency, zone):
    times = pd.date_range(
        "2019-01-01", periods=430 if frequency == "D" else 70, freq=frequency, tz=zone
    )
    frame = pd.DataFrame(
        {"a": np.sin(np.arange(len(times) - 14))}, pd.DatetimeIndex(times[:-14].to_list())
    )
    assert (
        mp.Forecaster(mp.ESN(10)).fit(frame).forecast(14).index.to_list() == times[-14:].to_list()
    )


def test_columns_are_matched_by_name(lorenz):
    frame = pd.DataFrame(lorenz[:600], columns=["x", "y", "z"])
    model = mp.Forecaster(mp.ESN(40)).fit(frame)
    pd.testing.assert_frame_equal(model.forecast(5, frame[["z", "x", "y"]]), model.forecast(5))
    with pytest.raises(ValueError, match="lacks the column 'y'"):
        model.forecast(5, frame[["x", "z"]])


@pytest.mark.parametrize("tunes", [False, True])
def test_the_response_to_an_impulse_lands_on_its_step(tunes):
    random = np.random.default_rng(0)
    offer = (random.random(400) < 0.1) * 1.0
    frame = pd.DataFrame({"sales": 10 + 5 * offer + random.normal(0, 0.05, 400), "offer": offer})
    model = (
        mp.tune(frame, horizon=8, drivers=["offer"], **QUICK).model
        if tunes
        else mp.Forecaster(mp.ESN(40), drivers=["offer"]).fit(frame)
    )
    future = pd.DataFrame({"offer": np.eye(8)[3]})
    np.testing.assert_allclose(
        model.forecast(8, drivers=future)["sales"], 10 + 5 * future["offer"], atol=0.3
    )
    with pytest.raises(ValueError, match="cannot close"):
        model.forecast(8)


def test_z_is_inferred_from_x_and_y(lorenz):
    frame = pd.DataFrame(lorenz, columns=["x", "y", "z"])
    past, future = frame[:2500], frame[2500:]
    slow = mp.ESN(leak_rate=0.1)  # z follows only from a long stretch of x and y
    observer = mp.Forecaster(slow, drivers=["x", "y"], inferred=["z"]).fit(past)
    assert mp.measures.nrmse(observer.forecast(500, drivers=future), future[["z"]]) < 0.01
    closed = mp.Forecaster(slow, inferred=["z"]).fit(past)
    assert abs(closed.forecast(30, past[["x", "y"]]) - future[:30]).max().max() < 0.1
    with pytest.raises(ValueError, match="nothing to read"):
        mp.Forecaster(inferred=["x", "y", "z"]).fit(past)


@pytest.mark.parametrize("rows", [60, 400])
def test_a_line_and_a_growth_curve_are_continued(rows):
    t = np.arange(rows + 20.0)
    for series in (t, np.exp(t / 50)):
        forecast = mp.tune(series[:rows], horizon=20, **QUICK).model.forecast(20)
        np.testing.assert_allclose(forecast.ravel(), series[rows:], rtol=0.01)


def test_a_constant_series_is_forecast_as_constant():
    model = mp.tune(np.full(80, 7.0), horizon=5, **QUICK).model
    assert np.all(model.forecast(5) == 7)
    assert np.all(np.array(model.interval(model.forecast(5))) == 7)


@pytest.mark.parametrize("period", [4, 7, 12, 24])
def test_the_period_is_found_under_a_trend(period):
    assert mp.diagnostics.find_period(seasonal(8 * period + 30, period=period)) == period


def test_noise_and_random_walks_have_no_period():
    noise = np.random.default_rng(0).normal(size=(20, 300))
    assert sum(mp.diagnostics.find_period(x) != 1 for x in [*noise, *noise.cumsum(axis=1)]) <= 2


def test_two_large_jumps_are_not_a_period():
    noise = np.random.default_rng(0).normal(size=(10, 400))
    noise[:, [100, 230]] += 25
    assert sum(mp.diagnostics.find_period(x) != 1 for x in noise.cumsum(axis=1)) <= 1


@pytest.mark.parametrize("days", [1150, 1400, 2000])
def test_the_year_is_found_in_a_few_years_of_noisy_days(days):
    weather = lfilter([1], [1, -0.6], np.random.default_rng(days).normal(0, 3, days))
    series = 8 * np.sin(np.arange(days) * 2 * np.pi / 365.25) + weather
    assert mp.diagnostics.find_period(series) == pytest.approx(365.25, rel=0.01)


def test_gaps_keep_the_season_in_step():
    series = seasonal(212, noise=0.05)
    gappy = series[:200].copy()
    gappy[np.random.default_rng(1).choice(199, 20, replace=False)] = np.nan
    forecast = mp.tune(gappy, horizon=12, fill_gaps=True, **QUICK).model.forecast(12)
    assert abs(forecast.ravel() - series[200:]).max() < 0.4
    with pytest.raises(ValueError, match=r"row \d+, column 0"):
        mp.tune(gappy)


def test_a_backtest_matches_its_definitions_and_names_the_winner():
    series = np.random.default_rng(0).normal(size=300).cumsum() + np.arange(300)
    model = mp.Forecaster(mp.ESN(20), ridge=1e3)
    result = mp.backtest(model, series, 6, refits=1, period=4)
    fitted = model.fit(series[: result.origins[0]])
    errors = {"model": [], "naive": [], "seasonal naive": []}
    for origin in result.origins:
        truth = series[origin : origin + 6]
        errors["model"] += list(fitted.forecast(len(truth), series[:origin]).ravel() - truth)
        errors["naive"] += list(series[origin - 1] - truth)
        errors["seasonal naive"] += list(np.resize(series[origin - 4 : origin], len(truth)) - truth)
    for method, values in errors.items():
        assert result.errors.loc[method, 0] == pytest.approx(np.abs(values).mean())
    assert result.best == "autoregression"
    assert "The autoregression baseline beats the model" in str(result)


def test_intervals_stop_at_zero_only_if_the_series_does():
    counts = np.random.default_rng(0).poisson(0.7, 120)
    for series, sign in ((counts, 0), (counts - 0.01, -1)):
        model = mp.Forecaster(mp.ESN(10), 1e3).fit(series)
        calibrated = mp.backtest(model, series, 5).calibrate(model)
        assert np.sign(calibrated.interval(model.forecast(5), 0.99)[0].min()) == sign


def test_intervals_widen_with_the_level_only_if_errors_do():
    noise, level = np.random.default_rng(0).normal(size=600), np.exp(np.arange(600) / 100)
    for series, growth in ((level * (1 + 0.05 * noise), 4), (10 + level + noise, 1)):
        model = mp.Forecaster(mp.ESN(10), 1e3, trend="linear").fit(series)
        calibrated = mp.backtest(model, series, 1, rows=400, origins=200).calibrate(model)
        low, high = (np.ptp(calibrated.interval([[value]])) for value in (100, 400))
        assert high / low == pytest.approx(growth)


def held_out(model, series, first, horizon):
    """The absolute errors of forecasts that cover the rows from `first`, and which were inside."""
    errors, inside = [], []
    for origin in range(first, len(series), horizon):
        forecast = model.forecast(horizon, series[:origin])
        truth = series[origin : origin + horizon].reshape(-1, 1)
        lower, upper = model.interval(forecast)
        errors += list(abs(forecast - truth).ravel())
        inside += list(((lower <= truth) & (truth <= upper)).ravel())
    return errors, inside


def test_intervals_cover_about_their_level():
    inside = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        series = seasonal(260, seed) if seed % 2 else 50 + random.normal(size=260).cumsum()
        model = mp.tune(series[:200], horizon=6, seed=seed, **QUICK).model
        inside += held_out(model, series, 200, 6)[1]
    assert 0.85 < np.mean(inside) < 0.95


def test_the_public_series_match_the_best_classical_methods(shared_data):
    cases = [
        ("sunspots_yearly.csv", {}, 11, 36.74),
        ("elnino_wide.csv", {"wide": True}, 12, 1.012),
        ("co2_weekly.csv", {}, 52, 1.128),
        ("santafe_laser.npy", {}, 50, 31.52),
        ("airline-passengers.csv", {}, 12, 21.08),
    ]
    ratios, covered = [], []
    for name, options, h, classical in cases:
        series = mp.read_table(shared_data / name, **options).to_numpy()[:3000]
        model = mp.tune(series[: -4 * h], horizon=h, fill_gaps=True).model
        errors, inside = held_out(model, series, len(series) - 4 * h, h)
        ratios.append(np.nanmean(errors) / classical)
        covered.append(np.mean(inside))
    assert 0.85 < np.mean(covered) < 0.95, covered
    assert max(ratios) < 1.5
    assert np.prod(ratios) < 1


def test_the_command_counts_gaps_and_takes_drivers_from_the_last_rows(command, tmp_path):
    offer = np.arange(153) % 10 == 1
    frame = pd.DataFrame(
        {"=sales": 10.0 + 5 * offer, "$offer$": offer * 1},
        pd.date_range("2024-01-01", periods=153, name="day"),
    )
    frame.iloc[[20, 150, 151, 152], 0] = np.nan
    frame.drop(frame.index[40]).to_csv(tmp_path / "in.csv")
    result = command(
        "forecast",
        "in.csv",
        "--horizon",
        3,
        "--driver",
        "$offer$",
        "--trials",
        16,
        "--plot",
        "out.svg",
        "-o",
        "out.csv",
    )
    assert "2 of the 150 steps have missing values" in result.stderr
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table) == ["day", "'=sales", "'=sales_lower", "'=sales_upper"]
    assert table["day"].tolist() == ["2024-05-30", "2024-05-31", "2024-06-01"]
    np.testing.assert_allclose(table["'=sales"], [10, 15, 10], atol=0.1)

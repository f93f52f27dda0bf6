"""Several seasons, local time, drivers that bend, and long windows."""

import millpond as mp
import numpy as np
import pandas as pd
import pytest

HOURS = np.arange(24 * 7 * 9)
DAY_AND_WEEK = 10 + np.sin(np.pi * HOURS / 12) + 2 * (HOURS // 24 % 7 >= 5)


def noisy(values, deviation=0.1):
    return values + np.random.default_rng(0).normal(0, deviation, np.shape(values))


def test_two_seasons_are_taken_off_and_put_back(tmp_path):
    model = mp.Forecaster(mp.ESN(units=10), period=[24, 168]).fit(noisy(DAY_AND_WEEK)[:-168])
    assert np.abs(model.forecast(168)[:, 0] - DAY_AND_WEEK[-168:]).mean() < 0.06
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(mp.load(tmp_path / "model").forecast(30), model.forecast(30))


def test_tune_finds_both_seasons_and_names_them():
    best = mp.tune(noisy(DAY_AND_WEEK)[:-168], horizon=168, units=30, trials=24)
    assert "Seasons, in steps: 24 and 168." in str(best)
    assert np.abs(best.model.forecast(168)[:, 0] - DAY_AND_WEEK[-168:]).mean() < 0.07


@pytest.mark.parametrize("end", ["2024-03-30 12:00", "2024-10-26 12:00"])
def test_the_time_of_day_follows_the_local_clock(end):
    times = pd.date_range(end=end, periods=6000, freq="h", tz="Europe/Paris")
    times = times.append(pd.date_range(times[-1], periods=73, freq="h")[1:])
    opening = pd.Series(1.0 + np.isin(times.hour, range(8, 17)), times)
    model = mp.Forecaster(mp.ESN(units=10), period=24).fit(noisy(opening[:-72], 0.02))
    forecast = model.forecast(72)
    assert forecast.index.equals(times[-72:])
    assert (forecast - opening).abs().max() < 0.1


@pytest.mark.parametrize("direct_steps", [1, 12])
def test_a_drivers_effect_may_bend(direct_steps):
    heat = np.random.default_rng(1).uniform(-2, 2, 1512)
    table = pd.DataFrame({"load": noisy(DAY_AND_WEEK + heat**2), "heat": heat})
    model = mp.Forecaster(
        mp.ESN(units=10),
        period=[24, 168],
        drivers=["heat"],
        driver_units=100,
        direct_steps=direct_steps,
    ).fit(table[:-48])
    forecast = model.forecast(48, drivers=table[["heat"]][-48:])
    assert np.abs(forecast["load"].to_numpy() - table["load"][-48:]).mean() < 0.25


def test_a_window_shares_one_readout_over_channels_of_any_level(tmp_path):
    waves = np.sin(np.arange(1100)[:, None] / 7 + np.arange(12)) + 100 * np.arange(12)
    model = mp.Forecaster(mp.Window(rows=100, units=0), direct_steps=100)
    forecast = model.fit(noisy(waves)[:1000]).forecast(100)
    assert np.abs(forecast - waves[1000:]).mean() < 0.04
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(mp.load(tmp_path / "model").forecast(100), forecast)
    live = model.stream(noisy(waves)[:700])
    live.run(noisy(waves)[700:1000])
    np.testing.assert_allclose(live.forecast(100), forecast, atol=1e-9)


def test_office_hours_are_not_taken_for_outliers():
    office = 30.0 * ((HOURS % 24 >= 8) & (HOURS % 24 < 18) & (HOURS // 24 % 7 < 5))
    tested = mp.backtest(mp.Forecaster(mp.ESN(10)), noisy(office, 0.5), 24)
    assert tested.outliers.empty

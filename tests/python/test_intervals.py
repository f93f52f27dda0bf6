"""Sample paths, and the intervals that come from them."""

import pickle

import millpond as mp
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import norm


def walk(rows, seed=0):
    return np.random.default_rng(seed).normal(size=rows).cumsum()


def width(model, steps, history=None, level=0.9):
    lower, upper = model.interval(model.forecast(steps, history), level)
    return np.squeeze(upper - lower)


def test_paths_of_a_linear_model_spread_as_theory_says():
    series = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=30_000))
    model = mp.Forecaster(mp.NVAR(1, order=1), 0).fit(series)
    paths = model.sample(15, paths=4000)
    assert paths.shape == (4000, 15, 1)
    expected = np.sqrt(np.cumsum(0.64 ** np.arange(15)))
    np.testing.assert_allclose(paths.std(axis=0).ravel(), expected, rtol=0.1)
    np.testing.assert_allclose(paths.mean(axis=0), model.forecast(15), atol=0.12)
    assert np.corrcoef(paths[:, 13, 0], paths[:, 14, 0])[0, 1] == pytest.approx(0.8, abs=0.04)


@pytest.fixture(scope="module")
def walker():
    return mp.tune(walk(1500), horizon=10, trials=24, fill_gaps=True).model


def test_a_seed_fixes_the_paths_and_the_interval_is_their_quantiles(walker):
    paths = walker.sample(10, 2000, seed=1)
    assert np.array_equal(paths, pickle.loads(pickle.dumps(walker)).sample(10, 2000, seed=1))
    assert not np.array_equal(paths, walker.sample(10, 2000, seed=2))
    edges = walker.interval(walker.forecast(10), 0.8)
    np.testing.assert_allclose(np.quantile(paths, [0.1, 0.9], axis=0), edges, atol=0.6)


def test_a_walks_band_goes_as_the_root_of_the_steps_since_its_last_value(walker):
    unit = 2 * norm.ppf(0.95)
    np.testing.assert_allclose(width(walker, 40)[[0, 39]], unit * np.sqrt([1, 40]), rtol=0.25)
    gappy = np.r_[walk(300, 1), np.full(24, np.nan)]
    assert width(walker, 3, gappy)[0] == pytest.approx(unit * 5, rel=0.25)
    assert width(walker, 20_000)[-1] > 1.8 * width(walker, 5000)[-1]


def test_a_saved_stream_has_intervals_and_remembers_its_gap(walker, tmp_path):
    live = walker.stream()
    live.run(np.full(15, np.nan))
    live.save(tmp_path / "live")
    live = mp.load(tmp_path / "live")
    assert np.ptp(live.interval(live.forecast(1))) > 3 * width(walker, 1)


def test_a_copy_of_a_forecast_gets_a_band_around_itself(walker):
    forecast = walker.forecast(5, walk(300, 1) + 500)
    np.testing.assert_allclose(
        walker.interval(forecast.copy()), walker.interval(forecast), atol=1.5
    )


def test_a_band_on_chaos_starts_narrow_and_ends_at_the_attractor(lorenz):
    model = mp.tune(lorenz[:2500], units=100, trials=8).model
    widths = width(model, 3000)
    attractor = np.ptp(np.quantile(lorenz, [0.05, 0.95], axis=0), axis=0)
    assert (widths[:50] < 1e-3 * attractor).all()
    np.testing.assert_allclose(widths[2500:].mean(axis=0), attractor, rtol=0.15)


def test_a_band_follows_the_drivers_of_its_forecast():
    random = np.random.default_rng(0)
    price = random.uniform(0, 1, 400)
    frame = pd.DataFrame({"sales": 100 - 40 * price + random.normal(size=400), "price": price})
    model = mp.tune(frame, horizon=4, drivers=["price"], trials=16).model
    future = pd.DataFrame({"price": [0.1, 0.9, 0.1, 0.9]})
    lower, upper = model.interval(model.forecast(4, drivers=future))
    np.testing.assert_allclose((lower + upper)["sales"] / 2, 100 - 40 * future["price"], atol=1.5)
    assert ((upper - lower)["sales"] < 6).all()


def test_refitting_keeps_intervals_and_measures_the_new_noise(walker):
    refitted = walker.replace().fit(10 * walk(800, 3))
    assert width(refitted, 1) == pytest.approx(10 * width(walker, 1), rel=0.25)
    assert not walker.replace(leak_rate=0.5).fit(walk(800)).has_intervals


def test_too_few_rows_for_an_interval_is_said():
    best = mp.tune([4.0, 7, 5, 6, 4], horizon=2)
    assert "too few rows for intervals" in str(best)
    with pytest.raises(ValueError, match="enough rows"):
        best.model.interval(best.model.forecast(2))

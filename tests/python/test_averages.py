"""The averages of several reservoirs that `tune` makes of noisy series."""

import millpond as mp
import numpy as np
import pytest
from scipy.signal import lfilter


@pytest.fixture(scope="module")
def sales():
    return np.exp(3 + np.random.default_rng(0).normal(0, 0.1, 100).cumsum())


@pytest.fixture(scope="module")
def model(sales):
    return mp.tune(sales, horizon=8).model


def test_the_highest_and_lowest_quarter_are_left_out(model, tmp_path):
    forecasts = np.sort([member.forecast(8) for member in model.members], axis=0)
    assert sum(member.baseline is None for member in model.members) == 10
    quarter = (len(forecasts) + 1) // 4
    np.testing.assert_allclose(model.forecast(8), forecasts[quarter:-quarter].mean(axis=0))
    model.save(tmp_path / "average.millpond")
    assert np.array_equal(mp.load(tmp_path / "average.millpond").forecast(8), model.forecast(8))


def test_a_lone_winner_is_repeated_with_other_weights(sales):
    members = mp.tune(sales, horizon=8, trials=1).model.members
    assert len({member.reservoir.seed for member in members}) == len(members) == 5


def test_members_that_take_logarithms_sit_out_a_negative_history(model, sales):
    history = sales - sales[-1] - 5
    readers = [member for member in model.members if member.settings["power"] == 1]
    assert 0 < len(readers) < len(model.members)
    middle = np.median([member.forecast(3, history) for member in readers], axis=0)
    np.testing.assert_allclose(model.forecast(3, history), middle, atol=1)
    with pytest.raises(ValueError, match="logarithms"):
        mp.Forecaster(mp.ESN(10), power=0).fit(sales).forecast(3, history)


def test_a_zero_in_a_history_is_read_as_half_the_least_value(sales):
    model = mp.Forecaster(mp.ESN(10), 1, power=0).fit(sales)
    with_zero, raised = sales.copy(), sales.copy()
    with_zero[-3] = 0
    raised[-3] = np.delete(sales, -3).min() / 2
    assert np.array_equal(model.forecast(3, with_zero), model.forecast(3, raised))


@pytest.mark.parametrize("seed", range(6))
def test_a_short_erratic_series_is_not_forecast_far_from_its_range(seed):
    random = np.random.default_rng(seed)
    series = np.exp(random.standard_t(3, 128) * 0.5 - np.arange(128) / 80)
    model = mp.tune(series[:80], horizon=12, seed=seed).model
    for origin in range(80, 128, 12):
        assert abs(model.forecast(12, series[:origin])).max() < series[:origin].max()


def test_a_slow_random_walk_is_not_taken_for_chaos():
    for seed in range(4):
        walk = lfilter([1], [1, -0.997], np.random.default_rng(seed).normal(size=4000))
        assert "for the error" in str(mp.tune(walk, units=20, trials=2, horizon=400))


def test_a_noisy_series_tuned_for_valid_time_cannot_blow_up(lorenz):
    noisy = lorenz[:1500] + np.random.default_rng(0).normal(0, 0.05, (1500, 3))
    best = mp.tune(noisy, units=60, trials=8)
    assert "for valid time" in str(best)
    assert abs(best.model.forecast(200, 30 * noisy)).max() < abs(30 * noisy).max()

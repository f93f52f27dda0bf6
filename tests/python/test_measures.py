import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from millpond import measures
from sklearn.metrics import r2_score


def test_horizon_is_the_time_of_the_first_bad_row():
    truth, forecast = np.zeros((1250, 3)), np.zeros((1250, 3))
    forecast[:, 1:] = 100
    assert measures.forecast_horizon(forecast, truth) == pytest.approx(22.65)
    for bad in (5.01, np.nan, np.inf):
        forecast[9, 0] = bad
        assert measures.forecast_horizon(forecast, truth) == pytest.approx(10 * 0.02 * 0.906)


def test_valid_time_counts_rows_within_the_normalised_error():
    forecast = np.arange(10.0)[:, None] * [0.2, 20]
    assert measures.valid_time(forecast, np.zeros((10, 2)), 0.5, 3, scale=[1.9, 190]) == 4 * 0.5 * 3


@given(st.floats(1e-9, 1e9), st.floats(-100, 100))
def test_scores_ignore_units_and_match_their_formulas(size, offset):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(50, 2))
    forecast = truth + rng.normal(0, 0.3, (50, 2))
    moved = [(rows + offset) * [size, 1] for rows in (forecast, truth)]
    assert measures.r_squared(*moved) == pytest.approx(r2_score(truth, forecast))
    assert measures.nrmse(*moved) == pytest.approx(
        np.sqrt((((forecast - truth) / truth.std(axis=0)) ** 2).mean())
    )


def test_r_squared_of_a_constant_matches_scikit_learn():
    for forecast in ([1, 1, 1], [1, 1, 2]):
        assert measures.r_squared(forecast, [1, 1, 1]) == r2_score([1, 1, 1], forecast)

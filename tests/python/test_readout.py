import millpond as mp
import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st


def with_condition(rows, features, condition, seed=0):
    """Centred columns with geometrically falling singular values."""
    rng = np.random.default_rng(seed)
    left = np.linalg.qr(np.column_stack([np.ones(rows), rng.normal(size=(rows, features))]))[0][
        :, 1:
    ]
    right = np.linalg.qr(rng.normal(size=(features, features)))[0]
    return left * np.geomspace(1, 1 / condition, features) @ right


def by_svd(states, targets, ridge, cut=1e-14):
    centre, mean = states.mean(axis=0), targets.mean(axis=0)
    left, values, right = scipy.linalg.svd(states - centre, full_matrices=False)
    kept = values > cut * values[0]
    weights = (
        right[kept].T
        * (values[kept] / (values[kept] ** 2 + ridge))
        @ (left[:, kept].T @ (targets - mean))
    )
    return weights, mean - centre @ weights


@given(
    st.integers(1, 600), st.integers(1, 70), st.integers(1, 6), st.sampled_from([0, 1e-9, 1e-3, 10])
)
def test_weights_match_the_svd(rows, features, outputs, ridge):
    rng = np.random.default_rng(rows)
    states, targets = rng.normal(3, 1, (rows + 1, features)), rng.normal(size=(rows + 1, outputs))
    readout = mp.fit_readout(states, targets, ridge)
    weights, intercept = by_svd(states, targets, ridge, cut=1e-12)
    np.testing.assert_allclose(readout.weights, weights, atol=1e-9)
    np.testing.assert_allclose(readout.intercept, intercept, atol=1e-8)


@pytest.mark.parametrize("condition", [1e3, 1e6, 1e8, 1e10, 1e12])
@pytest.mark.parametrize("noise", [0, 1e-13, 1e-6, 1])
@pytest.mark.parametrize("ridge", [0, 1e-30, 1e-14])
def test_residual_matches_the_svd(condition, noise, ridge):
    rng = np.random.default_rng(1)
    states = with_condition(1500, 80, condition)
    targets = states @ rng.normal(size=(80, 2)) + noise * rng.normal(size=(1500, 2))
    weights, intercept = by_svd(states, targets, ridge)
    ours = np.linalg.norm(mp.fit_readout(states, targets, ridge).predict(states) - targets)
    assert ours <= 1.01 * np.linalg.norm(states @ weights + intercept - targets) + 1e-15


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("ridge", [0, 1e-30])
def test_repeated_and_constant_features_get_the_least_norm_solution(noise, ridge):
    rng = np.random.default_rng(2)
    base = rng.normal(size=(900, 10))
    states = np.column_stack([base, base[:, :4], base[:, 5] + base[:, 6], np.full(900, 0.1)])
    targets = base @ rng.normal(size=(10, 2)) + noise * rng.normal(size=(900, 2))
    weights, _ = by_svd(states, targets, 0, cut=1e-12)
    np.testing.assert_allclose(mp.fit_readout(states, targets, ridge).weights, weights, atol=1e-10)


def test_without_an_intercept_both_solvers_match_lstsq():
    rng = np.random.default_rng(3)
    states, targets = rng.normal(1, 1, (300, 9)), rng.normal(2, 1, (300, 2))
    for solver in ("stable", "normal"):
        readout = mp.fit_readout(states, targets, 0, intercept=False, solver=solver)
        np.testing.assert_allclose(readout.weights, np.linalg.lstsq(states, targets)[0], atol=1e-12)
        assert not readout.intercept.any()


def test_rows_with_missing_targets_are_left_out():
    rng = np.random.default_rng(4)
    states, targets = rng.normal(size=(1000, 8)), rng.normal(size=(1000, 2))
    missing = rng.random(1000) < 0.1
    targets[missing, 1] = np.nan
    expected = mp.fit_readout(states[~missing], targets[~missing], 1e-3)
    assert np.array_equal(mp.fit_readout(states, targets, 1e-3).weights, expected.weights)


def test_auto_ridge_suits_the_noise():
    rng = np.random.default_rng(5)
    states, weights = rng.normal(size=(150, 100)), rng.normal(size=(100, 1))
    assert mp.fit_readout(states, states @ weights).ridge < 0.1
    assert 1 <= mp.fit_readout(states, states @ weights + rng.normal(0, 10, (150, 1))).ridge <= 1000


def test_a_long_series_is_fitted_in_bounded_memory(new_process):
    printed = new_process("""
import resource
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
series = np.sin(0.1 * np.arange(600_000))
mp.Forecaster(mp.ESN(100), 1e-6).fit(series[:500])
before = peak()
forecast = mp.Forecaster(mp.ESN(100), 1e-6).fit(series[:-50]).forecast(50)
print(peak() - before, np.abs(forecast[:, 0] - series[-50:]).max())""")
    megabytes, error = map(float, printed.split())
    assert megabytes < 256  # the states alone would take 480
    assert error < 1e-4


def test_names_a_bad_cell():
    states = np.ones((5, 3))
    states[3, 1] = np.inf
    with pytest.raises(ValueError, match=r"row 3, column 1 .* infinite"):
        mp.fit_readout(states, np.ones(5))
    with pytest.raises(ValueError, match="got 5 and 4"):
        mp.fit_readout(np.ones((5, 3)), np.ones(4))


@pytest.mark.parametrize("ridge", [0, 1e-3])
def test_far_more_features_than_rows(ridge):
    random = np.random.default_rng(0)
    x, y = random.normal(5, 1, (30, 50_000)), random.normal(size=(30, 2))
    x[7], y[7] = x[3], y[3]
    centred = x - x.mean(axis=0)
    amounts = np.linalg.pinv(centred @ centred.T + ridge * np.eye(30), 1e-12) @ (y - y.mean(axis=0))
    readout = mp.fit_readout(x, y, ridge)
    np.testing.assert_allclose(readout.weights, centred.T @ amounts, atol=1e-10)
    np.testing.assert_allclose(readout.predict(x), y, atol=1e-6)

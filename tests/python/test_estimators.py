"""scikit-learn's contract, and what a regressor does at the edges of its data."""

import inspect
import typing

import millpond as mp
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

IN_TIME = "rows are steps in time, so their order and their neighbours matter"
ONE_CHANNEL = "a 1-D array is one channel"
WIDTH_IS_TIME = "the width of a 2-D array is time, and lengths may differ"
OF_A_SERIES = {
    "check_methods_sample_order_invariance": IN_TIME,
    "check_methods_subset_invariance": IN_TIME,
    "check_fit1d": ONE_CHANNEL,
    "check_fit2d_predict1d": ONE_CHANNEL,
}
EXEMPTIONS = {
    mp.ReservoirTransformer: OF_A_SERIES,
    mp.Regressor: OF_A_SERIES
    | {
        "check_sample_weight_equivalence_on_dense_data": IN_TIME,
        "check_fit2d_1sample": "one row is refused in other words",
    },
    mp.Classifier: dict.fromkeys(
        ["check_classifiers_train", "check_n_features_in", "check_n_features_in_after_fitting"],
        WIDTH_IS_TIME,
    ),
    mp.SequenceRegressor: dict.fromkeys(
        ["check_n_features_in", "check_n_features_in_after_fitting"], WIDTH_IS_TIME
    ),
}


@parametrize_with_checks(
    [kind(mp.ESN(30)) for kind in list(EXEMPTIONS)[:3]] + [mp.Classifier(), mp.SequenceRegressor()],
    expected_failed_checks=lambda model: (
        EXEMPTIONS[type(model)] | {"check_complex_data": "they are refused, but as a wrong type"}
    ),
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


RANDOM = np.random.default_rng(0)
U, WEIGHTS = RANDOM.normal(size=(300, 2)), RANDOM.integers(0, 4, 300) * RANDOM.random(300)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("ridge", "solver"), [(0.5, "stable"), (0.0, "stable"), (0.5, "normal")])
def test_weighted_rows_give_what_ridge_on_the_features_gives(ridge, solver, intercept):
    esn, y = mp.ESN(12), np.sin(U).sum(axis=1) + 3
    model = mp.Regressor(
        esn, ridge, warmup=0, standardise=False, solver=solver, intercept=intercept
    )
    features = mp.ReservoirTransformer(esn, standardise=False).fit_transform(U)
    expected = (
        Ridge(ridge, fit_intercept=intercept, solver="svd")
        .fit(features, y, WEIGHTS)
        .predict(features)
    )
    np.testing.assert_allclose(model.fit(U, y, WEIGHTS).predict(U), expected, atol=1e-8)
    assert model.score(U, y, WEIGHTS) == pytest.approx(r2_score(y, expected, sample_weight=WEIGHTS))


def test_any_classifier_can_be_put_on_pooled_features():
    sequences = [np.sin((0.3 + 0.4 * (k % 2)) * np.arange(20 + k) + k) for k in range(40)]
    model = make_pipeline(
        mp.ReservoirTransformer(mp.ESN(30), pooling="segments", include_squares=True),
        LogisticRegression(C=100),
    )
    assert model.fit(sequences[:20], [0, 1] * 10).score(sequences[20:], [0, 1] * 10) == 1


def test_partial_fit_carries_on_from_fit():
    model, y = mp.Regressor(mp.ESN(12)), U[:, 0] ** 2
    expected = model.fit(U, y).predict(U)
    assert np.array_equal(
        model.fit(U[:99], y[:99]).partial_fit(U[99:], y[99:]).predict(U), expected
    )


@pytest.mark.parametrize("period", [2, 7, 24])
@pytest.mark.parametrize("reservoir", [mp.ESN(), mp.ESN(100, leak_rate=0.2), mp.NVAR(6, order=3)])
def test_the_first_rows_of_a_periodic_input_are_not_wild(period, reservoir):
    u = (np.arange(1200) % period < max(period // 3, 1)) * 1.0
    y = 20 + 2 * u + np.roll(u, 1) + np.random.default_rng(0).normal(0, 0.1, 1200)
    model = mp.Regressor(reservoir, 1e-14).fit(u[:900], y[:900])
    for start in (0, 1, 905):
        errors = abs(model.predict(u[start:]) - y[start:])
        assert errors.max() < 1.3 * np.ptp(y)
        assert errors[200:].mean() < 0.15


def test_sound_first_rows_may_lie_outside_the_training_range():
    model = mp.Regressor(mp.NVAR(1, order=1), 0.0).fit(U, U @ [2, 1])
    np.testing.assert_allclose(model.predict(50 * U), 50 * U @ [2, 1], atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_a_tuned_regressor_is_sane_a_little_beyond_its_inputs(seed):
    u = np.sin(np.arange(500) / 9)
    model = mp.tune(u, targets=u**2, units=40, trials=16, seed=seed).model
    assert abs(model.predict(1.1 * u) - (1.1 * u) ** 2)[50:].max() < 0.6


def test_tuning_finds_that_a_latch_needs_feedback():
    pulses = np.random.default_rng(1).random((2500, 2)) < 0.01
    pulses[pulses.all(axis=1)] = False
    held = np.zeros(2500)
    for t, (on, off) in enumerate(pulses):
        held[t] = 0 if off else 1 if on else held[t - 1]
    model = mp.tune(pulses[:2000], targets=held[:2000], units=40, trials=24).model
    assert model.feedback
    assert mp.measures.nrmse(model.predict(pulses)[2000:], held[2000:]) < 0.1


def test_public_signatures_say_what_they_take_and_give():
    members = [getattr(mp, name) for name in mp.__all__]
    members += [
        value
        for kind in members
        if isinstance(kind, type)
        for name, value in vars(kind).items()
        if name[0] != "_"
    ]
    functions = [getattr(member, "fget", member) for member in members]
    vague = {
        f"{function.__qualname__}: {name}"
        for function in filter(inspect.isfunction, functions)
        for name, kind in function.__annotations__.items()
        if kind is typing.Any
    }
    assert vague == {"load: return"}  # which depends on the file

"""Measured curves, names, an activation for each unit, noise and few bits."""

import math
import pickle

import millpond as mp
import numpy as np
import pytest
from scipy import stats

INPUTS = np.random.default_rng(0).uniform(-1, 1, (400, 2))
LORENZ = mp.systems.lorenz(1200)


def diode(x):
    return np.log1p(np.exp(4 * x)) / 4


@pytest.mark.parametrize(("volts", "amps"), [(1, 1), (1e-3, 1e-9)])
def test_a_measured_curve_averages_the_noise_away_in_any_units(volts, amps):
    random = np.random.default_rng(1)
    x = np.r_[np.linspace(-2, 2, 150), np.linspace(2, -2, 150)]
    y = diode(x) + random.normal(0, 0.03, 300)
    y[[40, 149, 150]], y[90] = 9.9e37, np.nan
    curve = mp.Activation.from_samples(x * volts, y * amps, name="diode")
    grid = np.linspace(-2, 1.95, 101)
    assert np.std(curve(grid * volts) / amps - diode(grid)) < 0.01
    assert (
        np.abs(curve.derivative(grid * volts) * volts / amps - 1 / (1 + np.exp(-4 * grid))).max()
        < 0.15
    )
    assert curve(9 * volts) == curve(2 * volts)


def test_exact_samples_are_followed_closely():
    x = np.linspace(-3, 3, 80)
    assert (
        np.abs(mp.Activation.from_samples(x, np.sin(x))(x[1:] - 0.03) - np.sin(x[1:] - 0.03)).max()
        < 1e-5
    )


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ([1, 1, 2, 2], [0, 1, 2, 3], "4 or more"),
        ([1, 2], [1], "one length"),
        ([1, np.inf], [1, 2], "x"),
    ],
)
def test_samples_that_make_no_curve_are_refused(x, y, cause):
    with pytest.raises(ValueError, match=cause):
        mp.Activation.from_samples(x, y)


def test_a_name_reaches_files_reports_and_plots(tmp_path):
    curve = mp.Activation.from_function(math.atan, -6, 6, name="ripple $x$")
    result = mp.tune(LORENZ, reservoir=mp.ESN(30, curve), trials=4)
    result.model.save(tmp_path / "model")
    assert mp.load(tmp_path / "model").reservoir.activation == curve
    assert pickle.loads(pickle.dumps(curve)).name == "ripple $x$"
    assert "ripple $x$" in mp.plot.tuning(result).axes[2].get_title()


def test_activations_with_one_name_are_told_apart(tmp_path):
    shapes = [
        mp.Activation.from_function(lambda x, k=k: math.tanh(k * x), -6, 6) for k in (1, 2, 3)
    ]
    study = {
        "trials": 1,
        "settings": {"units": 20, "training_steps": 300},
        "grid": {"activation": shapes},
    }
    assert mp.sweep(study, tmp_path).summary["activation"].tolist() == [
        "custom",
        "custom #2",
        "custom #3",
    ]
    tried = mp.tune(LORENZ, units=20, trials=8, activation=shapes).trials["activation"]
    assert set(tried) == set(shapes)


@pytest.mark.parametrize("units", [7, 600])
def test_each_unit_follows_its_own_activation(units):
    curve = mp.Activation.from_function(math.atan, -50, 50)
    known = {"tanh": np.tanh, "sin": np.sin, "relu": lambda x: max(x, 0), curve: np.arctan}
    chosen = [list(known)[k] for k in np.random.default_rng(0).integers(4, size=units)]
    esn = mp.ESN(units, chosen, leak_rate=0.7)
    recurrent, weights, bias = esn.weights(2)
    state = np.zeros(units)
    for row, features in zip(INPUTS[:20], esn.run(INPUTS[:20]), strict=True):
        sums = recurrent @ state + weights @ row + bias
        state = 0.3 * state + 0.7 * np.array(
            [known[f](x) for f, x in zip(chosen, sums, strict=True)]
        )
        np.testing.assert_allclose(features, state, atol=1e-9)


def test_a_mix_shares_out_the_units():
    listed = mp.ESN(10, ["tanh"] * 7 + ["swish(beta=2)"] * 3).run(INPUTS)
    for mix in (0.3, [7, 3]):
        mixed = mp.ESN(10, ["tanh", "swish"], mix=mix).replace(beta=2)
        assert np.array_equal(mixed.run(INPUTS), listed)
    with pytest.raises(ValueError, match="each of the 10 units, got 2"):
        mp.ESN(10, ["tanh", "sin"])


def test_a_mix_is_searched_and_swept(tmp_path):
    three = mp.ESN(30, ["tanh", "sin", "relu"], mix=[1, 1, 1])
    result = mp.tune(LORENZ, reservoir=three, trials=8)
    assert result.trials["mix_2"].nunique() > 2
    assert result.model.reservoir.activation == ["tanh", "sin", "relu"]
    assert len(mp.plot.tuning(result).axes[2].lines) == 3
    study = {
        "trials": 1,
        "settings": {"units": 20, "training_steps": 300},
        "grid": {"activation": [["tanh"] * 15 + ["sin"] * 5, "tanh"]},
    }
    assert mp.sweep(study, tmp_path).summary["activation"].tolist() == ["15 tanh + 5 sin", "tanh"]


def test_state_noise_is_white_and_normal():
    quiet, inputs = mp.ESN(75, spectral_radius=0), np.zeros(4000)
    noise = (quiet.replace(state_noise=0.01).run(inputs) - quiet.run(inputs)) / 0.01
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.01
    pairs = np.corrcoef(np.c_[noise[1:], noise[:-1], noise[1:] ** 2].T)
    assert np.abs(pairs - np.eye(len(pairs))).max() < 0.09


def test_each_sequence_and_each_seed_meets_its_own_noise():
    deaf = mp.ESN(40, spectral_radius=0, input_scaling=0, bias_scaling=0, state_noise=1)
    first = deaf.run(INPUTS)
    assert np.array_equal(first, deaf.run(INPUTS))
    for other in (deaf.run(INPUTS[::-1]), deaf.replace(seed=1).run(INPUTS)):
        assert abs(np.corrcoef(first.ravel(), other.ravel())[0, 1]) < 0.03


@pytest.mark.parametrize(
    ("activation", "low", "high"), [("tanh", -1, 1), ("sigmoid", 0, 1), ("relu", 0, 4)]
)
def test_states_take_the_nearest_level(activation, low, high):
    exact = mp.ESN(50, activation, spectral_radius=0, input_scaling=2)
    levels = np.linspace(low, high, 8)
    nearest = levels[np.abs(exact.run(INPUTS)[..., None] - levels).argmin(axis=-1)]
    np.testing.assert_allclose(exact.replace(state_bits=3).run(INPUTS), nearest, atol=1e-12)
    assert set(exact.replace(state_bits=1, state_range=(0, 0.5)).run(INPUTS).ravel()) == {0, 0.5}
    assert np.array_equal(
        exact.replace(state_range=(0, 0.5)).run(INPUTS), exact.run(INPUTS).clip(0, 0.5)
    )


@pytest.mark.parametrize("bits", [1, 2, 5])
def test_weights_keep_to_their_bits(bits):
    exact, rounded = mp.ESN(60).weights(2), mp.ESN(60, weight_bits=bits).weights(2)
    for before, after in zip(
        (exact[0].data, *exact[1:]), (rounded[0].data, *rounded[1:]), strict=True
    ):
        assert 2 <= len(np.unique(after)) <= 2**bits
        assert np.abs(after - before).max() <= np.abs(before).max() / max(2**bits - 2, 1) + 1e-15
    assert np.array_equal(
        mp.ESN.from_weights(*rounded).run(INPUTS), mp.ESN(60, weight_bits=bits).run(INPUTS)
    )

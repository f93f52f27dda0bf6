"""ES2N, the Euler state network and integrate-and-fire units, against their equations."""

import millpond as mp
import numpy as np
import pytest

INPUTS = np.random.default_rng(0).uniform(-1, 1, (200, 2))
SIZES = pytest.mark.parametrize("units", [5, 70])


@SIZES
def test_es2n_follows_its_equation(units):
    cell = mp.ES2N(units, proximity=0.2)
    (recurrent, weights, bias), turn = cell.weights(2), cell.orthogonal
    np.testing.assert_allclose(turn @ turn.T, np.eye(units), atol=1e-14)
    state = np.zeros(units)
    for row, features in zip(INPUTS, cell.run(INPUTS), strict=True):
        state = 0.2 * np.tanh(recurrent @ state + weights @ row + bias) + 0.8 * turn @ state
        np.testing.assert_allclose(features, state, atol=1e-12)


def test_es2n_remembers_nearly_as_many_steps_as_it_has_units():
    inputs = np.random.default_rng(0).uniform(-0.8, 0.8, 6000)
    es2n, esn = (
        mp.diagnostics.memory_capacity(
            kind(100, spectral_radius=0.9, input_scaling=0.1, bias_scaling=0).run(inputs),
            inputs,
            200,
        ).sum()
        for kind in (mp.ES2N, mp.ESN)
    )
    assert es2n > 95
    assert esn < 40


@SIZES
def test_the_euler_network_follows_its_equation(units):
    cell = mp.EulerNetwork(units, step=0.05, diffusion=0.01)
    recurrent, weights, bias = cell.weights(2)
    np.testing.assert_allclose(
        (recurrent + recurrent.T).toarray(), -0.02 * np.eye(units), atol=1e-15
    )
    state = np.zeros(units)
    for row, features in zip(INPUTS, cell.run(INPUTS), strict=True):
        state = state + 0.05 * np.tanh(recurrent @ state + weights @ row + bias)
        np.testing.assert_allclose(features, state, atol=1e-12)


@SIZES
def test_integrate_and_fire_follows_its_equation(units):
    cell = mp.LIF(units, leak_rate=0.25, threshold=0.8, trace_rate=0.4, inhibitory=0.2)
    synapses, weights, bias = cell.weights(2)
    assert synapses[:, : units // 5].max() <= 0 <= synapses[:, units // 5 :].min()
    potential, spikes, trace = np.zeros((3, units))
    for row, features in zip(INPUTS, cell.run(INPUTS), strict=True):
        potential = 0.75 * potential + synapses @ spikes + weights @ row + bias
        spikes = (potential >= 0.8) * 1.0
        potential, trace = potential * (1 - spikes), 0.6 * trace + 0.4 * spikes
        np.testing.assert_allclose(features, trace, atol=1e-12)
    assert 0.05 < trace.mean() < 0.8


@pytest.mark.parametrize("kind", [mp.ES2N, mp.EulerNetwork, mp.LIF])
def test_tuning_improves_a_cell(kind):
    inputs = INPUTS.ravel()
    targets = np.roll(inputs, 1) * inputs
    tuned = mp.tune(inputs[:300], targets=targets[:300], reservoir=kind(40), trials=24).model
    plain = mp.Regressor(kind(40)).fit(inputs[:300], targets[:300])
    assert isinstance(tuned.reservoir, kind)
    assert tuned.score(inputs[300:], targets[300:]) > plain.score(inputs[300:], targets[300:])

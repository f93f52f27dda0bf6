import millpond as mp
import numpy as np
import pandas as pd
import pytest
from millpond import diagnostics

U = np.random.default_rng(0).uniform(-1, 1, 6000)


def delayed(steps):
    return np.roll(U, steps)


def test_a_delay_line_remembers_exactly_its_length():
    capacity = diagnostics.memory_capacity(
        np.column_stack([delayed(k) for k in range(6)]), U, delays=12
    )
    np.testing.assert_allclose(capacity, np.arange(1, 13) < 6, atol=0.01)


def test_processing_capacity_counts_the_polynomials_that_the_states_hold():
    states = np.column_stack(
        [U, delayed(2), delayed(1) * delayed(3), U**2, U**3, np.full(6000, np.nan)]
    )
    np.testing.assert_allclose(
        diagnostics.processing_capacity(states, U, delays=5), [2, 2, 1], atol=0.03
    )


def test_effective_rank_matches_its_formula():
    states = mp.ESN(40).run(U)
    values = np.linalg.svd(states - states.mean(axis=0), compute_uv=False)
    shares = values / values.sum()
    assert diagnostics.effective_rank(states) == pytest.approx(np.exp(-shares @ np.log(shares)))


def test_the_conditional_spectrum_of_a_linear_reservoir_is_that_of_its_matrix():
    esn = mp.ESN(20, "identity", spectral_radius=0.8)
    moduli = np.sort(abs(np.linalg.eigvals(esn.weights(1).recurrent.toarray())))[::-1]
    np.testing.assert_allclose(
        diagnostics.conditional_lyapunov_spectrum(esn, U, 4), np.log(moduli[:4]), atol=2e-3
    )
    assert diagnostics.conditional_lyapunov_spectrum(mp.ESN(spectral_radius=3), U)[0] > 0


def test_the_henon_exponents_sum_to_the_log_of_its_jacobian():
    model = mp.Forecaster(mp.NVAR(delays=1)).fit(mp.systems.henon(300))
    first, second = diagnostics.lyapunov_spectrum(model, 2)
    assert first == pytest.approx(0.419, abs=0.01)
    assert first + second == pytest.approx(np.log(0.3), abs=1e-4)


def test_attractor_statistics_and_distances():
    truth, other = (mp.systems.lorenz(40_000, seed=seed) for seed in (0, 1))
    statistics = diagnostics.attractor_statistics(truth)
    np.testing.assert_allclose(statistics.deviations, truth.std(axis=0))
    assert statistics.correlation_dimension == pytest.approx(2.05, abs=0.15)
    assert max(diagnostics.attractor_distance(other, truth)) < 0.1
    assert diagnostics.attractor_distance(truth + truth.std(axis=0), truth) == pytest.approx(
        (1, 0), abs=1e-6
    )
    assert (
        diagnostics.attractor_distance(np.random.default_rng(0).permutation(truth), truth).spectrum
        > 0.5
    )


def test_a_physical_reservoir(shared_data):
    table = pd.read_csv(shared_data / "rcbench_nanowire_mc.txt", sep=r"\s+")
    voltages = table.filter(like="_V")
    inputs = voltages.pop(voltages.std().idxmax())
    states = pd.concat([voltages, table.loc[:, table.isna().all()]], axis=1)
    capacity = diagnostics.memory_capacity(states, inputs, delays=20)
    assert capacity[0] > 0.5 > capacity[-1]
    assert 0 < diagnostics.processing_capacity(states, inputs, delays=5).sum() <= voltages.shape[1]
    assert diagnostics.effective_rank(states) == diagnostics.effective_rank(voltages)
    assert np.isfinite(diagnostics.state_entropy(states)).all()

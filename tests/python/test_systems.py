import millpond as mp
import mpmath
import numpy as np
import pytest
from millpond import systems
from scipy.integrate import solve_ivp


@pytest.mark.parametrize("dt", [0.02, 0.3])
def test_each_lorenz_step_is_right_to_rounding(dt):
    def field(_, u):
        return [10 * (u[1] - u[0]), u[0] * (28 - u[2]) - u[1], u[0] * u[1] - (8 / 3) * u[2]]

    with mpmath.workdps(25):
        for start in systems.lorenz(300, seed=1)[::100]:
            exact = mpmath.odefun(field, 0, [mpmath.mpf(v) for v in start])(dt)
            np.testing.assert_allclose(
                systems.lorenz(2, dt, initial=start)[1],
                np.array(exact, float),
                rtol=3e-16,
                atol=1e-16,
            )


def test_seeds_give_different_trajectories_on_the_attractor():
    first, second = systems.lorenz(5000, seed=0), systems.lorenz(5000, seed=1)
    assert np.array_equal(first[:100], systems.lorenz(100, seed=0))
    assert np.abs(first - second).mean() > 5
    assert first[:, 2].mean() == pytest.approx(23.55, abs=0.3)


def solved(flow, start, times, method="DOP853"):
    return solve_ivp(
        lambda _, x: flow(x), times[[0, -1]], start, method, times, rtol=1e-12, atol=1e-12
    ).y.T


def test_rossler_and_lorenz96_match_scipy():
    rows = mp.systems.rossler(200)
    expected = solved(
        lambda v: [-v[1] - v[2], v[0] + 0.2 * v[1], 0.2 + v[2] * (v[0] - 5.7)],
        rows[0],
        0.1 * np.arange(200),
    )
    np.testing.assert_allclose(rows, expected, atol=1e-8)
    rows = mp.systems.lorenz96(30, variables=9)
    expected = solved(
        lambda x: (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + 8,
        rows[0],
        0.05 * np.arange(30),
    )
    np.testing.assert_allclose(rows, expected, atol=1e-8)


def test_mackey_glass_matches_the_method_of_steps():
    expected = [1.2]
    earlier = np.vectorize(lambda _: 1.2)
    for _ in range(6):

        def flow(t, x, past=earlier):
            return 0.2 * past(t) / (1 + past(t) ** 10) - 0.1 * x

        earlier = solve_ivp(
            flow, (0, 17), expected[-1:], "DOP853", dense_output=True, rtol=1e-12, atol=1e-12
        ).sol
        expected += list(earlier(np.arange(1, 18))[0])
    np.testing.assert_allclose(
        mp.systems.mackey_glass(103, initial=1.2).ravel(), expected, atol=1e-7
    )


def test_kuramoto_sivashinsky_matches_a_stiff_solver():
    rows = mp.systems.kuramoto_sivashinsky(20)
    k = 2 * np.pi * np.arange(33) / 22

    def flow(u):
        return np.fft.irfft((k**2 - k**4) * np.fft.rfft(u) - 0.5j * k * np.fft.rfft(u * u))

    np.testing.assert_allclose(
        rows, solved(flow, rows[0], 0.25 * np.arange(20), "LSODA"), atol=1e-4
    )


def test_henon_and_narma_satisfy_their_recurrences():
    x, y = mp.systems.henon(100).T
    np.testing.assert_allclose(
        [x[1:], y[1:]], [(1 - 1.4 * x * x + y)[:-1], 0.3 * x[:-1]], atol=1e-15
    )
    u, y = mp.systems.narma(200_000).T
    sums = np.convolve(y, np.ones(10), "valid")[:-1]
    np.testing.assert_allclose(y[10:], y[9:-1] * (0.3 + 0.05 * sums) + 1.5 * u[1:-9] * u[10:] + 0.1)
    assert 0 < u.min() < u.max() < 0.5

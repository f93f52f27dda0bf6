import mpmath
import numpy as np
import pytest
from millpond import systems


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

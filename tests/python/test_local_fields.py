"""Local reservoirs on planes, and with edges."""

import millpond as mp
import numpy as np
import pytest

PADDING = {"periodic": "wrap", "open": "constant", "reflecting": "symmetric"}
SEES = mp.NVAR(delays=1, order=1)


@pytest.mark.parametrize(
    ("down", "across"), [("periodic", "reflecting"), ("reflecting", "periodic")]
)
@pytest.mark.parametrize(("height", "width"), [(1, 3), (2, 6)])
def test_a_group_sees_its_patch(down, across, height, width):
    field = np.arange(24.0).reshape(4, 6)
    padded = np.pad(
        np.pad(field, [(2, 2), (0, 0)], PADDING[down]), [(0, 0), (2, 2)], PADDING[across]
    )
    patches = [
        padded[r : r + height + 4, c : c + width + 4].ravel()
        for r in range(0, 4, height)
        for c in range(0, 6, width)
    ]
    local = mp.Local(SEES, len(patches), overlap=2, shape=(4, 6), edges=(down, across))
    assert np.array_equal(local.run(field.reshape(1, -1))[0], np.concatenate(patches))


@pytest.mark.parametrize("edges", PADDING)
@pytest.mark.parametrize("shape", [(12,), (6, 8)])
def test_diffusion_is_learned_exactly_with_the_right_edges(edges, shape, tmp_path):
    def run(seed):
        rows = [np.random.default_rng(seed).normal(5, 1, shape)]
        for _ in range(12):
            outside = {"constant_values": 3} if edges == "open" else {}
            padded = np.pad(rows[-1], 1, PADDING[edges], **outside)
            around = sum(np.roll(padded, k, axis) for k in (1, -1) for axis in range(len(shape)))
            rows.append(0.5 * rows[-1] + 0.1 * around[(slice(1, -1),) * len(shape)])
        return np.reshape(rows, (13, -1))

    local = mp.Local(SEES, np.prod(shape) // 4, overlap=1, shape=shape, edges=edges)
    model = mp.Forecaster(local, ridge=1e-12, noise=0, warmup=0, robust=False, scale_each=False)
    model.fit([run(seed) for seed in range(8)]).save(tmp_path / "model")
    forecast = mp.load(tmp_path / "model").forecast(5, history=run(99)[:4])
    np.testing.assert_allclose(forecast, run(99)[4:9], atol=1e-5)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shape": (5, 5)}, "25 channels, got 24"),
        ({"shape": (4, 6), "groups": 6}, "equal part of a row"),
        ({"edges": "opn"}, "open"),
    ],
)
def test_a_field_that_cannot_be_cut_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        mp.Local(SEES, **options).run(np.zeros((3, 24)))

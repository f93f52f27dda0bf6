import millpond as mp
import numpy as np
import pytest
from millpond import _core

# From an independent NumPy implementation: the horizon under each solver, curvature and entropy.
REFERENCE = {
    "logish": (9.63, 10.58, 0.197, 0.00),
    "swish": (7.77, 7.77, 0.171, 0.49),
    "mishra": (4.88, 4.88, 0.337, -0.65),
    "leaky_relu": (1.33, 1.33, 0.0, 0.52),
    "sigmoid": (1.69, 16.14, 0.056, -0.24),
    "hard_sigmoid": (0.23, 0.31, 0.0, -0.51),
}


def test_table_1(tmp_path):
    result = mp.reproduce("activations", tmp_path, trials=12)
    table = result.summary.set_index(["activation", "solver"])
    printed = _core.printed_horizons()
    assert list(table.index) == [
        (name, solver) for name in printed for solver in ("normal", "stable")
    ]
    assert (
        np.corrcoef(table.xs("normal", level=1)["horizon"], [row[0] for row in printed.values()])[
            0, 1
        ]
        > 0.93
    )
    for name, (normal, stable, curvature, entropy) in REFERENCE.items():
        for solver, horizon in (("normal", normal), ("stable", stable)):
            row = table.loc[name, solver]
            assert row["horizon"] == pytest.approx(horizon, abs=4 * row["horizon_se"] + 0.1), name
        assert row["curvature"] == pytest.approx(curvature, rel=0.1)
        assert row["entropy"] == pytest.approx(entropy, abs=0.2)
    assert "12.31 ± 0.27" in result.report
    assert {path.stem for path in tmp_path.glob("*.png")} == {
        "table1",
        "figure2",
        "figure3",
        "figure7",
        "figure7-each",
    }


def test_the_literal_protocol_lifts_the_piecewise_linear_functions(tmp_path):
    study = {"trials": 8, "protocol": "literal", "settings": {"activation": "leaky_relu"}}
    assert mp.sweep(study, tmp_path).summary["horizon"][0] == pytest.approx(4.1, abs=1.3)


@pytest.mark.parametrize(
    ("name", "figure", "sizes"),
    [
        ("swish", 5, "[10, 20]"),
        ("shifted-tanh", 6, "[10, 20]"),
        ("curvature", 8, 20),
        ("entropy", 9, 20),
    ],
)
def test_each_figure_is_drawn(command, tmp_path, name, figure, sizes):
    result = command(
        "reproduce",
        name,
        "-o",
        "out",
        "--trials",
        2,
        "--training-steps",
        300,
        "--ridge",
        1e-6,
        "--set",
        f"units={sizes}",
    )
    assert "±" in result.stdout
    assert (tmp_path / "out" / f"figure{figure}.png").exists()


def test_the_search_is_compared_with_tanh_in_pairs(tmp_path):
    cases = [{"name": "neither", "bias_scaling": 0, "include_squares": False}]
    settings = {"system": ["henon"], "case": cases, "units": 30, "search_trials": 16}
    settings |= {"training_steps": 600, "forecast_steps": 100}
    result = mp.reproduce("activation-search", tmp_path, trials=3, settings=settings)
    gains = np.log(result.trials["searched_steps"] / result.trials["tanh_steps"].clip(lower=1))
    assert result.summary["log_gain"][0] == pytest.approx(gains.mean())
    assert result.summary["log_gain_se"][0] == pytest.approx(gains.sem())
    assert gains.min() > 0.5  # an odd function cannot make Hénon's square
    assert "±" in repr(result)
    assert (tmp_path / "shapes.png").exists()

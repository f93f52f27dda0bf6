import io

import millpond as mp
import numpy as np
import pandas as pd
import pytest


def read(text):
    return pd.read_csv(io.StringIO(text), dtype=str).map(float)


def test_generate_round_trips_exactly(command):
    table = read(command("generate", "lorenz", "--steps", 50, "--dt", 0.01, "--seed", 3).stdout)
    assert list(table.columns) == ["x", "y", "z"]
    assert np.array_equal(table, mp.systems.lorenz(50, 0.01, seed=3))


def test_demo_prints_a_horizon_and_draws(command, tmp_path):
    horizon = float(command("demo").stdout.split("Forecast horizon: ")[1].split()[0])
    assert horizon > 24
    assert (tmp_path / "millpond-demo.png").read_bytes().startswith(b"\x89PNG")


def test_a_saved_model_repeats_its_forecast(command, tmp_path):
    years = np.arange(1900, 2000)
    pd.DataFrame({"year": years, "level": np.sin(years / 2)}).to_csv(
        tmp_path / "in.csv", index=False
    )
    first = command("forecast", "in.csv", "--horizon", 5, "--save", "model", "--plot", "out.svg")
    table = read(first.stdout)
    assert table["year"].tolist() == list(range(2000, 2005))
    np.testing.assert_allclose(table["level"], np.sin(table["year"] / 2), atol=0.01)
    assert "time is 'year'" in first.stderr
    again = command(
        "forecast", "-", "--horizon", 5, "--model", "model", input=(tmp_path / "in.csv").read_text()
    )
    assert again.stdout == first.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "absent.csv: No such file"),
        (["bad.csv"], "bad.csv: row 31, column 'b' holds the text 'oops'"),
        (["good.csv", "--horizon", 0], "--horizon"),
        (["good.csv", "--column", "bb"], "did you mean 'b'"),
        (["good.csv", "--model", "bad.csv"], "not a Millpond model"),
        (["good.csv", "--plot", "picture.pgn"], "picture format"),
        (["good.csv", "--save", "absent/model"], "folder does not exist"),
        (["good.csv", "--save", "good.csv"], "an input"),
        (["good.csv", "--set", "leak_rate=5"], "leak_rate must be"),
    ],
)
def test_bad_input_exits_with_2_and_overwrites_nothing(command, tmp_path, arguments, message):
    rows = [f"{np.sin(t)},{np.cos(t)}" for t in range(80)]
    (tmp_path / "good.csv").write_text("\n".join(["a,b", *rows]))
    (tmp_path / "bad.csv").write_text("\n".join(["a,b", *rows[:29], "1,oops", *rows[29:]]))
    (tmp_path / "out.csv").write_text("kept")
    assert message in command("forecast", *arguments, "-o", "out.csv", status=2).stderr
    assert (tmp_path / "out.csv").read_text() == "kept"


@pytest.mark.parametrize(
    ("name", "low", "high"), [("sunspots_yearly.csv", -20, 250), ("santafe_laser.npy", -30, 300)]
)
def test_real_series_get_a_lively_forecast_within_their_range(
    command, shared_data, name, low, high
):
    arguments = ["--horizon", 30, "--level", 0, "--trials", 16]
    values = read(command("forecast", shared_data / name, *arguments).stdout).iloc[:, -1]
    assert low < values.min() < values.max() < high
    assert values.std() > 10

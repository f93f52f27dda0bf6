"""Fitted models follow live rows. The references are the calls that take a whole series."""

import pickle

import millpond as mp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

STEPS = np.arange(200)
NOISE = np.random.default_rng(0).normal(size=(200, 2))
SERIES = 30 + STEPS[:, None] / 9 + 5 * np.sin(STEPS[:, None] * np.pi / 6 + [0, 1]) + NOISE
SERIES[[130, 131, 170], [0, 0, 1]] = np.nan
OPTIONS = [
    {},
    {"trend": "damped", "period": 12, "power": 0, "confine": True},
    {"trend": "level", "direct_steps": 3, "power": 0.5},
    {"inferred": [1], "noise": 0.01},
]
MODELS = [
    mp.Forecaster(mp.ESN(15), 0.1, fill_gaps=True, **each).fit(SERIES[:120]) for each in OPTIONS
]
MODELS.append(mp.tune(SERIES[:120], horizon=5, trials=8, fill_gaps=True).model)
CUTS = st.lists(st.integers(0, 80), max_size=4).map(sorted)


@given(st.sampled_from(MODELS), CUTS)
def test_a_forecast_stream_gives_the_same_bits_in_any_pieces(model, cuts):
    live, expected = model.stream(), []
    for piece in np.split(SERIES[120:], cuts):
        live = pickle.loads(pickle.dumps(live))
        expected += list(live.run(piece)) if len(piece) % 2 else map(live.step, piece)
    assert np.array_equal(expected, model.stream().run(SERIES[120:]))
    assert np.array_equal(live.forecast(9), model.forecast(9, history=SERIES))
    for origin in cuts[:-1]:
        if origin < 80:
            assert np.array_equal(expected[origin], model.forecast(1, SERIES[: 120 + origin])[0])


def test_a_stream_is_no_larger_for_what_it_has_seen(tmp_path):
    live, rows = MODELS[1].stream(), np.tile(SERIES, (50, 1))
    live.save(tmp_path / "early")
    live.run(rows)
    live.save(tmp_path / "late")
    assert (tmp_path / "early").stat().st_size == (tmp_path / "late").stat().st_size


def test_a_bad_row_leaves_the_stream_where_it_was():
    live = MODELS[1].stream()
    for rows, cause in [
        ([[40, 40], [-1, 40]], "row 1.*negative"),
        ([[40, np.inf]], "finite"),
        ([[1]], "2"),
    ]:
        with pytest.raises(ValueError, match=cause):
            live.run(rows)
    assert np.array_equal(live.forecast(4), MODELS[1].forecast(4))


FRAME = pd.DataFrame(
    SERIES, pd.bdate_range("2024-01-01", periods=200, name="day"), ["y", "price"]
).ffill()


def test_a_stream_keeps_the_calendar_and_takes_skipped_days_as_gaps(tmp_path):
    model = mp.Forecaster(mp.ESN(15), 0.1, drivers=["price"], fill_gaps=True).fit(FRAME[:120])
    live = model.stream()
    live.step(FRAME.iloc[120][::-1])
    live.step(FRAME.iloc[121].to_dict())
    live.step(FRAME.to_numpy()[122])
    live.save(tmp_path / "live")
    live = mp.load(tmp_path / "live")
    later = pl.from_pandas(FRAME[125:140][::-1].reset_index())
    assert live.run(later).shape == (15, 2)
    history = FRAME[:140].drop(FRAME.index[123:125])
    pd.testing.assert_frame_equal(
        live.forecast(5, drivers=FRAME), model.forecast(5, history, drivers=FRAME)
    )
    with pytest.raises(ValueError, match="must come after 2024-07-12"):
        live.step(FRAME.iloc[139])
    with pytest.raises(ValueError, match="not in steps of"):
        live.run(FRAME[140::2])


@given(st.booleans(), CUTS)
def test_a_regression_stream_gives_the_same_bits_in_any_pieces(feedback, cuts):
    inputs = NOISE[:80]
    model = mp.Regressor(mp.ESN(15), 1e-9, feedback=feedback).fit(NOISE, np.sign(NOISE))
    live, outputs = model.stream(), []
    for piece in np.split(9 * inputs, cuts):
        live = pickle.loads(pickle.dumps(live))
        outputs += list(live.run(piece)) if len(piece) % 2 else map(live.step, piece)
    assert np.array_equal(outputs, model.predict(9 * inputs))
    assert np.array_equal(model.stream(inputs[:30]).run(inputs[30:]), model.predict(inputs)[30:])


@pytest.mark.parametrize(
    ("offset", "size"), [(1000, 50), (0, 1e6), (0, 1e-6), (1e9, 1e-2), (20, 2)]
)
@pytest.mark.parametrize(("rule", "bound"), [("rls", 0.02), ("lms", 0.4)])
def test_online_learning_needs_no_scaling(offset, size, rule, bound):
    u = np.random.default_rng(1).uniform(-1, 1, 4000)
    inputs, targets = offset + size * u, 5000 + 3 * np.roll(u, 1)
    model = mp.OnlineRegressor(mp.ESN(40), rule=rule, rate=0.5)
    model.run(inputs[:9], targets[:9])
    outputs = pickle.loads(pickle.dumps(model)).run(inputs[9:], targets[9:])
    assert np.array_equal(outputs, model.run(inputs[9:], targets[9:]))
    assert mp.measures.nrmse(outputs[-500:], targets[-500:]) < bound


def test_neither_an_outlier_nor_a_lull_undoes_online_learning():
    u = np.random.default_rng(1).uniform(-1, 1, 3000)
    model = mp.OnlineRegressor(mp.ESN(40))
    model.run(1000 + 50 * u, np.roll(u, 1))
    model.run(np.r_[1e7, np.full(3000, 1000)])
    assert mp.measures.nrmse(model.run(1000 + 50 * u)[50:], np.roll(u, 1)[50:]) < 0.02


def hourly(rows=200):
    load = np.random.default_rng(0).normal(size=rows)
    times = pd.date_range("2024-03-01", periods=rows, freq="h")
    return pd.DataFrame({"time": times, "temp": np.sin(np.arange(rows) / 4) + load, "load": load})


def test_a_row_keeps_its_time_in_any_form():
    frame = hourly()
    model = mp.Forecaster(mp.ESN(20), 1e-3, drivers=["load"]).fit(frame[:150])
    rows = frame.iloc[155], frame.set_index("time").iloc[155], next(frame[155:].itertuples(False))
    for row in rows:
        live = model.stream()
        assert live.step(row) == model.stream().run(frame[155:156])["temp"].item()
        assert live.time == frame["time"][155]


def test_a_batch_of_a_few_scattered_rows_is_gappy_and_a_long_one_is_on_another_step():
    frame = hourly()
    model = mp.Forecaster(mp.ESN(20), 1e-3).fit(frame[:150])
    live = model.stream()
    expected = [live.step(frame.iloc[row]) for row in (150, 152, 154)]
    assert np.array_equal(model.stream().run(frame[150:155:2])[["temp", "load"]], expected)
    with pytest.raises(ValueError, match="not in steps"):
        model.stream().run(frame[150::2])


def test_a_regressors_stream_refuses_rows_from_its_past():
    frame = hourly().set_index("time")
    live = mp.Regressor(mp.ESN(20)).fit(frame[["load"]], frame["temp"]).stream(frame[["load"]][:50])
    with pytest.raises(ValueError, match="must come after"):
        live.run(frame[["load"]][10:12])
    assert len(live.run(frame[["load"]][50:60])) == 10

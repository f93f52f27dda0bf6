"""Data of any make, in any order, gives one result, in the form that it came."""

import pickle

import millpond as mp
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

ESN = mp.ESN(12)
TIMES = {
    "date": pd.date_range("2024-01-01", periods=90),
    "when": pd.date_range("2024-03-29", periods=90, freq="h", tz="Europe/Oslo"),
    "day": pd.Index(pd.bdate_range("2024-01-01", periods=90).date),
    "text": pd.date_range("2001", periods=90, freq="ME").strftime("%d/%m/%Y"),
    "year": pd.Index(np.arange(1930, 2020)),
    "t": pd.Index(np.arange(90) / 4),
    "elapsed": pd.to_timedelta(np.arange(90), "s"),
}
CONTAINERS = {
    "index": lambda frame, time: frame.set_index(time),
    "column": lambda frame, time: frame,
    "arrow types": lambda frame, time: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda frame, time: pl.from_pandas(frame),
    "arrow": lambda frame, time: pa.table(frame.reset_index(drop=True)),
}
VALUES = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 4)).cumsum(0), columns=list("zaxp"))


def frame_of(time="date"):
    return VALUES.assign(**{time: TIMES[time]})


def plain(result, time):
    frame = result if isinstance(result, pd.DataFrame) else pa.table(result).to_pandas()
    return frame if time in frame else frame.reset_index()


@st.composite
def disguises(draw, times=tuple(TIMES)):
    """A name of times, and a function that gives rows in some container and order."""
    time, container = draw(st.sampled_from(times)), draw(st.sampled_from(list(CONTAINERS)))
    random = np.random.default_rng(draw(st.integers(0, 99)))
    way = draw(st.sampled_from([np.arange, lambda n: np.arange(n)[::-1], random.permutation]))

    def disguised(rows, columns, mixes_columns=True):
        names = [*columns, time]
        names = list(random.permutation(names)) if mixes_columns else names
        frame = frame_of(time)[names][rows]
        return CONTAINERS[container](frame.iloc[way(len(frame))].reset_index(drop=True), time)

    return time, disguised


@given(disguises())
def test_no_forecast_depends_on_container_or_order(disguise):
    time, disguised = disguise
    rows = VALUES.to_numpy()

    def calibrated(series, drivers):
        model = mp.Forecaster(ESN, 1.0, drivers=drivers).fit(series)
        return mp.backtest(model, series, 4, origins=5).calibrate(model)

    reference = calibrated(rows[:70], [3])
    expected = reference.forecast(6, rows[:80], drivers=rows[80:86, 3:])
    model = pickle.loads(pickle.dumps(calibrated(disguised(slice(70), "zaxp", False), ["p"])))
    history = disguised(slice(80), "zaxp")
    forecast = model.forecast(6, history, drivers=disguised(slice(75, 90), "pa"))
    assert type(forecast) is type(history)
    np.testing.assert_array_equal(plain(forecast, time)[list("zax")].astype(float), expected)
    if time != "text":
        assert list(map(str, plain(forecast, time)[time].astype(TIMES[time].dtype))) == list(
            map(str, TIMES[time][80:86])
        )
    for edge, right in zip(model.interval(forecast), reference.interval(expected), strict=True):
        assert type(edge) is type(history)
        np.testing.assert_array_equal(plain(edge, time)[list("zax")].astype(float), right)
    truth = disguised(slice(60, 90), "zaxp")
    assert mp.measures.nrmse(forecast, truth) == mp.measures.nrmse(expected, rows[80:86, :3])


@given(disguises(("date", "when", "day", "text", "elapsed")))
def test_no_regression_depends_on_container_or_order(disguise):
    time, disguised = disguise
    inputs, targets, every = VALUES[["z", "a"]].to_numpy(), VALUES[["x", "p"]].to_numpy(), slice(90)
    training = disguised(every, "za", False), disguised(every, "xp", False)
    later = disguised(every, "zap")
    came = (
        pd.Index(TIMES[time])
        .astype(str)
        .get_indexer(pd.Index(plain(later, time)[time].astype(TIMES[time].dtype)).astype(str))
    )

    def same(result, expected):
        assert type(result) is type(later)
        np.testing.assert_array_equal(plain(result, time)[["x", "p"]], expected[came])

    model, reference = mp.Regressor(ESN).fit(*training), mp.Regressor(ESN).fit(inputs, targets)
    same(pickle.loads(pickle.dumps(model)).predict(later), reference.predict(inputs))
    assert model.score(later, disguised(every, "xp")) == reference.score(inputs, targets)
    same(mp.fit_readout(*training).predict(later), mp.fit_readout(inputs, targets).predict(inputs))
    online, twin = mp.OnlineRegressor(ESN, 2, 2), mp.OnlineRegressor(ESN, 2, 2)
    online.run(*training), twin.run(inputs, targets)
    same(pickle.loads(pickle.dumps(online)).run(later), twin.run(inputs))


@given(disguises(("date", "when", "day", "elapsed")))
def test_no_class_depends_on_container_or_order(disguise):
    pieces, labels = [slice(k, k + 9) for k in range(0, 90, 9)], ["u", "v"] * 5
    arrays = [VALUES.to_numpy()[rows] for rows in pieces]
    model = mp.Classifier(ESN).fit(
        [disguise[1](rows, "zaxp", False) for rows in pieces], pl.Series(labels)
    )
    np.testing.assert_array_equal(
        model.predict_proba([disguise[1](rows, "zaxp") for rows in pieces]),
        mp.Classifier(ESN).fit(arrays, labels).predict_proba(arrays),
    )


DAILY = frame_of().set_index("date")


@pytest.mark.parametrize(
    "series", [pl.Series("z", VALUES["z"]), pa.chunked_array([VALUES["z"]]), VALUES["z"]]
)
def test_a_series_comes_back_as_one(series):
    model = mp.Forecaster(ESN, 1.0)
    forecast = model.fit(series).forecast(3)
    assert type(forecast) is type(series)
    np.testing.assert_array_equal(forecast, model.fit(VALUES["z"].to_numpy()).forecast(3).ravel())


def test_old_row_numbers_do_not_sort_a_frame():
    model, backwards = mp.Forecaster(ESN, 1.0), VALUES[::-1]
    np.testing.assert_array_equal(
        model.fit(backwards).forecast(3), model.fit(backwards.to_numpy()).forecast(3)
    )


def test_a_date_in_parts_is_joined():
    months = pd.date_range("2010", periods=93, freq="MS")
    frame = VALUES.assign(year=months.year[:90], month=months.month[:90])[::-1]
    by_index = mp.Forecaster(ESN).fit(frame.set_index(["year", "month"])).forecast(3)
    pd.testing.assert_frame_equal(
        mp.Forecaster(ESN).fit(frame).forecast(3).set_index("date"), by_index, check_freq=False
    )
    assert (by_index.index.to_list(), list(by_index)) == (months[90:].to_list(), list("zaxp"))


def test_a_column_that_counts_time_is_data_if_it_is_said_to_be():
    frame = frame_of("t")
    assert mp.Forecaster(ESN).fit(frame).columns == list("zaxp")
    assert mp.Forecaster(ESN).fit(frame, time=False).columns == list("zaxpt")
    assert mp.Forecaster(ESN, drivers=["t"]).fit(frame).columns == list("zaxpt")
    assert mp.Forecaster(ESN).fit(frame.rename(columns={"t": "k"}), time="k").columns == list(
        "zaxp"
    )
    assert mp.Forecaster(ESN).fit(VALUES.assign(hour=np.arange(90) % 24)).columns[-1] == "hour"


def shops(ids):
    return pd.concat(dict.fromkeys(ids, DAILY), names=["shop"])


@pytest.mark.parametrize(
    "panel",
    [
        shops("AB"),
        shops("AB").swaplevel().sort_index(),
        shops("AB").reset_index(),
        shops([7, 9]).reset_index("shop"),
        pl.from_pandas(shops([7, 9]).reset_index()),
        pd.concat({"A": VALUES, "B": VALUES}, names=["shop", None]),
        pd.concat([frame_of("year").assign(shop=k) for k in (1, 2)]),
    ],
)
def test_a_panel_is_not_taken_for_one_series(panel):
    with pytest.raises(ValueError, match="several series, told apart by 'shop'"):
        mp.Forecaster(ESN).fit(panel)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"drivers": DAILY[:4]}, "no row for 2024-03-21.*run from 2024-01-01"),
        ({"drivers": DAILY[81:]}, "no row for 2024-03-21"),
        ({"drivers": DAILY.resample("h").ffill()}, "shorter steps"),
        ({"drivers": DAILY.tz_localize("UTC")}, "in a time zone"),
        ({"drivers": DAILY[["z"]]}, "lacks the column 'p'"),
        ({"history": DAILY[::7]}, "steps of 7 days, where the model's series has steps of 1 day"),
        ({"history": DAILY.resample("h").ffill()}, "steps of 01:00:00"),
        ({"history": DAILY[78:80], "drivers": DAILY}, "too short.*warm-up of 20"),
        ({"history": DAILY.assign(z="word")}, "column 'z' holds 'word'"),
        ({"history": pd.concat([DAILY, DAILY[-1:]])}, "2024-03-30.* twice"),
    ],
)
def test_what_cannot_be_aligned_is_refused_with_its_cause(arguments, cause):
    model = mp.Forecaster(ESN, 1e-6, warmup=20, drivers=["p"]).fit(DAILY[:80])
    with pytest.raises(ValueError, match=cause):
        model.forecast(4, **arguments)


def test_a_history_under_the_warm_up_is_taken_if_it_is_enough(lorenz):
    model = mp.Forecaster(mp.NVAR(), 1e-6).fit(lorenz)
    np.testing.assert_array_equal(model.forecast(5, lorenz[-2:]), model.forecast(5))


def test_targets_may_lack_times_but_not_be_shifted():
    inputs, targets = DAILY[["z"]], DAILY["x"]
    with_gaps = mp.Regressor(ESN).fit(inputs, targets.mask(np.arange(90) % 3 == 0))
    fewer = mp.Regressor(ESN).fit(inputs, targets[np.arange(90) % 3 > 0])
    pd.testing.assert_series_equal(fewer.predict(inputs), with_gaps.predict(inputs))
    with pytest.raises(ValueError, match="to match them by position"):
        mp.Regressor(ESN).fit(inputs[:-1], targets[1:])


def test_row_labels_in_another_order_are_not_paired_by_position():
    with pytest.raises(ValueError, match="same row labels in different orders"):
        mp.Regressor(ESN).fit(VALUES[["z"]], VALUES["x"][::-1])


def test_an_array_of_targets_follows_its_frame_into_order():
    model = mp.Regressor(ESN).fit(DAILY[["z"]][::-1], DAILY["x"].to_numpy()[::-1])
    np.testing.assert_array_equal(
        model.predict(DAILY[["z"]]),
        mp.Regressor(ESN).fit(DAILY[["z"]], DAILY["x"]).predict(DAILY[["z"]]),
    )


def test_a_stream_matches_each_row_by_name():
    stream, expected = ESN.stream(4), ESN.run(VALUES.to_numpy())
    stream.run(VALUES[:87])
    rows = [
        VALUES.iloc[87][::-1],
        VALUES.iloc[88][::-1].to_dict(),
        pl.from_pandas(VALUES[89:][list("paxz")]),
    ]
    np.testing.assert_array_equal([stream.step(row) for row in rows], expected[87:])


def test_the_axes_of_a_3d_array_must_be_clear():
    random = np.random.default_rng(0)
    assert mp.Forecaster(ESN).fit(random.normal(size=(3, 60, 2))).forecast(4).shape == (4, 2)
    for shape in [(100, 9, 7), (3, 2, 60), (20, 30, 30)]:
        with pytest.raises(ValueError, match="does not tell its axes apart"):
            mp.Forecaster(ESN).fit(random.normal(size=shape))
    with pytest.raises(ValueError, match="transpose"):
        mp.Classifier(ESN).fit(random.normal(size=(10, 3, 40)), [0, 1] * 5)


def test_a_classifier_bridges_gaps_with_straight_lines():
    whole = np.random.default_rng(0).normal(size=(10, 20))
    gappy = whole.copy()
    gappy[:, [0, 5, 6, 19]] = np.nan
    bridged = pd.DataFrame(gappy).interpolate(axis=1, limit_direction="both").to_numpy()
    model = mp.Classifier(ESN, fill_gaps=True).fit(whole, [0, 1] * 5)
    np.testing.assert_allclose(model.predict_proba(gappy), model.predict_proba(bridged))
    with pytest.raises(ValueError, match="row 0, column 0"):
        mp.Classifier(ESN).fit(gappy, [0, 1] * 5)


def test_arrays_need_no_pandas(new_process):
    code = "mp.Forecaster(mp.ESN(5)).fit(np.sin(np.arange(50))).forecast(2); import sys"
    assert new_process(f"{code}; print('pandas' in sys.modules)") == "False\n"

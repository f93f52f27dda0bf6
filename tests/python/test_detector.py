"""Finding anomalies: in arrays, frames, live rows and files."""

import pickle

import millpond as mp
import numpy as np
import pandas as pd
import pytest


def cycle(rows, seed=0, phase=0.0):
    return np.sin(np.arange(rows) / 6 + phase) + np.random.default_rng(seed).normal(0, 0.05, rows)


def strongest(events):
    return events.loc[events["score"].idxmax()]


@pytest.fixture(scope="module")
def detector():
    return mp.Detector().fit(cycle(3000))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: x + 2 * (np.arange(40) == 20),
        lambda x: np.full(40, x[0]),
        lambda x: x + 3,
        lambda x: np.sin(np.arange(40) / 2),
        lambda x: x + np.random.default_rng(0).normal(0, 0.4, 40),
    ],
    ids=["spike", "stuck", "level", "faster", "noisier"],
)
def test_an_anomaly_is_found_where_it_is(detector, spoil):
    series = cycle(3000, seed=1)
    series[2000:2040] = spoil(series[2000:2040])
    event = strongest(detector.detect(series))
    assert 1960 < event["start"] <= 2020 <= event["end"] < 2120
    assert event["score"] == detector.scores(series).max() > 1.5 * detector.threshold


def test_anomalies_in_training_are_found_and_hide_no_later_ones():
    series = cycle(6000)
    places = [1000, 1000 + 1131, 5000]  # the first two at one phase of the cycle
    for place in places:
        series[place : place + 30] = 0
    events = mp.Detector().fit(series[:4000]).detect(series)
    assert all(((events["start"] < p + 30) & (events["end"] >= p)).any() for p in places)
    assert len(events) <= 5


@pytest.mark.parametrize("rows", [200, 2000])
def test_a_few_spikes_are_found_in_the_series_that_it_learned_from(rows):
    series, places = np.random.default_rng(0).normal(size=rows), [rows // 4, 3 * rows // 4]
    series[places] = 15
    events = mp.Detector().fit(series).detect(series)
    assert np.allclose(events["start"], places, atol=15)
    assert len(events) == 2


def test_false_alarms_come_at_about_the_rate_asked_for():
    noise = np.random.default_rng(0).standard_t(5, 40_000)
    fitted = mp.Detector(false_alarms=2e-3, span=48).fit(noise[:10_000])
    assert 30 <= len(fitted.detect(noise[10_000:])) <= 120


def test_a_trend_and_gaps_are_not_strange():
    series = cycle(8000) + np.arange(8000) / 500
    series[5000:5100] = series[6000] = np.nan
    fitted = mp.Detector().fit(series[:4000])
    assert fitted.scores(series).max() < 1.5 * fitted.threshold


def test_a_broken_relation_names_its_channels_and_times():
    walk = pd.Series(np.random.default_rng(0).normal(size=4000)).rolling(20, min_periods=1).mean()
    frame = pd.DataFrame(
        {
            "load": walk,
            "heat": 2 * walk + np.random.default_rng(1).normal(0, 0.02, 4000),
            "other": cycle(4000),
        }
    )
    frame.index = pd.date_range("2024-01-01", periods=4000, freq="h", tz="UTC")
    fitted = mp.Detector().fit(frame[:3000])
    frame.iloc[3500:3600, 1] += 0.5 * np.hanning(100)
    shuffled = frame.drop(frame.index[100:110])[["other", "heat", "load"]][::-1]
    event = strongest(fitted.detect(shuffled))
    assert frame.index[3450] < event["start"] < frame.index[3550] < event["end"]
    assert "heat" in event["channels"]
    assert "other" not in event["channels"]
    scores = fitted.scores(shuffled)
    assert scores.index.equals(shuffled.index)
    assert event["start"] <= scores.idxmax() <= event["end"]
    assert len(mp.plot.anomalies(fitted, shuffled).axes[-1].patches) == len(fitted.detect(shuffled))


def test_a_strong_fault_does_not_swallow_those_of_other_channels():
    series = np.c_[cycle(5000), np.random.default_rng(1).normal(0, 0.05, 5000)]
    series[3500:3560, 0], series[[3200, 3900], 1] = 0.5, 1
    events = mp.Detector().fit(series[:3000]).detect(series).nlargest(3, "score").sort_index()
    assert events["channels"].tolist() == [[1], [0], [1]]


def test_a_start_or_a_gap_in_an_exact_signal_is_not_strange():
    valve = (np.arange(5000) % 144 < 72) * 1.0
    fitted = mp.Detector().fit(valve[:3000])
    valve[4032] = np.nan
    assert fitted.detect(valve).empty


def test_units_do_not_matter(detector):
    other = mp.Detector().fit(1e6 + 1e3 * cycle(3000))
    np.testing.assert_allclose(
        other.scores(1e6 + 1e3 * cycle(900, 1)), detector.scores(cycle(900, 1)), atol=0.01
    )


def test_a_constant_series_flags_only_a_change():
    series = np.ones(1000)
    fitted = mp.Detector().fit(series)
    assert fitted.detect(series).empty
    series[700] = 1.5
    assert len(fitted.detect(series)) == 1


def test_a_stream_resumes_from_its_file_and_stays_its_size(detector, tmp_path):
    rows = cycle(4000, seed=2)[3000:]
    rows[900] = 4
    whole, live = detector.stream().run(rows), detector.stream()
    size = len(pickle.dumps(live))
    first = [live.step(row) for row in rows[:333]]
    live.save(tmp_path / "live")
    assert np.array_equal(np.r_[first, mp.load(tmp_path / "live").run(rows[333:])], whole)
    assert len(pickle.dumps(live)) == size
    assert whole[900] > 2 * live.threshold > whole[:900].max()
    assert 0 < live.delay < 50


@pytest.mark.parametrize(
    ("series", "cause"), [(cycle(50), "at least 100"), (np.r_[cycle(200), np.inf], "row 200")]
)
def test_what_cannot_be_learned_from_is_refused(series, cause):
    with pytest.raises(ValueError, match=cause):
        mp.Detector().fit(series)


def test_the_command_writes_events_and_reuses_a_model(command, tmp_path):
    frame = pd.DataFrame(
        {"=flow": cycle(2000)}, pd.date_range("2024-01-01", periods=2000, name="day")
    )
    frame.iloc[1500] = 5
    frame.to_csv(tmp_path / "flow.csv")
    command(
        *[
            "detect",
            "flow.csv",
            "-o",
            "events.csv",
            "--plot",
            "events.png",
            "--scores",
            "scores.csv",
            "--save",
            "model",
        ]
    )
    event = strongest(pd.read_csv(tmp_path / "events.csv", parse_dates=["start", "end"]))
    assert event["start"] <= frame.index[1500] <= event["end"]
    assert event["channels"] == "'=flow"
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 2000
    command(*["detect", "flow.csv", "--model", "model", "-o", "again.csv"])
    assert (tmp_path / "again.csv").read_text() == (tmp_path / "events.csv").read_text()

"""Which times come next. The references are pandas' own ranges, with their frequency forgotten."""

import pickle

import dateutil.tz
import millpond as mp
import numpy as np
import pandas as pd
import pytest
from pandas import offsets

AHEAD = 30


def dates(frequency, count=150, start="2021-01-04", **options):
    return pd.date_range(start, periods=count, freq=frequency, **options)


def open_when(times, is_open):
    return times[is_open(times)]


def minutes(times):
    return times.hour * 60 + times.minute


CALENDARS = {
    **{
        name: dates(name)
        for name in [
            "D",
            "3D",
            "B",
            "2B",
            "W",
            "2W",
            "4W",
            "MS",
            "ME",
            "2ME",
            "BMS",
            "BME",
            "SMS",
            "SME",
            "QS",
            "QE",
            "BQE",
            "YS",
            "YE-JUN",
        ]
    },
    **{name: dates(name) for name in ("WOM-3FRI", "LWOM-THU", "h", "7min", "250ms", "50ns")},
    "the 10th": dates(pd.DateOffset(months=1), start="2021-01-10 08:00"),
    "the 1st and the 16th": dates(offsets.SemiMonthBegin(day_of_month=16)),
    "thirds of months": open_when(dates("D", 1500), lambda t: t.day.isin([1, 11, 21])),
    "Sunday to Thursday": dates(offsets.CDay(weekmask="Sun Mon Tue Wed Thu")),
    "Monday, Wednesday, Friday": dates(offsets.CDay(weekmask="Mon Wed Fri")),
    "office hours": dates("bh"),
    "a stock exchange": open_when(
        dates("5min", 6000),
        lambda t: (t.day_of_week < 5) & (minutes(t) >= 570) & (minutes(t) < 960),
    ),
    "short Saturdays": open_when(
        dates("h", 900),
        lambda t: (t.hour >= 9) & (t.hour < np.array([18] * 5 + [13, 0])[t.day_of_week]),
    ),
    "three meals": open_when(dates("h", 900), lambda t: t.hour.isin([7, 12, 19])),
    "days over summer time": dates("D", 100, "2021-01-01", tz="America/New_York"),
    "hours over winter time": dates("h", 100, "2021-10-27", tz="Europe/Berlin"),
    "UTC days seen from Berlin": dates("D", 320, tz="UTC").tz_convert("Europe/Berlin"),
    "six-hourly by the clock": dates("6h", 900, "2021-03-22").tz_localize("Europe/Berlin"),
    "office hours over summer time": dates("bh", 110, "2021-03-11").tz_localize("Europe/Berlin"),
    "half an hour of summer time": dates("D", 100, tz="Australia/Lord_Howe"),
    "dateutil's zone": dates("D", 100, "2021-01-01", tz=dateutil.tz.gettz("Europe/London")),
    "a zone with no name": dates("D", 100, "2021-01-01", tz=dateutil.tz.tzlocal()),
    "a fixed offset": dates("h", tz="+05:30"),
    "before 1677": dates("MS", start="1500-01-01", unit="s"),
    "durations": pd.to_timedelta(np.arange(150) * 20, "s"),
    **{
        f"periods of {name}": pd.period_range("2001", periods=150, freq=name)
        for name in ["h", "D", "W", "M", "2M", "Q-MAR", "Y"]
    },
    "years": pd.Index(np.arange(1870, 2020), name="year"),
    "tenths": pd.Index((np.arange(150) / 10).round(1)),
}
STATED = {
    "holidays": dates(offsets.CDay(holidays=["2021-01-18", "2021-07-05"])),
    "custom hours": dates(
        offsets.CustomBusinessHour(start="10:30", end="14:30", weekmask="Tue Sat")
    ),
    "52 or 53 weeks": dates(offsets.FY5253Quarter(weekday=5, startingMonth=1)),
    "relative": dates(pd.DateOffset(months=2, days=1)),
}


def fit(times, **options):
    series = pd.Series(np.sin(np.arange(len(times))), times)
    return mp.Forecaster(mp.ESN(5), 1.0, **options).fit(series)


def unstated(times):
    return type(times)(times, freq=None) if times.dtype.kind in "Mm" else times


@pytest.mark.parametrize("name", [*CALENDARS, *STATED])
def test_a_calendar_is_continued_and_saved(name):
    times = STATED[name] if name in STATED else unstated(CALENDARS[name])
    for past in (times[:-AHEAD], times[:-AHEAD][::-1]):
        model = fit(past)
        for each in (model, pickle.loads(pickle.dumps(model))):
            assert list(map(str, each.forecast(AHEAD).index)) == list(map(str, times[-AHEAD:]))


@pytest.mark.parametrize("name", CALENDARS)
def test_gaps_do_not_change_a_calendar(name):
    times = unstated(CALENDARS[name])
    past = times[:-AHEAD].delete([7, 20, 21, 44])
    with pytest.raises(ValueError, match="skips a time step"):
        fit(past)
    ahead = fit(past, fill_gaps=True).forecast(AHEAD).index
    assert list(map(str, ahead)) == list(map(str, times[-AHEAD:]))


@pytest.mark.parametrize("name", [*CALENDARS, *STATED])
def test_a_short_history_keeps_the_calendar_of_the_model(name):
    times = (CALENDARS | STATED)[name]
    history = pd.Series([0.1, 0.2, 0.3], unstated(times[-AHEAD - 3 : -AHEAD]))
    ahead = fit(times[: -AHEAD - 3], warmup=0).forecast(AHEAD, history).index
    assert list(map(str, ahead)) == list(map(str, times[-AHEAD:]))


def test_random_gaps_are_not_taken_for_closures():
    random = np.random.default_rng(0)
    for frequency, count in [("D", 30), ("D", 60), ("h", 100), ("h", 400)] * 10:
        times = dates(frequency, count + AHEAD)
        past = times[:count].delete(random.choice(count - 2, count // 8, replace=False) + 1)
        assert fit(past, fill_gaps=True).forecast(AHEAD).index.to_list() == times[count:].to_list()


def test_a_loggers_delays_neither_drift_nor_hide_its_nights():
    times = open_when(dates("10min", 1500), lambda t: (t.hour >= 6) & (t.hour < 20))
    for exact in (dates("10min", 600), times):
        delays = pd.to_timedelta(np.random.default_rng(0).integers(0, 5, len(exact) - 99), "s")
        ahead = fit(exact[:-99] + delays).forecast(99).index
        assert abs(ahead - exact[-99:]).max() <= pd.Timedelta(seconds=5)
        assert len(set(ahead - exact[-99:])) == 1


@pytest.mark.parametrize("start", ["2021-03-26", "2021-10-29"])
@pytest.mark.parametrize("way", [1, -1])
def test_bare_local_times_run_on_through_a_change_of_the_clock(start, way):
    local = dates("30min", 200, start, tz="Europe/Berlin").tz_localize(None)
    series = pd.Series(np.sin(np.arange(196)), local[:-4])
    model = mp.Forecaster(mp.ESN(5), 1.0)
    forecast = model.fit(series[::way]).forecast(4)
    assert forecast.index.to_list() == local[-4:].to_list()
    np.testing.assert_array_equal(forecast, model.fit(series.to_numpy()).forecast(4).ravel())


HOURS = dates("h", 100, "2020-12-29")
WEEKS = dates("W-MON", 120, "2019-06-03")
MONTHS = dates("MS", 60)
BERLIN = dates("h", 100, "2021-10-29", tz="Europe/Berlin")


def hour_ending(t):
    before = t - pd.Timedelta(hours=1)
    return f"{before:%d.%m.%Y}", before.hour + 1


WRITTEN = {
    "12-hour clock": (HOURS, "time", "%m/%d/%Y %I:%M:%S %p"),
    "whole hours": (HOURS, "time", "%d/%m/%Y %I %p"),
    "compact": (HOURS, "time", "%Y%m%dT%H%M"),
    "as ctime writes": (HOURS, "time", "%a %b %d %H:%M:%S %Y"),
    "digits to the minute": (HOURS, "stamp", "%Y%m%d%H%M"),
    "digits to the second": (HOURS, "stamp", "%Y%m%d%H%M%S"),
    "midnight as a bare date": (
        HOURS,
        "time",
        lambda t: f"{t:%d/%m/%Y %H:%M}".removesuffix(" 00:00"),
    ),
    "24:00": (HOURS, "time", lambda t: "{} {}:00:00".format(*hour_ending(t))),
    "hours from 1 to 24": (HOURS, "date,hour", lambda t: "{},{}".format(*hour_ending(t))),
    "date and clock": (HOURS, "Date,Time", "%d/%m/%Y,%H:%M"),
    "date and HHMM": (HOURS, "date,time", lambda t: f"{t:%Y%m%d},{t.hour * 100}"),
    "four parts": (HOURS, "YEAR,MO,DY,HR", "%Y,%m,%d,%H"),
    "parts and a clock": (HOURS, "year,month,day,clock", "%Y,%m,%d,%H:%M"),
    "day of the year": (dates("D", 90, "2020-11-01"), "year,doy", "%Y,%j"),
    "YYYYDDD": (dates("D", 90, "2020-11-01"), "date", "%Y%j"),
    "fractions of a second": (
        dates("125ms", start="2021-01-24"),
        "time",
        lambda t: f"{t:%d.%m.%Y %H:%M:%S.%f}"[:-3],
    ),
    "offsets": (BERLIN, "time", "%Y-%m-%dT%H:%M:%S%z"),
    "names of offsets": (BERLIN, "time", "%Y-%m-%d %H:%M %Z"),
    "Z": (HOURS.tz_localize("UTC"), "time", "%Y-%m-%dT%H:%MZ"),
    "an unusual zone": (dates("D", 200, tz="Australia/Adelaide"), "time", pd.Timestamp.isoformat),
    "bare local time": (BERLIN.tz_localize(None), "time", "%d.%m.%Y %H:%M"),
    "ISO weeks": (WEEKS, "week", "%G-W%V"),
    "weeks with no letter": (WEEKS, "week", "%G-%V"),
    "weeks as digits": (WEEKS, "yw", "%G%V"),
    "year and week": (WEEKS, "iso_year,iso_week", "%G,%V"),
    "month, then year": (MONTHS, "month,year", "%B,%Y"),
    "months as digits": (MONTHS, "ym", "%Y%m"),
    "2021M01": (MONTHS, "period", "%YM%m"),
    "Jan-21": (MONTHS, "month", "%b-%y"),
    "year and quarter": (dates("QS", 40), "year,quarter", lambda t: f"{t.year},Q{t.quarter}"),
    "halves": (dates("6MS", 40, "2000"), "period", lambda t: f"{t.year}-H{1 + t.month // 7}"),
    "old parts": (dates("MS", 60, "1659", unit="s"), "year,month", lambda t: f"{t.year},{t.month}"),
    "YYMMDD": (dates("D", 90), "date", "%y%m%d"),
    "digits with a point": (dates("D", 90), "date", "%Y%m%d.0"),
    "DDMMYYYY": (dates("D", 90), "date", "%d%m%Y"),
    "MM.YYYY": (MONTHS, "month", "%m.%Y"),
    "spaced points": (dates("D", 90), "date", "%d. %m. %Y"),
    "kanji": (dates("D", 90), "date", lambda t: f"{t.year}年{t.month}月{t.day}日"),
    "quarters with no letter": (dates("QS", 40), "quarter", lambda t: f"{t.year}-{t.quarter}"),
    "HHMM just after midnight": (dates("min", 20), "date,time", "%Y%m%d,%H%M"),
    "HHMMSS": (dates("10s", 40), "date,time", "%Y%m%d,%H%M%S"),
    "as a server logs": (HOURS, "time", "%d/%b/%Y:%H:%M:%S"),
    "as a file is named": (HOURS, "time", "%Y-%m-%d_%H-%M-%S"),
    "year and M01": (MONTHS, "Year,Period", "%Y,M%m"),
    "years from April": (MONTHS[3:51], "year,month", lambda t: f"{t.year - (t.month < 4)},{t:%b}"),
    "fiscal years and months": (
        MONTHS[3:51],
        "year,month",
        lambda t: f"{(y := t.year - (t.month < 4))}/{(y + 1) % 100},{t:%b}",
    ),
    "beside another date": (
        dates("D", 90),
        "updated,date",
        lambda t: f"{t + pd.Timedelta(days=t.day % 3):%F},{t:%F}",
    ),
    "clocks past midnight": (
        pd.to_timedelta(np.arange(1400, 1500), "min"),
        "time",
        lambda t: str(t)[-8:],
    ),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_written_times_are_read_as_they_were_meant(name, tmp_path):
    times, header, form = WRITTEN[name]
    cells = times.strftime(form) if isinstance(form, str) else map(form, times)
    rows = [f"{cell},{np.sin(k)}" for k, cell in enumerate(cells)]
    for way in (1, -1):
        (tmp_path / "in.csv").write_text("\n".join([f"{header},v", *rows[::way]]))
        table = mp.read_table(tmp_path / "in.csv")
        assert list(map(str, table.index)) == list(map(str, times))
        assert table.to_dict("list") == {"v": np.sin(np.arange(len(times))).tolist()}


@pytest.mark.parametrize(
    "label",
    [
        lambda k: f"{1960 + k}/{(61 + k) % 100:02}",
        lambda k: f"{1960 + k}-{1961 + k}",
        lambda k: f"FY{(60 + k) % 100:02}",
        lambda k: f"FY {2000 + k // 4} Q{k % 4 + 1}",
    ],
)
def test_fiscal_labels_go_on_as_they_were_written(label, tmp_path):
    labels = [label(k) for k in range(64)]
    pd.Series(np.sin(np.arange(60)), labels[:60], name="v").rename_axis("period").to_csv(
        tmp_path / "in.csv"
    )
    model = mp.Forecaster(mp.ESN(5)).fit(mp.read_table(tmp_path / "in.csv"))
    assert model.forecast(4).index.to_list() == labels[60:]


def test_the_rows_of_a_file_keep_their_own_times(tmp_path):
    delays = pd.to_timedelta(np.random.default_rng(0).integers(0, 60, 50), "s")
    times = (dates("h", 50) + delays).delete(9)
    pd.Series(np.arange(49) % 5, times, name="v").to_csv(tmp_path / "in.csv", index_label="time")
    table = mp.read_table(tmp_path / "in.csv")
    assert len(table) == 50
    assert table.dropna().index.to_list() == times.to_list()

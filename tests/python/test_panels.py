import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import millpond as mp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

MONTHS = pd.date_range("2015-01-01", periods=84, freq="MS")
SEASON = 1 + 0.3 * np.sin(np.pi * np.arange(84) / 6)
KEYS = ["shop", "date"]


def shops(count=30, seed=0):
    """Of many sizes and starts, with one season and 3% noise."""
    random = np.random.default_rng(seed)
    frames = [
        pd.DataFrame(
            {
                "shop": f"s{number:02}",
                "date": MONTHS,
                "sales": 10 ** random.uniform(1, 6) * SEASON * random.normal(1, 0.03, 84),
            }
        )[random.integers(0, 25) :]
        for number in range(count)
    ]
    return pd.concat(frames, ignore_index=True)


def tuned(table, horizon=12, **options):
    return mp.tune(table, id="shop", time="date", horizon=horizon, units=30, **options)


def relative_error(forecast, truth):
    both = forecast.merge(truth, on=KEYS, validate="1:1")
    assert len(both) == len(forecast)
    return (both.sales_x / both.sales_y - 1).abs().mean()


WHOLE = shops()
PAST = WHOLE[WHOLE.date < "2021"]


@pytest.fixture(scope="module")
def best():
    return tuned(PAST)


def test_every_series_is_forecast_at_its_own_scale_with_intervals(best):
    ahead = best.model.forecast(12)
    assert list(ahead.columns) == ["shop", "date", "sales"]
    assert relative_error(ahead, WHOLE) < 0.032
    lower, upper = best.model.interval(ahead)
    truth = ahead[KEYS].merge(WHOLE).sales
    assert 0.84 < truth.between(lower.sales, upper.sales).mean() < 0.97
    assert best.seasons == [12]
    assert best.backtest.best == "model"
    assert best.backtest.by_series.index[0] in str(best)


def test_the_order_of_rows_and_ids_and_the_threads_do_not_matter(best):
    renamed = PAST.assign(shop=99 - PAST.shop.str[1:].astype(int)).sample(frac=1, random_state=0)
    ahead = tuned(renamed, threads=1).model.forecast(12)
    ahead["shop"] = [f"s{99 - number:02}" for number in ahead.shop]
    assert_frame_equal(
        ahead.sort_values(KEYS, ignore_index=True), best.model.forecast(12), check_exact=True
    )


def test_an_executor_gives_the_same_forecast(best):
    with ThreadPoolExecutor(2) as pool:
        ahead = tuned(PAST, executor=pool).model.forecast(12, executor=pool)
    assert_frame_equal(ahead, best.model.forecast(12), check_exact=True)


def test_a_saved_model_forecasts_alike(best, tmp_path):
    best.model.save(tmp_path / "shops.millpond")
    ahead = best.model.forecast(5)
    for copy in (mp.load(tmp_path / "shops.millpond"), pickle.loads(pickle.dumps(best.model))):
        assert_frame_equal(copy.forecast(5), ahead, check_exact=True)
        assert_frame_equal(copy.interval(ahead.copy())[1], best.model.interval(ahead)[1])


def test_a_new_and_short_series_borrows_the_season(best):
    truth = pd.DataFrame({"shop": "new", "date": MONTHS, "sales": 777 * SEASON})
    ahead = best.model.forecast(12, history=truth[62:65])
    assert relative_error(ahead, truth) < 0.04
    lower, upper = best.model.interval(ahead)
    assert (lower.sales < ahead.sales).all()
    assert (ahead.sales < upper.sales).all()


def test_each_series_continues_from_its_own_end(best):
    ragged = PAST[(PAST.shop != "s03") | (PAST.date < "2020-06")].drop(PAST.index[[30, 31, 100]])
    ahead = best.model.forecast(12, history=ragged)
    assert ahead[ahead.shop == "s03"].date.iloc[0] == pd.Timestamp("2020-06-01")
    assert relative_error(ahead, WHOLE) < 0.035


def test_bad_series_get_a_status_and_leave_the_others_alone():
    def one(name, values, dates=MONTHS[:72]):
        return pd.DataFrame({"shop": name, "date": dates, "sales": values})

    bad = [
        one("empty", np.nan),
        one("bad values", np.r_[np.full(71, 5.0), np.inf]),
        one("too short", [3.0], MONTHS[71:72]),
        one("repeated times", np.arange(73.0), MONTHS[:72].insert(5, MONTHS[5])),
        one("uneven times", np.arange(40.0), pd.date_range("2020", periods=40, freq="D")),
        one("ok", 0.0),
    ]
    best = tuned(pd.concat([PAST, *bad]))
    names = [frame.shop.iloc[0] for frame in bad]
    assert list(best.model.status[names]) == names
    assert all(f"status {name!r}" in str(best) for name in names[:-1])
    ahead = best.model.forecast(12)
    assert relative_error(ahead[~ahead.shop.isin(names)], WHOLE) < 0.032
    assert list(ahead.shop[ahead.sales.isna()].unique()) == ["empty"]
    assert ahead[ahead.shop == "uneven times"].date.iloc[0] == pd.Timestamp("2020-02-10")


def test_drivers_are_matched_by_id_and_time():
    table = WHOLE.assign(offer=np.random.default_rng(1).random(len(WHOLE)) < 0.2)
    table["sales"] += 0.5 * table.offer * table.groupby("shop").sales.transform("mean")
    model = tuned(table[table.date < "2021"], drivers=["offer"]).model
    future = table.drop(columns="sales").sample(frac=1, random_state=0)
    assert relative_error(model.forecast(12, drivers=future), table) < 0.045
    with pytest.raises(ValueError, match="no value for 's00' at 2022-01-01"):
        model.forecast(13, drivers=future)
    holidays = pd.DataFrame({"date": MONTHS, "offer": MONTHS.month == 12})
    assert_frame_equal(
        model.forecast(12, drivers=holidays),
        model.forecast(12, drivers=future.assign(offer=future.date.dt.month == 12)),
    )


@pytest.mark.parametrize(
    ("there", "back"),
    [
        (lambda t: t.set_index(KEYS), lambda t: t.reset_index()),
        (lambda t: t.assign(region="north"), lambda t: t),
        (lambda t: t.astype({"shop": "category"}), lambda t: t.astype({"shop": str})),
        (pl.from_pandas, lambda t: t.to_pandas()),
        (
            lambda t: t.assign(date=t.date.dt.to_period("M")),
            lambda t: t.assign(date=t.date.dt.start_time),
        ),
    ],
)
def test_a_table_comes_back_in_its_form(best, there, back):
    model = pickle.loads(pickle.dumps(mp.tune(there(PAST), id="shop", horizon=12, units=30).model))
    ahead = model.forecast(12)
    assert_frame_equal(back(ahead), best.model.forecast(12), check_dtype=False)
    assert type(model.interval(ahead)[0]) is type(ahead)


def test_weekly_series_keep_their_weekdays():
    weeks = [pd.date_range("2024", periods=30, freq=f"W-{day}") for day in ("MON", "TUE", "FRI")]
    table = pd.concat(
        pd.DataFrame({"shop": k, "date": dates[:-2], "sales": np.arange(28.0)})
        for k, dates in enumerate(weeks)
    )
    ahead = tuned(table, 2).model.forecast(2)
    assert list(ahead.date) == [date for dates in weeks for date in dates[-2:]]
    np.testing.assert_allclose(ahead.sales, [28, 29] * 3, atol=0.3)


def test_days_follow_the_local_clock():
    hours = pd.date_range("2024-03-01", "2024-04-01 12:00", freq="h", tz="Europe/Paris")
    shape = 2 + np.isin(hours.hour, [8, 9, 10]) + 0.3 * np.sin(np.pi * hours.hour / 12)
    autumn = pd.date_range("2023-10-01", "2024-02-29 23:00", freq="h", tz="Europe/Paris")
    early = 2 + np.isin(autumn.hour, [8, 9, 10]) + 0.3 * np.sin(np.pi * autumn.hour / 12)
    table = pd.concat(
        pd.DataFrame({"shop": k, "date": autumn.append(hours), "sales": k * np.r_[early, shape]})
        for k in (1, 2, 3)
    )
    ahead = tuned(table[table.date < hours[-48]], 48).model.forecast(48)
    assert relative_error(ahead, table) < 0.005


def test_one_description_is_fitted_to_a_long_table():
    model = mp.Forecaster(mp.ESN(units=10), period=12, trend="level")
    assert model.fit(PAST, id="shop", time="date") is model
    assert relative_error(model.forecast(12), WHOLE) < 0.045
    assert mp.backtest(model, PAST, 6, id="shop").by_step.shape == (6, 3)
    with pytest.raises(ValueError, match="long table has no stream"):
        model.stream()


def test_what_cannot_be_a_panel_is_refused(best):
    with pytest.raises(ValueError, match="lacks the column 'shop'"):
        tuned(PAST.rename(columns={"shop": "store"}))
    with pytest.raises(ValueError, match="several rows for most times"):
        tuned(PAST.assign(shop=PAST.shop.str[:2]))
    with pytest.raises(ValueError, match=r"row 3 .* has no id"):
        tuned(PAST.assign(shop=PAST.shop.mask(PAST.index == PAST.index[3])))
    days = pd.DataFrame({"shop": "a", "date": pd.date_range("2020", periods=50), "sales": 1.0})
    with pytest.raises(ValueError, match="steps of 1 day, where the model's series have"):
        best.model.forecast(3, history=days)


def test_the_commands_take_an_id(command, tmp_path):
    table = PAST.assign(shop=PAST.shop.replace("s00", "=1+1"))
    table.to_csv(tmp_path / "in.csv", index=False)
    given = ["in.csv", "--id", "shop", "--horizon", 12, "--units", 30]
    done = command("forecast", *given, "--plot", "ahead.png")
    ahead = pd.read_csv(io.StringIO(done.stdout), parse_dates=["date"])
    assert list(ahead.columns) == ["shop", "date", "sales", "sales_lower", "sales_upper"]
    assert relative_error(ahead.replace("'=1+1", "s00"), WHOLE) < 0.032
    command("tune", *given, "--save", "m", "--plot", "search.png")
    assert command("forecast", "in.csv", "--model", "m", "--horizon", 12).stdout == done.stdout
    errors = command("backtest", *given, "--plot", "errors.png").stdout
    assert errors.startswith("step,model,naive,seasonal naive,coverage\n")


def test_the_command_reads_each_series_drivers_from_its_last_rows(command, tmp_path):
    table = WHOLE.assign(offer=(WHOLE.date.dt.month + WHOLE.index) % 7 == 0)
    table["sales"] *= 1 + 0.4 * table.offer
    table.assign(sales=table.sales.where(table.date < "2021")).to_csv(
        tmp_path / "in.csv", index=False
    )
    done = command("forecast", "in.csv", "--id", "shop", "--horizon", 12, "--driver", "offer")
    assert relative_error(pd.read_csv(io.StringIO(done.stdout), parse_dates=["date"]), table) < 0.05


def test_a_new_series_borrows_a_drivers_effect_and_bands_swell_with_it():
    table = WHOLE.assign(offer=np.random.default_rng(1).random(len(WHOLE)) < 0.2)
    table["sales"] *= 1 + table.offer
    model = tuned(table, drivers=["offer"]).model
    opened = pd.DataFrame({"shop": "new", "date": MONTHS, "sales": 50 * SEASON, "offer": False})
    widths = []
    for offer in (0, 1):
        ahead = model.forecast(1, history=opened[69:72], drivers=np.full(1, offer))
        lower, upper = model.interval(ahead)
        assert ahead.sales[0] == pytest.approx(50 * (1 + offer), rel=0.2)
        widths.append(upper.sales[0] - lower.sales[0])
    assert widths[1] > 1.4 * widths[0]


def test_the_command_asks_for_drivers_that_run_past_the_sales(command, tmp_path):
    table = WHOLE.assign(offer=1, sales=WHOLE.sales.where(WHOLE.date < "2021"))
    table.to_csv(tmp_path / "in.csv", index=False)
    assert "--driver" in command("forecast", "in.csv", "--id", "shop", status=2).stderr

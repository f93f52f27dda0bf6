import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import millpond as mp
import numpy as np
import pandas as pd
import pytest

SMALL = mp.ESN(60)


def test_defaults_hold_twelve_lyapunov_times():
    horizons = []
    for seed in range(6):
        series = mp.systems.lorenz(6250, seed=seed)
        horizons.append(
            mp.measures.forecast_horizon(
                mp.Forecaster().fit(series[:5000]).forecast(1250), series[5000:]
            )
        )
    assert np.mean(horizons) > 12


def test_matches_a_loop_written_from_the_parts(lorenz):
    series, esn = lorenz[:600], mp.ESN(40, leak_rate=0.8)
    scaled = (series - series.mean(axis=0)) / series.std(axis=0)
    states = esn.run(scaled)
    features = np.column_stack([states, states**2, scaled])
    readout = mp.fit_readout(features[30:-1], scaled[31:], 1e-4)
    state, row, expected = states[-1], scaled[-1], []
    for _ in range(20):
        row = readout.predict([np.concatenate([state, state**2, row])])[0]
        expected.append(row * series.std(axis=0) + series.mean(axis=0))
        state = esn.run([row], state)[0]
    model = mp.Forecaster(esn, 1e-4, warmup=30, include_inputs=True, include_squares=True).fit(
        series
    )
    np.testing.assert_allclose(model.forecast(20), expected, atol=1e-7)


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_a_history_is_continued_and_changes_nothing(lorenz, noise):
    model = mp.Forecaster(mp.ESN(200), noise=noise).fit(lorenz[:2000])
    before = model.forecast(30)
    np.testing.assert_allclose(
        model.forecast(10, history=lorenz[2400:2700]), lorenz[2700:2710], atol=0.2
    )
    assert np.array_equal(model.forecast(30), before)
    assert np.array_equal(model.forecast(30, history=lorenz[:2000]), before)


def test_noise_follows_the_seed(lorenz):
    first, again, other = (
        mp.Forecaster(SMALL, 1e-6, noise=0.01, seed=s).fit(lorenz).forecast(5) for s in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_several_series_share_no_state_and_the_last_is_continued():
    pieces = [mp.systems.lorenz(720, seed=seed) for seed in range(5)]
    model = mp.Forecaster(mp.ESN(200)).fit([piece[:700] for piece in pieces])
    np.testing.assert_allclose(model.forecast(20), pieces[-1][700:], atol=1e-3)


@pytest.mark.parametrize(
    ("size", "offset"), [(1e-12, 0), (1e12, 0), (1e-200, 0), (1e200, 0), (1, 1e9)]
)
def test_units_do_not_matter(lorenz, size, offset):
    expected = mp.Forecaster(SMALL, 1e-6).fit(lorenz).forecast(10)
    forecast = mp.Forecaster(SMALL, 1e-6).fit(lorenz * size + offset).forecast(10)
    np.testing.assert_allclose((forecast - offset) / size, expected, atol=1e-4 if offset else 1e-8)


@pytest.mark.parametrize("constant", [0, 0.1, 7e20])
def test_a_constant_column_stays_constant(lorenz, constant):
    assert (
        mp.Forecaster(SMALL)
        .fit(np.column_stack([lorenz, np.full(len(lorenz), constant)]))
        .forecast(50)[:, 3]
        == constant
    ).all()
    assert (mp.Forecaster(SMALL).fit(np.full(40, constant)).forecast(5) == constant).all()


def test_every_form_of_array_gives_one_forecast():
    values = np.round(100 * np.sin(np.arange(200) / 3))
    expected = mp.Forecaster(SMALL).fit(values[:, None]).forecast(5)
    strided = np.repeat(values, 2)[::2]
    for form in (
        values,
        values.tolist(),
        values.astype(int),
        values.astype(np.float32),
        strided,
        values[:, None].tolist(),
        values.astype(">f8"),
    ):
        assert np.array_equal(mp.Forecaster(SMALL).fit(form).forecast(5), expected)
    assert np.array_equal(
        mp.Forecaster(SMALL).fit(pd.DataFrame({"a": values})).forecast(5), expected
    )


def test_a_blow_up_names_its_step():
    model = mp.Forecaster(mp.ESN(5, "identity", spectral_radius=0), ridge=0).fit(
        pd.Series(1.2 ** np.arange(60))
    )
    with pytest.raises(mp.Diverged, match="blew up at step") as caught:
        model.forecast(500)
    error = pickle.loads(pickle.dumps(caught.value))
    assert 60 < error.step < 80
    assert np.array_equal(np.ravel(error.partial), model.forecast(error.step))


def test_refuses_what_it_cannot_fit_and_keeps_the_last_fit(lorenz):
    model = mp.Forecaster(SMALL, warmup=100)
    with pytest.raises(ValueError, match="not been fitted"):
        model.forecast(1)
    before = model.fit(lorenz).forecast(3)
    spoilt = lorenz.copy()
    spoilt[17, 2] = np.nan
    for series, message in (
        (lorenz[:100], "100 rows.* warm-up of 100"),
        (spoilt, "row 17, column 2"),
        (lorenz[None, None], "shape"),
        ([], "0 rows"),
    ):
        with pytest.raises(ValueError, match=message):
            model.fit(series)
    with pytest.raises(TypeError, match="real numbers"):
        model.fit(lorenz * 1j)
    with pytest.raises(ValueError, match="history must have 3 columns, got 2"):
        model.forecast(3, history=lorenz[:, :2])
    with pytest.raises(ValueError, match="did you mean 'ridge'"):
        mp.Forecaster(rigde=1)
    assert np.array_equal(model.forecast(3), before)


def fit_and_forecast(seed):
    return mp.Forecaster(mp.ESN(400, seed=seed), 1e-8).fit(mp.systems.lorenz(1500)).forecast(10)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_pool_gives_the_serial_results():
    serial = [fit_and_forecast(seed) for seed in range(3)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert np.array_equal(pool.map_async(fit_and_forecast, range(3)).get(60), serial)


def test_threads_share_a_model(lorenz):
    model = mp.Forecaster(SMALL).fit(lorenz)

    def forecast(end):
        return model.forecast(200, history=lorenz[:end])

    ends = range(300, 3000, 50)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(forecast, ends)), [forecast(end) for end in ends])


@pytest.mark.parametrize("rows", [900_000, 2_500_000], ids=["partly kept", "not kept"])
def test_states_that_outgrow_the_buffer_give_the_same_fit(rows):
    series = mp.systems.henon(rows)
    esn = mp.ESN(40, input_scaling=1)
    model = mp.Forecaster(esn, 1e-3, warmup=10, standardise=False).fit(series)
    streamed = mp.Regressor(esn, 1e-3, warmup=10, standardise=False)
    for inputs, targets in zip(
        *(np.array_split(x, 9) for x in (series[:-1], series[1:])), strict=True
    ):
        streamed.partial_fit(inputs, targets)
    expected = streamed.predict(series[-200:])[-1:]
    np.testing.assert_allclose(model.forecast(1), expected, rtol=0, atol=1e-10)

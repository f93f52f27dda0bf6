"""The filter, smoothing, climate, growth, parameters and physics."""

import io
import pickle

import millpond as mp
import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter

TRUTH = mp.systems.lorenz(4000)
NOISE = np.array([0.2, 0.4, 0.8])
MEASURED = TRUTH + NOISE * np.random.default_rng(0).normal(size=TRUTH.shape)
EMBEDDING = mp.Embedding(units=20, order=3)


def valid_steps(model, series, truth=TRUTH):
    forecasts = {
        t: model.forecast(600, history=series[t - 400 : t]) for t in range(2000, 3400, 100)
    }
    return np.mean(
        [
            mp.measures.valid_time(f, truth[t : t + 600], scale=truth.std(0))
            for t, f in forecasts.items()
        ]
    )


@pytest.fixture(scope="module")
def filtered():
    return mp.Forecaster(EMBEDDING, filter=True, fill_gaps=True).fit(MEASURED[:2000])


def test_on_a_linear_process_it_matches_the_exact_smoother():
    random = np.random.default_rng(1)
    lags = np.abs(np.subtract.outer(np.arange(1500), np.arange(1500)))
    covariance = 0.95**lags
    signal = np.linalg.cholesky(covariance) @ random.normal(size=1500)
    measured = signal + 0.5 * random.normal(size=1500)
    exact = covariance @ np.linalg.solve(covariance + 0.25 * np.eye(1500), measured)
    model = mp.Forecaster(mp.Embedding(units=0), filter=True).fit(measured)
    assert np.std(model.smooth(measured)[:, 0] - exact) < 0.05


def test_a_filter_outlasts_a_plain_reservoir(filtered):
    plain = mp.Forecaster(mp.ESN(200), confine=True).fit(MEASURED[:2000])
    assert valid_steps(filtered, MEASURED) > 1.3 * valid_steps(plain, MEASURED)


def test_smoothing_beats_the_best_polynomial_filter_twice_over(filtered):
    left = np.std(filtered.smooth(MEASURED) - TRUTH, axis=0)
    best = min(
        np.std(savgol_filter(MEASURED, window, order, axis=0) - TRUTH)
        for window in range(7, 40, 2)
        for order in (2, 4, 6)
    )
    assert (left < NOISE / 4).all()
    assert np.sqrt(np.mean(left**2)) < best / 2


def test_a_model_with_no_filter_smooths_a_frame_in_its_form():
    times = pd.date_range("2024", periods=1500, freq="s", name="time")
    frame = pd.DataFrame(MEASURED[:1500], times, ["x", "y", "z"])
    model = mp.Forecaster(mp.ESN(10)).fit(frame)
    given = frame.drop(times[700:705])[::-1][["z", "x", "y"]]
    given.iloc[100:110, 0] = np.nan
    smooth = model.smooth(given)
    assert smooth.index.equals(given.index)
    assert list(smooth.columns) == ["z", "x", "y"]
    errors = (smooth - pd.DataFrame(TRUTH[:1500], times, ["x", "y", "z"])).loc[given.index]
    assert errors.abs().max(skipna=False).max() < 0.8


def test_a_filtered_stream_gives_the_same_bits_in_pieces_and_saved(filtered, tmp_path):
    live = filtered.stream()
    live.run(MEASURED[2000:2100])
    live.save(tmp_path / "live")
    live = mp.load(tmp_path / "live")
    for row in MEASURED[2100:2200]:
        live.step(row)
    np.testing.assert_array_equal(live.forecast(50), filtered.forecast(50, MEASURED[:2200]))


def test_paths_start_as_wide_as_the_noise_and_widen_after_a_gap(filtered):
    spread = filtered.sample(1, 2000)[:, 0].std(axis=0)
    np.testing.assert_allclose(spread, NOISE, rtol=0.15)
    gappy = np.r_[MEASURED[:2000], np.full((200, 3), np.nan)]
    assert filtered.sample(20, history=gappy).std(axis=0).mean() > 1.5 * spread.mean()


def test_it_finds_the_track_again_after_a_long_gap(filtered):
    rows = MEASURED[2000:3500].copy()
    rows[100:1200] = np.nan
    assert np.abs(filtered.stream().run(rows)[-200:] - TRUTH[3300:3500]).mean() < 0.2


def test_tune_filters_channels_that_report_at_different_rates():
    sparse = MEASURED.copy()
    sparse[np.arange(4000) % 4 != 0, 1] = sparse[np.arange(4000) % 2 != 0, 2] = np.nan
    model = mp.tune(sparse[:2000], fill_gaps=True, trials=8).model
    assert model.settings["filter"]
    assert model.has_intervals
    assert valid_steps(model, sparse) > 120


def test_a_reservoir_with_a_large_state_cannot_be_filtered():
    with pytest.raises(ValueError, match="such as an Embedding"):
        mp.Forecaster(mp.ESN(100), filter=True).fit(MEASURED)


def test_the_command_smooths_and_fills(command, tmp_path):
    frame = pd.DataFrame(MEASURED[:1200], pd.RangeIndex(1200, name="t"), ["x", "y", "z"])
    frame.drop(range(500, 510)).to_csv(tmp_path / "in.csv")
    done = command("smooth", "in.csv")
    assert "Filled 30 gaps" in done.stderr
    assert (
        np.abs(pd.read_csv(io.StringIO(done.stdout), index_col="t") - TRUTH[:1200]).max().max()
        < 0.8
    )


@pytest.mark.parametrize("goal", [None, "climate"])
def test_a_long_run_keeps_the_swings_of_pulses_that_do_not_keep_time(goal):
    phase = np.cumsum(np.random.default_rng(0).normal(0.2, 0.03, 3000))
    pulses = np.exp(2 * np.sin(phase)) + np.random.default_rng(1).normal(0, 0.2, 3000)
    run = mp.tune(pulses, goal=goal, trials=16, units=50).model.forecast(10_000)
    assert run[-3000:].std() == pytest.approx(pulses.std(), rel=0.15)
    for draw in (mp.plot.portrait, mp.plot.spectrum):
        assert len(draw(run, pulses).axes[0].lines) > 0


def test_with_a_horizon_a_forecast_is_never_replayed():
    assert not mp.tune(MEASURED[:1500], horizon=300, trials=8).model.settings["replay_after"]


def test_a_replay_copies_training_rows_only_after_its_steps():
    model = mp.Forecaster(mp.ESN(20), confine=True).fit(MEASURED[:1000])
    run = model.replace(replay_after=30).fit(MEASURED[:1000]).forecast(3000)
    np.testing.assert_array_equal(run[:30], model.forecast(30))
    assert np.isin(run[30:, 0], MEASURED[:1000, 0]).all()


def test_runs_at_a_few_parameters_give_the_behaviour_at_another():
    def run(rho):
        return np.c_[mp.systems.lorenz(1000, rho=rho), np.full(1000, rho)]

    model = mp.tune([run(rho) for rho in (26, 32, 38)], drivers=[3], units=150, trials=16).model
    for rho in (29, 44):
        height = model.forecast(3000, history=run(rho), drivers=np.full(3000, rho))[:, 2].mean()
        assert height == pytest.approx(mp.systems.lorenz(3000, rho=rho)[:, 2].mean(), rel=0.05)


def wrong_lorenz(row):
    def slope(x, y, z):
        return np.array([10 * (y - x), x * (30.8 - z) - y, x * y - 8 / 3 * z])

    return row + 0.02 * slope(*(row + 0.01 * slope(*row)))


def test_a_hybrid_outlasts_its_reservoir_and_travels_with_its_physics(tmp_path):
    hybrid = mp.Forecaster(mp.ESN(50), physics=wrong_lorenz).fit(TRUTH[:2000])
    alone = mp.Forecaster(mp.ESN(50)).fit(TRUTH[:2000])
    assert valid_steps(hybrid, TRUTH) > 1.5 * valid_steps(alone, TRUTH)
    for saved in (hybrid, hybrid.stream()):
        saved.save(tmp_path / "hybrid")
        with pytest.raises(ValueError, match="give that function to load"):
            mp.load(tmp_path / "hybrid")
        copies = (
            mp.load(tmp_path / "hybrid", physics=wrong_lorenz),
            pickle.loads(pickle.dumps(saved)),
        )
        for copy in copies:
            np.testing.assert_array_equal(copy.forecast(20), hybrid.forecast(20))


def test_faults_in_physics_reach_the_user():
    with pytest.raises(ZeroDivisionError):
        mp.Forecaster(mp.ESN(5), physics=lambda row: 1 // 0).fit(TRUTH)
    with pytest.raises(ValueError, match="must give the 3 columns"):
        mp.Forecaster(mp.ESN(5), physics=lambda row: row[:2]).fit(TRUTH)


def test_a_spike_in_a_slow_channel_is_left_out(filtered):
    sparse = MEASURED[:1000].copy()
    sparse[np.arange(1000) % 4 != 0, 1] = np.nan
    sparse[600, 1] += 40
    assert np.abs(filtered.smooth(sparse) - TRUTH[:1000])[100:].max() < 0.6
    assert np.abs(filtered.stream(sparse[:500]).run(sparse[500:]) - TRUTH[500:1000]).max() < 1.5


def test_smoothing_keeps_a_step_in_place_and_flattens_white_noise():
    noise, step = np.random.default_rng(0).normal(size=500), 1.0 * (np.arange(500) > 250)
    model = mp.Forecaster(mp.ESN(5)).fit(noise)
    assert np.abs(model.smooth(step + 0.025 * noise)[:, 0] - step).max() < 0.1
    assert model.smooth(noise).std() < 0.5

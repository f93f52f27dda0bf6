"""Forecasters whose readout predicts several rows at once."""

import millpond as mp
import numpy as np
import pytest
from scipy.signal import lfilter


@pytest.mark.parametrize("steps", [2, 5])
def test_matches_a_loop_written_from_the_parts(lorenz, steps):
    series, esn = lorenz[:500], mp.ESN(40, leak_rate=0.8)
    mean, deviation = series.mean(axis=0), series.std(axis=0)
    scaled = (series - mean) / deviation
    states = esn.run(scaled)
    targets = [scaled[t + 1 : t + 1 + steps].ravel() for t in range(30, 500 - steps)]
    readout = mp.fit_readout(states[30:-steps], np.array(targets), 1e-4)
    state, blocks = states[-1], []
    for _ in range(4):
        blocks.append(readout.predict([state]).reshape(steps, 3))
        state = esn.run(blocks[-1], state)[-1]
    expected = np.concatenate(blocks) * deviation + mean
    model = mp.Forecaster(esn, 1e-4, warmup=30, direct_steps=steps).fit(series)
    np.testing.assert_allclose(model.forecast(4 * steps - 1), expected[:-1], atol=1e-7)


def test_gaps_and_a_season_keep_their_steps_through_a_file(tmp_path):
    t = np.arange(430)
    truth = 5 + 0.02 * t + np.sin(t * np.pi / 6) + np.sin(t / 1.3)
    series = truth[:400].copy()
    series[[90, 200, 201, 370]] = np.nan
    options = {"direct_steps": 12, "trend": "drift", "period": 12, "fill_gaps": True}
    model = mp.Forecaster(mp.ESN(40, bias_scaling=0), 1e-3, **options).fit(series)
    np.testing.assert_allclose(model.forecast(30).ravel(), truth[400:], atol=0.3)
    model.save(tmp_path / "direct.millpond")
    loaded = mp.load(tmp_path / "direct.millpond")
    assert np.array_equal(loaded.forecast(30, series), model.forecast(30))


def test_a_cycle_under_heavy_noise_is_forecast_better_than_step_by_step():
    ratios = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        cycle = lfilter([1], [1, -1.97, 0.985], random.normal(size=2500))
        series = cycle / cycle.std() + random.normal(size=2500)
        errors = []
        for steps in (1, 25):
            model = mp.Forecaster(mp.ESN(40, leak_rate=0.1), 1, direct_steps=steps)
            errors.append(mp.backtest(model, series, 25, period=1).errors.loc["model", 0])
        ratios.append(errors[1] / errors[0])
    assert np.mean(ratios) < 1


@pytest.mark.parametrize(
    ("reservoir", "options", "message"),
    [
        (mp.ESN(10), {"direct_steps": 0}, "direct_steps"),
        (mp.ESN(10), {"direct_steps": 95}, "100 rows.*95 direct steps"),
        (mp.Local(mp.ESN(10), groups=3), {"direct_steps": 3}, "1 with local reservoirs"),
    ],
)
def test_what_cannot_work_is_refused(lorenz, reservoir, options, message):
    with pytest.raises(ValueError, match=message):
        mp.Forecaster(reservoir, **options).fit(lorenz[:100])


def test_the_tuner_tries_them_unless_gaps_leave_no_examples():
    series = np.random.default_rng(0).normal(size=400)
    tried = mp.tune(series, horizon=10, trials=16).trials
    assert set(tried["direct_steps"]) == {1, 10}
    series[::8] = np.nan
    assert "direct_steps" not in mp.tune(series, horizon=10, trials=16, fill_gaps=True).trials

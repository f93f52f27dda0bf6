import itertools

import millpond as mp
import numpy as np
import pytest
import scipy.stats

RULES = ("stdp", "normalisation", "intrinsic_plasticity")


def published_case():
    """A network and a word stream that any implementation can draw, from one simple generator."""

    def draws(state=1):
        while True:
            state = (1664525 * state + 1013904223) % 2**32
            yield (state + 0.5) / 2**32

    stream = draws()
    excitatory = np.zeros((100, 100))
    for i, j in itertools.permutations(range(100), 2):
        if next(stream) < 10 / 99:
            excitatory[i, j] = next(stream)
    matrices = [
        excitatory,
        *(np.fromiter(stream, float, 2000).reshape(shape) for shape in ((100, 20), (20, 100))),
    ]
    thresholds = [0.5 * np.fromiter(stream, float, count) for count in (100, 20)]
    words = [np.array([0, *[1] * 8, 2]) + (0 if next(stream) < 0.5 else 3) for _ in range(1000)]
    return (*(m / m.sum(axis=1, keepdims=True) for m in matrices), *thresholds), np.concatenate(
        words
    )


@pytest.mark.parametrize(
    ("delayed", "steps", "counts", "sums"),
    [
        (False, 10, [113, 36, 63], [26.496674090, 14.606871679]),
        (False, 1000, [9659, 3115, 4699], [26.142674090, 14.955562495]),
        (False, 10_000, [100262, 34672, 74013], [26.745674090, 26.077811137]),
        (True, 10_000, [99529, 35313, 73333], [26.012674090, 23.513213198]),
    ],
)
def test_the_exact_reference(delayed, steps, counts, sums):
    weights, symbols = published_case()
    seen = mp.SORN.from_weights(weights, delayed_inhibition=delayed).record(
        symbols[:steps], plastic=True
    )
    assert [seen.spikes.sum(), seen.inhibitory_spikes.sum(), seen.pseudo_spikes.sum()] == counts
    after = seen.network.weights()
    assert [after.excitatory_thresholds.sum(), (after.excitatory.data**2).sum()] == pytest.approx(
        sums, abs=1e-8
    )


def dense_version(net, symbols):
    """The rules as written, on dense matrices."""
    sparse, inhibition, excitation, thresholds, inhibitory_thresholds = net.weights()
    w = sparse.toarray()
    exists, inhibits, target = w > 0, inhibition > 0, 2 * net.input_units / net.excitatory
    x, y, spikes = np.zeros(len(w)), np.zeros(len(excitation)), []
    for symbol in symbols:
        drive = w @ x - inhibition @ y - thresholds
        drive[symbol * net.input_units : (symbol + 1) * net.input_units] += 1
        before, y_before, x = x, y, (drive >= 0) * 1.0
        y = (excitation @ (before if net.delayed_inhibition else x) >= inhibitory_thresholds) * 1.0
        if net.stdp:
            w = np.clip(
                w + net.stdp_rate * exists * (np.outer(x, before) - np.outer(before, x)), 0, 1
            )
        if net.pruning:
            exists &= w >= 1e-10
            w *= exists
        if net.inhibitory_stdp:
            inhibition = inhibition + 0.001 * np.outer(x * (1 + 1 / target) - 1, y_before)
            inhibition = inhibits * np.where(inhibition <= 1e-12, 0.001, np.minimum(inhibition, 1))
            inhibition /= inhibition.sum(axis=1, keepdims=True)
        if net.normalisation:
            w /= np.where(w.any(axis=1), w.sum(axis=1), 1)[:, None]
        if net.intrinsic_plasticity:
            thresholds = thresholds + 0.001 * (x - target)
        spikes.append(x)
    return np.array(spikes), w, inhibition, thresholds


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({}, 10_000),
        ({"stdp_rate": 0.3, "degree": 3}, 1000),
        ({"pruning": True, "stdp_rate": 0.004}, 2000),
        ({"inhibitory_stdp": True, "inhibitory_density": 0.3}, 2000),
        *(({rule: False}, 2000) for rule in RULES),
    ],
)
def test_matches_the_dense_version_spike_for_spike(options, steps):
    net = mp.SORN(107, input_units=6, seed=3, **options)
    symbols = mp.sorn.counting(6).sequence(steps).symbols
    spikes, weights, inhibition, thresholds = dense_version(net, symbols)
    seen = net.record(symbols, plastic=True)
    after = seen.network.weights()
    assert np.array_equal(seen.spikes, spikes)
    np.testing.assert_allclose(after.excitatory.toarray(), weights, atol=1e-9)
    np.testing.assert_allclose(after.inhibitory_to_excitatory, inhibition, atol=1e-9)
    np.testing.assert_allclose(after.excitatory_thresholds, thresholds, atol=1e-12)


@pytest.mark.parametrize("switches", list(itertools.product([False, True], repeat=3)))
def test_a_rule_switched_off_stops_exactly_its_update(switches):
    stdp, normalisation, intrinsic = switches
    net = mp.SORN(**dict(zip(RULES, switches, strict=True)))
    before, after = (
        net.weights(),
        net.record(mp.sorn.counting(4).sequence(700).symbols, plastic=True).network.weights(),
    )
    assert np.array_equal(after.excitatory.data, before.excitatory.data) != stdp
    assert np.allclose(after.excitatory.sum(axis=1), 1) == (normalisation or not stdp)
    assert np.array_equal(after.excitatory_thresholds, before.excitatory_thresholds) != intrinsic


def test_run_is_frozen_and_starts_from_zero_unless_given_a_state():
    symbols = mp.sorn.counting(4).sequence(900).symbols
    net = mp.SORN()
    assert np.array_equal(net.run(symbols), net.record(symbols).spikes)
    trained = net.adapt(symbols)
    frozen = trained.record(symbols)
    assert np.array_equal(trained.run(symbols, trained.state), frozen.spikes)
    assert np.array_equal(
        frozen.network.weights().excitatory.data, trained.weights().excitatory.data
    )


EXTENSION = {
    "symbols": 0,
    "degree": 20,
    "inhibitory_density": 0.2,
    "te_max": 1,
    "stdp_rate": 0.004,
    "intrinsic_rate": 0.01,
    "target_rate": 0.1,
    "noise_variance": 0.05,
    "inhibitory_stdp": True,
    "pruning": True,
    "growth": True,
}


@pytest.mark.parametrize("options", [{}, EXTENSION | {"symbols": 6}])
def test_saving_in_mid_adaptation_changes_no_spike(options, tmp_path, new_process):
    symbols = mp.sorn.counting(4).sequence(2000).symbols
    net = mp.SORN(**options)
    net.adapt(symbols[:777]).save(tmp_path / "net")
    new_process(
        "rest = mp.sorn.counting(4).sequence(2000).symbols[777:]\n"
        "np.save('spikes', mp.load('net').record(rest, plastic=True).spikes)"
    )
    assert np.array_equal(
        np.load(tmp_path / "spikes.npy"), net.record(symbols, plastic=True).spikes[777:]
    )


@pytest.mark.parametrize("delayed", [False, True])
def test_the_stable_statistics_of_the_extension(delayed):
    early = mp.SORN(**EXTENSION, delayed_inhibition=delayed).adapt(10_000)
    weights = mp.sorn.weight_statistics(early)
    assert weights.connected == pytest.approx(0.057, abs=0.005)
    assert (weights.log_mean, weights.log_deviation) == pytest.approx((-2.64, 0.72), abs=0.08)
    assert early.record(50_000, plastic=True, raster=False).activity.mean() == pytest.approx(
        20, abs=0.05
    )


def test_the_acceptance_bands_and_a_win_at_every_threshold(tmp_path):
    result = mp.reproduce("sorn-thresholds", tmp_path / "a", settings={"excitatory": 200})
    assert list(result.summary)[:5] == ["excitatory", "te_max", "ti_max", "network", "rate"]
    assert "at 15 of 15 settings" in result.report
    supplement = result.trials.query("te_max == 0.5 and ti_max == 0.8").groupby("network")
    study = {"experiment": "words", "settings": {"n": 12}, "grid": {"network": ["sorn", "static"]}}
    defaults = mp.sweep(study, tmp_path / "b").trials.groupby("network")
    for rows, bands, scores in (
        (supplement.get_group("sorn"), [(0.19, 0.21), (0, 0.03), (0.69, 0.81)], (0.98, 1.1)),
        (supplement.get_group("static"), [(0.14, 0.25), (0.07, 0.27), (0.68, 1.15)], (0, 0.95)),
        (defaults.get_group("sorn"), [(0.09, 0.11), (0, 0.06), (0.79, 0.91)], (0.92, 1.1)),
        (defaults.get_group("static"), [], (0, 0.88)),
    ):
        for measure, (low, high) in zip(("rate", "inactive", "spread"), bands, strict=False):
            assert low <= rows[measure].mean() <= high, measure
        assert scores[0] <= rows["score"].median() <= scores[1]


@pytest.mark.parametrize(
    ("name", "settings"),
    [("counting", {"excitatory": [100], "n": [2, 4]}), ("occluder", {}), ("ablations", {})],
)
def test_each_experiment_is_presented(tmp_path, name, settings):
    result = mp.reproduce(f"sorn-{name}", tmp_path, trials=2, settings=settings)
    assert result.summary["score"].max() > 0.9
    assert (tmp_path / f"{name}.png").exists()


def test_spread_matches_flipping_every_unit():
    net = mp.SORN(100, te_max=0.25, ti_max=1)
    symbols = mp.sorn.counting(4).sequence(6000).symbols
    seen, (w, inhibition, _, thresholds, _) = net.record(symbols), net.weights()
    distances = []
    for t in range(1, 6000, 7):
        flipped = np.abs(seen.spikes[t - 1] - np.eye(100))
        drive = (
            flipped @ w.T
            - inhibition @ seen.inhibitory_spikes[t - 1]
            - thresholds
            + (np.arange(100) // 5 == symbols[t])
        )
        distances.append(((drive >= 0) != seen.spikes[t]).sum() / 100)
    assert seen.spread == pytest.approx(np.mean(distances), abs=0.06)


def test_statistics_match_their_formulas():
    rng = np.random.default_rng(0)
    spikes = (rng.random((500, 1)) + rng.random((500, 9)) > np.linspace(0.8, 1.6, 9)) * 1.0
    with_constants = np.column_stack([spikes, np.zeros(500), np.ones(500)])
    expected = (
        with_constants.mean(),
        1 / 11,
        np.corrcoef(spikes.T)[np.triu_indices(9, 1)].mean(),
        scipy.stats.entropy(with_constants.sum(axis=0)) / np.log(11),
    )
    assert mp.sorn.spike_statistics(with_constants) == pytest.approx(expected)

    found = mp.sorn.avalanches([9, 0, 3, 4, 2, 7, 1, 9], threshold=2)
    assert (found.sizes.tolist(), found.durations.tolist()) == ([3, 5], [2, 1])
    assert mp.sorn.power_law_exponent(rng.zipf(1.5, 200_000), 6, 60) == pytest.approx(1.5, abs=0.02)


def test_silence_and_saturation_are_reported():
    stuck = mp.SORN(intrinsic_plasticity=False)
    assert stuck.record(500).condition == "silent"
    with pytest.warns(RuntimeWarning, match="silent"):
        stuck.adapt(500)
    assert stuck.replace(te_max=0, ti_max=1e6).record(500).condition == "saturated"
    assert mp.plot.raster(stuck.record(500)).get_suptitle() == "The network is silent"


def test_plots_have_their_panels():
    symbols = mp.sorn.counting(4).sequence(500).symbols
    assert len(mp.plot.learning(mp.SORN(), symbols, stages=5).axes[0].lines[0].get_xdata()) == 5
    assert len(mp.plot.weights(mp.SORN()).axes) == 3


def test_real_values_enter_by_the_population_code():
    wave = np.sin(2 * np.pi * np.arange(1200) / 12)
    forecast = mp.Forecaster(mp.SORN(plastic_steps=10_000)).fit(wave[:-24]).forecast(24)
    assert mp.measures.nrmse(forecast, wave[-24:]) < 0.2


def test_unknown_symbols_and_too_many_pools_are_refused():
    for symbols in ([0, 6], [-1], [0.5]):
        for call in (mp.SORN().run, mp.SORN().adapt):
            with pytest.raises(ValueError, match=r"unknown symbol .* 0 to 5"):
                call(symbols)
    with pytest.raises(
        ValueError, match="30 input pools of 10 units need 300 excitatory units, got 200"
    ):
        mp.SORN(symbols=30)


def test_the_command_learns_a_text(command, tmp_path):
    words = np.random.default_rng(0).choice(["a b b b b b c", "d b b b b b é"], 500)
    (tmp_path / "text.txt").write_text(" ".join(words), encoding="utf-16")
    learned = command("sequence", "text.txt", "--words", "--save", "model")
    scores = [float(line.split()[-1][:-1]) for line in learned.stderr.splitlines()[-3:]]
    assert min(scores[0], scores[2]) > 90
    continued = command(
        "sequence", "--model", "model", "--prompt", "a b b b b b c d b", "--length", 5
    )
    assert continued.stdout == "a b b b b b c d b b b b b é\n"
    assert (
        "unknown symbol 'z'"
        in command("sequence", "--model", "model", "--prompt", "z", status=2).stderr
    )

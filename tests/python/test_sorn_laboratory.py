"""Lesions, reward, users' rules, and records of learning."""

import millpond as mp
import numpy as np
import pytest

TASK = mp.sorn.counting(4)
SYMBOLS = TASK.sequence(30_001).symbols
SOME = SYMBOLS[:1500]


@pytest.fixture(scope="module")
def trained():
    return mp.SORN().adapt(SYMBOLS[:10_000])


def spikes(network, **learning):
    return network.record(SOME, plastic=True, **learning).spikes


def stdp(step):
    forward = step.spikes[step.targets] * step.before[step.sources]
    backward = step.before[step.targets] * step.spikes[step.sources]
    step.weights += 0.001 * step.reward * (forward - backward)


def test_lesioned_units_never_fire(trained, tmp_path):
    dead = [0, 1, 2, 150]  # the first three take input
    trained.lesion(dead).adapt(SOME).save(tmp_path / "net")
    hurt = mp.load(tmp_path / "net")

    def lower_thresholds(step):
        step.thresholds = np.zeros(200)

    for raster in (
        hurt.run(SOME),
        hurt.static().run(SOME),
        spikes(hurt),
        spikes(hurt, rules=lower_thresholds),
        spikes(mp.SORN.from_weights(hurt.weights())),
    ):
        assert not raster[:, dead].any()
        assert raster.mean() > 0.05
    assert trained.run(SOME)[:, dead].any(axis=0).all()
    assert np.array_equal(
        spikes(trained.lesion(np.isin(range(200), dead))), spikes(trained.lesion(set(dead)))
    )
    with pytest.raises(ValueError, match="199"):
        trained.lesion([200])


def test_a_lesion_curve_is_a_sweep_of_a_given_network(trained, tmp_path):
    grid = {"lesion": [0, 0.5], "recovery_steps": [0, 20_000]}
    study = {
        "experiment": "words",
        "trials": 3,
        "settings": {"n": 4, "reservoir": trained},
        "grid": grid,
    }
    whole, _, hurt, healed = mp.sweep(study, tmp_path).summary["score"]
    assert whole > 0.97
    assert hurt < whole - 0.03
    assert healed > hurt + 0.03


def test_weights_bring_their_options_and_activity():
    trained = mp.SORN(symbols=7, input_units=8, noise_variance=0.01, seed=3).adapt(SOME)
    weights = trained.weights()
    rebuilt = mp.SORN.from_weights(weights._replace(excitatory=weights.excitatory.copy()))
    assert rebuilt.plastic_steps == 0
    assert np.array_equal(rebuilt.record(SOME).spikes, trained.record(SOME).spikes)


def test_a_reward_of_one_is_plain_stdp_and_none_is_no_stdp():
    plain = spikes(mp.SORN())
    assert np.array_equal(spikes(mp.SORN(), reward=np.ones(len(SOME))), plain)
    assert np.array_equal(spikes(mp.SORN(), reward=lambda step: 1), plain)
    assert np.array_equal(spikes(mp.SORN(), reward=0), spikes(mp.SORN(stdp=False)))


def test_reward_of_either_sign_matches_the_rule_written_out():
    reward = np.random.default_rng(0).uniform(-2, 3, len(SOME))
    built_in = mp.SORN().adapt(SOME, reward=reward)
    written = mp.SORN(stdp=False).adapt(SOME, reward=reward, rules=[stdp])
    assert abs(built_in.weights().excitatory - written.weights().excitatory).max() < 1e-10
    assert (
        abs(built_in.weights().excitatory - mp.SORN().adapt(SOME).weights().excitatory).max() > 0.01
    )


def test_a_rule_takes_over_from_a_network_that_has_learned(trained):
    assert np.array_equal(spikes(trained.replace(stdp=False), rules=stdp), spikes(trained))


def test_a_named_rule_can_be_swept_tuned_and_saved(tmp_path, new_process):
    mp.sorn.register_rule("written", stdp)
    cases = [{"name": "built in"}, {"name": "written", "stdp": False, "rules": ["written"]}]
    settings = {"n": 2, "excitatory": 60, "plastic_steps": 500, "readout_steps": 300}
    study = {"experiment": "words", "trials": 2, "settings": settings, "grid": {"case": cases}}
    assert mp.sweep(study, tmp_path / "sweep").summary["rate"].nunique() == 1
    wave, network = np.sin(np.arange(200) / 3), mp.SORN(60, plastic_steps=200, rules=["written"])
    model = mp.tune(wave, targets=wave**2, reservoir=network, trials=2, feedback=False).model
    model.save(tmp_path / "model")
    printed = new_process("print(mp.load('model').predict([0.1, 0.5])[-1])")
    assert float(printed) == model.predict([0.1, 0.5])[-1]
    with pytest.raises(ValueError, match="register_rule"):
        mp.SORN(rules=["unknown"]).adapt(SOME)


def test_outputs_learn_a_task_from_reward_in_pieces(tmp_path):
    now, following = SYMBOLS[:-1], SYMBOLS[1:]
    network = mp.SORN(outputs=6)
    network.adapt(now[:9000], targets=following[:9000]).save(tmp_path / "net")
    resumed = mp.load(tmp_path / "net").adapt(now[9000:28_000], targets=following[9000:28_000])
    whole = network.adapt(now[:28_000], reward=lambda step: step.output == following[step.index])
    outputs = whole.record(now[28_000:]).outputs
    assert np.array_equal(outputs, resumed.record(now[28_000:]).outputs)
    assert np.mean(outputs == following[28_000:]) > 0.8  # repeating the last letter gives 0.5


@pytest.mark.parametrize(
    ("learning", "error", "cause"),
    [
        ({"reward": [1, 2]}, ValueError, "each of 1500"),
        ({"reward": lambda step: np.nan}, ValueError, "step 0"),
        ({"targets": SOME}, ValueError, "outputs"),
        ({"rules": lambda step: step.weights.fill(np.inf)}, ValueError, "not finite"),
        ({"rules": lambda step: step.weights * 2}, TypeError, "return None"),
        ({"rules": lambda step: 1 / 0}, ZeroDivisionError, "division"),
    ],
)
def test_bad_learning_is_refused(learning, error, cause):
    with pytest.raises(error, match=cause):
        mp.SORN().adapt(SOME, **learning)


def test_the_course_of_learning_is_that_of_adapting_in_pieces():
    recording = mp.SORN().record(SOME, plastic=True, raster=False, every=400)
    assert recording.steps.tolist() == [0, 400, 800, 1200, 1500]
    for step, weights, thresholds in zip(
        recording.steps, recording.weights, recording.thresholds, strict=True
    ):
        expected = mp.SORN().adapt(SOME[:step]).weights()
        assert (weights != expected.excitatory).nnz == 0
        assert np.array_equal(thresholds, expected.excitatory_thresholds)
    assert mp.plot.plasticity(recording)._repr_png_().startswith(b"\x89PNG")
    assert repr(recording).startswith("<1500 steps")

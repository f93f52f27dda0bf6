"""The default reservoir for whole sequences, and the tasks on it."""

import millpond as mp
import numpy as np
import pandas as pd
import pytest


def bursts(count, seed, noise=0.3, shares=None):
    """A burst of one of three speeds, anywhere in a sequence of any length."""
    random = np.random.default_rng(seed)
    labels, sequences = random.choice(3, count, p=shares), []
    for label in labels:
        steps = np.arange(random.integers(80, 140))
        envelope = np.exp(-(((steps - random.uniform(20, 60)) / 10) ** 2))
        sequences.append(
            envelope * np.sin((0.3 + 0.3 * label) * steps) + random.normal(0, noise, len(steps))
        )
    return sequences, labels


def test_each_scale_follows_its_equation():
    bank, rows = mp.Multiscale(64, reach=40), np.random.default_rng(0).normal(size=(300, 3))
    signals = np.c_[rows, np.diff(rows, axis=0, prepend=rows[:1])]
    states = bank.run(rows).reshape(300, 8, 8)
    for k, scale in enumerate(mp._core.stored_network(bank._to_value(), 3)["scales"]):
        stride, reach = scale["stride"], scale["stride"] * scale["lag"]
        for t in range(reach + stride - 1, 300, stride):
            sums = signals[t + 1 - reach : t + 1, scale["taps"]].sum(axis=0)
            drive = sums @ scale["input"].reshape(-1, 8) + scale["bias"].ravel()
            drive += states[t - reach, k] @ scale["recurrent"].reshape(8, 8)
            np.testing.assert_allclose(states[t, k], drive / np.hypot(1, drive), atol=1e-5)
    assert stride > 1


def test_the_default_takes_unequal_lengths_and_gaps_in_any_order():
    (sequences, labels), (others, truth) = bursts(90, 0), bursts(200, 1)
    for sequence in sequences + others:
        sequence[::17] = np.nan
    model = mp.Classifier().fit(sequences, labels)
    assert model.score(others, truth) > 0.93
    padded = [np.r_[sequence, np.full(150 - len(sequence), np.nan)] for sequence in others]
    assert np.array_equal(model.predict_proba(np.array(padded)), model.predict_proba(others))
    with pytest.raises(ValueError, match="sequence 0 has no values"):
        model.predict([others[0] * np.nan])
    backwards = mp.Classifier().fit(sequences[::-1], labels[::-1])
    assert np.array_equal(backwards.predict_proba(others[:9]), model.predict_proba(others)[:9])


def test_probabilities_are_calibrated_for_a_rare_class_too(tmp_path):
    shares = [0.75, 0.2, 0.05]
    training, (others, truth) = bursts(400, 0, 0.8, shares), bursts(1500, 1, 0.8, shares)
    model = mp.Classifier(mp.Multiscale(128)).fit(*training)
    chances = model.predict_proba(others)
    assert chances.max(axis=1).mean() == pytest.approx(model.score(others, truth), abs=0.04)
    np.testing.assert_allclose(chances.mean(axis=0), np.bincount(training[1]) / 400, rtol=0.25)
    mp.Classifier(mp.Multiscale(128), class_weight={2: 15}).fit(*training).save(tmp_path / "model")
    weighted = mp.load(tmp_path / "model")
    assert weighted.class_weight == {2: 15}
    assert weighted.confusion(others, truth).loc[2, 2] > model.confusion(others, truth).loc[2, 2]


def test_the_confusion_matrix_counts_each_pair():
    (sequences, labels), (others, truth) = bursts(30, 0, 0.8), bursts(60, 1, 0.8)
    model, truth = mp.Classifier().fit(sequences, labels), np.r_[7, truth[1:]]
    counts = model.confusion(others, truth)
    expected = pd.crosstab(truth, model.predict(others)).reindex(columns=range(3), fill_value=0)
    assert np.array_equal(counts, expected)
    assert counts.index.tolist() == [0, 1, 2, 7]
    assert len(mp.plot.confusion(counts).axes[0].texts) == np.count_nonzero(counts)


def test_a_regressor_reads_numbers_from_whole_sequences(tmp_path):
    random = np.random.default_rng(0)
    targets = pd.DataFrame(random.uniform([0.2, 1], [1, 3], (150, 2)), columns=["speed", "size"])
    sequences = [
        size * np.sin(speed * np.arange(80) + random.uniform(0, 7))
        for speed, size in targets.values
    ]
    mp.SequenceRegressor().fit(sequences[:100], targets[:100]).save(tmp_path / "model")
    model = mp.load(tmp_path / "model")
    assert model.predict(sequences[100:]).shape == (50, 2)
    assert model.score(sequences[100:], targets[100:][["size", "speed"]]) > 0.97


def test_the_command_reads_a_regression_archive(command, tmp_path):
    speeds = np.linspace(0.2, 1, 40)
    lines = [",".join(map(str, np.sin(speed * np.arange(50)))) + f":{speed}" for speed in speeds]
    for name, part in (("train", lines[::2]), ("test", lines[1::2])):
        (tmp_path / f"{name}.ts").write_text("\n".join(["@targetLabel true", "@data", *part]))
    command(*["regress", "train.ts", "--save", "model", "-o", "fitted.csv"])
    command(*["regress", "test.ts", "--model", "model", "-o", "out.csv"])
    assert np.abs(pd.read_csv(tmp_path / "out.csv")["prediction"] - speeds[1::2]).mean() < 0.03

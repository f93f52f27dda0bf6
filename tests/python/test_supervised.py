import io
import pickle

import millpond as mp
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

U, Y = mp.systems.narma(900).T
SMALL = mp.ESN(30, spectral_radius=0.9)


def waves(count, seed=0):
    random = np.random.default_rng(seed)
    speeds = random.choice([0.3, 0.7, 1.3], count)
    sequences = [
        np.sin(speed * np.arange(random.integers(7, 30)) + random.random()) for speed in speeds
    ]
    return sequences, [f"speed {speed}" for speed in speeds]


def test_a_regressor_is_a_readout_on_the_states():
    targets = Y.copy()
    targets[::10] = np.nan
    model = mp.Regressor(SMALL, 1e-6, warmup=50, standardise=False).fit(U, targets)
    states = SMALL.run(U)
    kept = ~np.isnan(targets) & (np.arange(900) >= 50)
    expected = mp.fit_readout(states[kept], targets[kept], 1e-6).predict(states)
    np.testing.assert_allclose(model.predict(U)[50:], expected.ravel()[50:], atol=1e-9)


@pytest.mark.parametrize(
    "options",
    [{}, {"ridge": 0.1, "warmup": 20, "standardise": False, "noise": 0.01, "feedback": True}],
)
def test_partial_fit_equals_the_batch_fit_across_a_save(options):
    pieces = (
        mp.Regressor(SMALL, **options).partial_fit(U[:7], Y[:7]).partial_fit(U[7:400], Y[7:400])
    )
    pieces = pickle.loads(pickle.dumps(pieces)).partial_fit(U[400:], Y[400:])
    np.testing.assert_allclose(
        pieces.predict(U), mp.Regressor(SMALL, **options).fit(U, Y).predict(U), atol=1e-8
    )


def test_with_feedback_the_ridge_is_chosen_for_a_stable_loop():
    errors = [
        mp.measures.nrmse(
            mp.Regressor(SMALL, feedback=feedback).fit(U[:700], Y[:700]).predict(U)[700:], Y[700:]
        )
        for feedback in (True, False)
    ]
    assert errors[0] < 1.2 * errors[1]


def test_grid_search_over_a_pipeline_in_parallel_gives_the_serial_results():
    pipeline = Pipeline([("scale", StandardScaler()), ("rc", mp.Regressor(SMALL))])
    grid = {
        "rc__reservoir__spectral_radius": [0.1, 0.9],
        "rc__reservoir__activation": ["tanh", "gelu"],
    }
    serial, parallel = (
        GridSearchCV(pipeline, grid, cv=TimeSeriesSplit(2), n_jobs=jobs).fit(U[:, None], Y)
        for jobs in (1, 2)
    )
    assert np.array_equal(
        serial.cv_results_["mean_test_score"], parallel.cv_results_["mean_test_score"]
    )
    assert serial.best_estimator_["rc"].reservoir.spectral_radius == 0.9


def test_a_classifier_works_with_grid_search_and_clone():
    grid = {"reservoir": [mp.ESN(2), SMALL], "segments": [1, 3]}
    search = GridSearchCV(mp.Classifier(), grid, cv=3).fit(*waves(90))
    assert search.best_params_["reservoir"] is SMALL
    assert clone(search.best_estimator_).fit(*waves(90)).score(*waves(50, seed=1)) > 0.95


def test_the_order_of_sequences_changes_no_prediction():
    sequences, labels = waves(70)
    model = mp.Classifier(SMALL).fit(sequences, labels)
    chances = model.predict_proba(sequences)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert np.array_equal(model.predict_proba(sequences[::-1])[::-1], chances)
    backward = mp.Classifier(SMALL).fit(sequences[::-1], labels[::-1])
    np.testing.assert_allclose(backward.predict_proba(sequences), chances, atol=1e-6)


@pytest.mark.parametrize(
    "names", [(3, -1, 70), (0.5, 1.5, 2.5), ("a", 2, 0.5), ((1, 2), (1, 3), (2, 2))]
)
def test_labels_keep_their_type(names):
    sequences, speeds = waves(40)
    labels = [names[sorted(set(speeds)).index(speed)] for speed in speeds]
    model = mp.Classifier(SMALL).fit(sequences, labels)
    assert pickle.loads(pickle.dumps(model)).predict(sequences).tolist() == labels


def test_japanese_vowels(shared_data):
    train, test = (
        mp.read_sequences(shared_data / f"JapaneseVowels_{part}.ts") for part in ("TRAIN", "TEST")
    )
    scores = [
        mp.Classifier(mp.ESN(seed=seed)).fit(*train[:2]).score(*test[:2]) for seed in range(10)
    ]
    assert np.mean(scores) >= 0.98
    tuned = [mp.tune(train.sequences, labels=train.labels, seed=seed).model for seed in range(10)]
    assert np.mean([model.score(*test[:2]) for model in tuned]) >= 0.99


def test_tuned_narma():
    u, y = mp.systems.narma(8000, seed=1).T
    model = mp.tune(u[:6000], targets=y[:6000], units=400, trials=40).model
    assert mp.measures.nrmse(model.predict(u)[6000:], y[6000:]) ** 2 < 0.01


def test_recursive_least_squares_is_the_ridge_solution():
    model = mp.OnlineRegressor(SMALL, ridge=0.01)
    model.run(U, Y)
    states = np.column_stack([SMALL.run(U), np.ones(900)])
    expected = np.linalg.solve(states.T @ states + 0.01 * np.eye(31), states.T @ Y)
    np.testing.assert_allclose(
        [*model.readout.weights.ravel(), *model.readout.intercept], expected, atol=1e-7
    )


def test_forgetting_stays_stable_for_ten_million_steps_and_still_learns():
    model = mp.OnlineRegressor(mp.ESN(15), forgetting=0.99)
    x = np.sin(2 * np.pi * np.arange(1_000_000) / 50)
    for inputs in [x] * 5 + [np.zeros_like(x)] * 4:
        assert abs(model.run(inputs, inputs**2).ravel() - inputs**2)[1000:].max() < 0.01
    assert abs(model.run(x, -x).ravel() + x)[1000:].max() < 0.01


def test_least_mean_squares_follows_its_rule():
    outputs = mp.OnlineRegressor(SMALL, rule="lms", rate=0.3).run(U, Y)
    weights = np.zeros(31)
    for features, target, output in zip(
        np.column_stack([SMALL.run(U), np.ones(900)]), Y, outputs, strict=True
    ):
        assert output[0] == pytest.approx(weights @ features, abs=1e-12)
        weights += 0.3 * (target - output) * features / (features @ features)


def test_force_learning_tames_a_chaotic_reservoir():
    wave = np.sin(2 * np.pi * np.arange(4300) / 60)
    chaotic = mp.ESN(
        200, spectral_radius=1.3, leak_rate=0.1, input_scaling=1, bias_scaling=0.2, degree=20
    )
    model = mp.OnlineRegressor(chaotic, inputs=0, feedback=True, ridge=1.0)
    model.run(4000, wave[:4000])
    assert mp.measures.nrmse(model.run(300), wave[4000:]) < 0.1


def test_the_classify_command(command, tmp_path):
    for name, seed in (("train", 0), ("test", 1)):
        sequences, labels = waves(40, seed)
        tables = [
            pd.DataFrame({"id": i, "x": x, "label": f"={labels[i]}"})
            for i, x in enumerate(sequences)
        ]
        pd.concat(tables).to_csv(tmp_path / name, index=False)
    first = command(
        "classify", "train", "--test", "test", "--save", "model", "--tune", "--set", "trials=8"
    )
    assert "Accuracy on test: 100.0%" in first.stderr
    assert pd.read_csv(io.StringIO(first.stdout))["label"].tolist() == [f"'={x}" for x in labels]
    assert command("classify", "test", "--model", "model").stdout == first.stdout


def test_the_regress_command(command, tmp_path):
    command("generate", "narma", "--steps", 900, "-o", "in.csv")
    first = command("regress", "in.csv", "--target", "y", "--save", "model", "--set", "units=40")
    expected = mp.Regressor(mp.ESN(40)).fit(U, Y).predict(U)
    np.testing.assert_allclose(pd.read_csv(io.StringIO(first.stdout))["y"], expected, atol=1e-12)
    assert command("regress", "in.csv", "--model", "model").stdout == first.stdout


@pytest.mark.parametrize(
    ("experiment", "measure"), [("regress", "nrmse"), ("classify", "accuracy")]
)
def test_both_tasks_can_be_swept(tmp_path, experiment, measure):
    sequences, labels = waves(60)
    tables = [
        np.column_stack([[i] * len(x), [sorted(set(labels)).index(labels[i])] * len(x), x])
        for i, x in enumerate(sequences)
    ]
    series = np.vstack(tables) if experiment == "classify" else np.column_stack([U, Y])
    study = {
        "experiment": experiment,
        "trials": 3,
        "series": series,
        "grid": {"units": [1, 40]},
        "settings": {"spectral_radius": 0.8},
    }
    tiny, ample = mp.sweep(study, tmp_path).summary[measure]
    assert (ample > tiny) == (measure == "accuracy")

"""The classifier on UCR and UEA sets in MILLPOND_DATA, and its time beside aeon's MiniRocket.

python benchmarks/sequences.py accuracy speed large
"""

import os
import sys
import time
from pathlib import Path
from typing import Any

import millpond as mp
import numpy as np
import pandas as pd

FOLDER = Path(os.environ["MILLPOND_DATA"]) / "classification"
SETS = pd.read_csv(FOLDER / "index.csv", index_col=0)


def load(name: str) -> list[np.ndarray]:
    data = np.load(FOLDER / f"{name}.npz")
    return [data[part] for part in ("train", "train_labels", "test", "test_labels")]


def accuracy() -> None:
    for name in SETS.index:
        train, labels, test, truth = load(name)
        figures = []
        for seed in range(3):
            model = mp.Classifier(mp.Multiscale(seed=seed)).fit(list(train), labels)
            chances = model.predict_proba(list(test))
            right = model.classes_[chances.argmax(axis=1)] == truth
            figures.append((right.mean(), chances.max(axis=1).mean()))
        SETS.loc[name, ["millpond", "its confidence"]] = np.mean(figures, axis=0)
    print(SETS.groupby(SETS["channels"] > 1).mean().iloc[:, 4:].round(4).to_string())


def race(name: str, train: Any, labels: Any, test: Any, truth: Any) -> float:
    from aeon.classification.convolution_based import MiniRocketClassifier

    seconds, scores = [], []
    for model, lay_out in (
        (mp.Classifier(), list),
        (MiniRocketClassifier(n_jobs=-1), lambda x: np.ascontiguousarray(x.transpose(0, 2, 1))),
    ):
        one, other = lay_out(train), lay_out(test)
        time.sleep(0.2)  # for the other's idle threads to stop spinning
        start = time.perf_counter()
        scores.append(np.mean(model.fit(one, labels).predict(other) == truth))
        seconds.append(time.perf_counter() - start)
    print(
        f"{name}, {train.shape}: {seconds[0]:.3f} s against {seconds[1]:.3f}, "
        f"{seconds[1] / seconds[0]:.1f} times; accuracy {scores[0]:.3f} against {scores[1]:.3f}",
        flush=True,
    )
    return seconds[1] / seconds[0]


def speed() -> None:
    for name in ("GunPoint", "ERing"):
        race("To compile", *load(name))
    ratios = pd.Series([race(name, *load(name)) for name in SETS.index])
    print(ratios.describe().round(2).to_string())


def simulated(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    random, steps = np.random.default_rng(seed), np.arange(100)
    labels = random.integers(4, size=count)
    burst = np.exp(-(((steps - random.uniform(20, 80, (count, 1))) / 10) ** 2))
    waves = burst * np.sin(
        (0.4 + 0.15 * labels[:, None]) * steps + random.uniform(0, 7, (count, 1))
    )
    return (waves + random.normal(0, 0.4, waves.shape))[..., None], labels


def large() -> None:
    for count in (100, 2000, 5000):
        race("Simulated", *simulated(count, 0), *simulated(count, 1))
    for count in (20_000, 100_000):
        train, start = simulated(count, 0), time.perf_counter()
        model = mp.Classifier().fit(*train)
        seconds = time.perf_counter() - start
        print(
            f"{count}: fitted in {seconds:.0f} s; accuracy {model.score(*simulated(5000, 1)):.3f}"
        )


if __name__ == "__main__":
    for part in sys.argv[1:]:
        {"accuracy": accuracy, "speed": speed, "large": large}[part]()

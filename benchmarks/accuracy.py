"""Accuracy on real series and the field's standard tasks. Arguments choose among the parts."""

import os
import runpy
import sys
from pathlib import Path

import millpond as mp
import numpy as np

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("MILLPOND_DATA", "data"))
# The file, how to read it, the horizon, and the error of the best classical method.
REAL_SERIES = [
    ("sunspots_yearly.csv", {}, 11, 36.74),
    ("elnino_wide.csv", {"wide": True}, 12, 1.012),
    ("co2_weekly.csv", {}, 52, 1.128),
    ("santafe_laser.npy", {}, 50, 31.52),
    ("airline-passengers.csv", {}, 12, 21.08),
]


def real() -> None:
    print("| Series | Horizon | Millpond | Best classical | Ratio | In the 90% interval |")
    for name, options, h, classical in REAL_SERIES:
        series = mp.read_table(DATA / name, **options).to_numpy()[:3000]
        model = mp.tune(series[: -4 * h], horizon=h, fill_gaps=True).model
        errors, inside = [], []
        for origin in range(len(series) - 4 * h, len(series), h):
            forecast, truth = model.forecast(h, series[:origin]), series[origin : origin + h]
            lower, upper = model.interval(forecast)
            errors.append(abs(forecast - truth))
            inside.append((lower <= truth) & (truth <= upper))
        error = np.mean(errors)
        print(
            f"| {name} | {h} | {error:.4g} | {classical} | {error / classical:.2f} "
            f"| {np.mean(inside):.0%} |"
        )


def vowels() -> None:
    train, test = (
        mp.read_sequences(DATA / f"JapaneseVowels_{part}.ts")[:2] for part in ("TRAIN", "TEST")
    )
    plain = [mp.Classifier(mp.Multiscale(seed=seed)).fit(*train).score(*test) for seed in range(10)]
    tuned = [mp.tune(train[0], labels=train[1], seed=seed).model.score(*test) for seed in range(10)]
    for name, scores in (("default", plain), ("tuned", tuned)):
        print(f"Japanese vowels, {name}: {np.mean(scores):.2%}, at worst {min(scores):.2%}")


def narma() -> None:
    u, y = mp.systems.narma(8000, seed=11).T
    model = mp.tune(u[:6000], targets=y[:6000], units=400).model
    print(f"NARMA-10: NMSE {mp.measures.nrmse(model.predict(u)[6000:], y[6000:]) ** 2:.2g}")


def mackey_glass() -> None:
    x = mp.systems.mackey_glass(12_000, seed=11)
    model = mp.tune(x[:3000], units=1000, trials=64).model
    errors = [
        model.forecast(84, x[:origin])[-1] - x[origin + 83] for origin in range(3000, 11_400, 168)
    ]
    print(f"Mackey–Glass: NRMSE at step 84 {np.sqrt(np.mean(np.square(errors))) / x.std():.2g}")


def lyapunov() -> None:
    model = mp.tune(mp.systems.lorenz(5000, seed=11)).model
    print("Lorenz exponents:", mp.diagnostics.lyapunov_spectrum(model, dt=0.02).round(3))


def fields() -> None:
    esn = mp.ESN(2000, "sin", spectral_radius=0, input_scaling=0.05, bias_scaling=3)
    local = mp.Local(esn.replace(units=1000, input_scaling=0.15), groups=16, overlap=10)
    for length, points, exponent, reservoir, options in (
        (22, 64, 0.048, esn, {"ridge": 1e-9, "noise": 1e-5}),
        (100, 128, 0.092, local, {"ridge": 1e-4, "noise": 1e-3}),
    ):
        x = mp.systems.kuramoto_sivashinsky(30_000, seed=11, length=length, points=points)
        model = mp.Forecaster(reservoir, include_inputs=True, include_squares=True, **options).fit(
            x[:20_000]
        )
        times = [
            mp.measures.valid_time(
                model.forecast(900, x[:origin][-300:]),
                x[origin:][:900],
                0.25,
                exponent,
                scale=x[:20_000].std(axis=0),
            )
            for origin in range(20_000, 28_000, 400)
        ]
        print(f"Kuramoto–Sivashinsky, L = {length}: a median of {np.median(times):.1f}")
        if reservoir is local:
            print(
                "  after 20,000 free steps:",
                mp.diagnostics.attractor_distance(model.forecast(20_000), x),
            )


def optuna() -> None:
    """The valid steps in validation of the best of 96 trials, on one objective."""
    search = runpy.run_path(str(ROOT / "examples" / "optuna_search.py"))["search"]
    print("| Series | tune | TPE |")
    for name in ("lorenz", "rossler", "mackey_glass", "henon"):
        scores = []
        for seed in range(3):
            series = getattr(mp.systems, name)(3000, seed=seed)
            ours = mp.tune(series, units=100, trials=96, seed=seed).trials["score"].max()
            scores.append((ours, search(mp.Objective(series, 100, seed=seed), 96, seed).best_value))
        print("| {} | {:.0f} | {:.0f} |".format(name, *np.exp(np.mean(scores, axis=0))))


PARTS = {
    part.__name__: part for part in (real, vowels, narma, mackey_glass, lyapunov, fields, optuna)
}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()

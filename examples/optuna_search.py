"""Searches Millpond's own objective with Optuna, in place of `mp.tune`."""

import millpond as mp
import numpy as np
import optuna


def search(objective: mp.Objective, trials: int, seed: int = 0) -> optuna.Study:
    def score(trial: optuna.Trial) -> float:
        point: dict[str, object] = {}
        for dimension in objective.dimensions:
            if dimension.activations and point["activation"] not in dimension.activations:
                continue
            point[dimension.name] = (
                trial.suggest_categorical(dimension.name, dimension.choices)
                if dimension.choices
                else trial.suggest_float(dimension.name, 0, 1)
            )
        return objective(objective.settings_at(point))

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(score, trials)
    return study


if __name__ == "__main__":
    series = mp.systems.lorenz(3000)
    objective = mp.Objective(series[:2000], units=80)
    study = search(objective, trials=30)
    model = objective.model(objective.settings_at(study.best_params))
    print(model, f"held for about {np.exp(study.best_value):.0f} steps in validation")

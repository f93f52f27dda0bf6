"""How well a SORN counts after losing some of its units, with and without time to recover."""

import millpond as mp

study = {
    "experiment": "words",
    "trials": 4,
    "settings": {"n": 8},
    "grid": {"lesion": [0, 0.2, 0.4, 0.6], "recovery_steps": [0, 20_000]},
}
result = mp.sweep(study, "lesions")  # which draws the curves in lesions/plot.png
print(result.summary.pivot(index="lesion", columns="recovery_steps", values="score"))

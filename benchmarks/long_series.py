"""Long horizons on ETTh2, and Victoria's electricity load with its drivers.

The files are read from the folder that MILLPOND_DATA names. Arguments choose among the parts.
"""

import os
import sys
import time
from pathlib import Path

import millpond as mp
import numpy as np

DATA = Path(os.environ.get("MILLPOND_DATA", "data"))


def transformers() -> None:
    rows = mp.read_table(DATA / "ETTh2.csv").to_numpy()[:14_400]
    rows = (rows - rows[:8640].mean(axis=0)) / rows[:8640].std(axis=0)
    print("| Horizon | Mean squared error | Best published | Seconds to tune |")
    for horizon, published in ((96, 0.270), (192, 0.332), (336, 0.360), (720, 0.393)):
        start = time.perf_counter()
        live = mp.tune(rows[:11_520], horizon=horizon).model.stream()
        seconds, errors = time.perf_counter() - start, []
        for origin in range(11_520, len(rows) - horizon + 1, 23):
            errors.append(np.mean((live.forecast(horizon) - rows[origin:][:horizon]) ** 2))
            live.run(rows[origin:][:23])
        print(
            f"| {horizon} | {np.mean(errors):.3f} | {published:.3f} | {seconds:.0f} |", flush=True
        )


def load() -> None:
    table = mp.read_table(
        DATA / "vic_electricity.csv", columns=["Demand", "Temperature", "Holiday"]
    )
    table = table.resample("h").mean().tz_convert("Australia/Melbourne")["2013":]
    for horizon in (24, 168):
        start = time.perf_counter()
        model = mp.tune(table[:8760], horizon=horizon, drivers=["Temperature", "Holiday"]).model
        seconds, errors = time.perf_counter() - start, []
        for origin in range(8760, 8760 + 30 * 288, 288):
            forecast = model.forecast(horizon, table[:origin], drivers=table)
            errors.append(abs(forecast["Demand"] - table["Demand"]).mean())
        print(f"Victoria, {horizon} hours ahead: {np.mean(errors):.0f}, tuned in {seconds:.0f} s")


PARTS = {part.__name__: part for part in (transformers, load)}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()

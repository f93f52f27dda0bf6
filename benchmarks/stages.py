"""Each stage of a trial on one core, as a share of the rate of a large matrix product."""

import millpond as mp
import numpy as np
from against_peers import AHEAD, RIDGE, WARMUP, lorenz, our_esn
from timing import best_times, cores, duration, machine


def peak_rate(size: int = 2000) -> float:
    square = np.random.default_rng(0).random((size, size))
    return 2 * size**3 / best_times({"dgemm": lambda _: square @ square})["dgemm"]


def row(units: int, steps: int, peak: float) -> str:
    series = lorenz(steps + 1)
    esn = our_esn(units, 0)
    states = esn.run(series[:-1])[WARMUP:]
    model = mp.Forecaster(esn, RIDGE, warmup=WARMUP).fit(series)
    times = best_times(
        {
            "build": lambda seed: our_esn(units, seed + 1).stream(3),
            "drive": lambda _: esn.run(series),
            "solve": lambda _: mp.fit_readout(states, series[1 + WARMUP :], RIDGE),
            "forecast": lambda _: model.forecast(AHEAD),
        }
    )
    # For each unit: 6 connections and 3 inputs, tanh as 25 operations, and then 3 outputs.
    step = units * (2 * 9 + 25)
    operations = {
        "drive": steps * step,
        "solve": steps * units**2 + units**3 / 3,
        "forecast": AHEAD * (step + 2 * 3 * units),
    }
    shares = [
        f"{duration(times[stage])}, {count / times[stage] / peak:.0%}"
        for stage, count in operations.items()
    ]
    return " | ".join(["", f"{units:,}", duration(times["build"]), *shares, ""]).strip()


if __name__ == "__main__":
    print(machine())
    with cores(1):
        peak = peak_rate()
        print(f"Peak: {peak / 1e9:.0f} GFLOP/s\n")
        print("| N | Build | Drive | Solve | Forecast |\n|--:|--:|--:|--:|--:|")
        for size in ((100, 5000), (300, 5000), (1000, 5000), (3000, 20000)):
            print(row(*size, peak), flush=True)

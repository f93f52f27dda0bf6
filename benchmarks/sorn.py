"""Plastic steps of a SORN against the same equations in dense NumPy, on one core."""

import millpond as mp
import numpy as np
from timing import best_times, cores, machine


def dense_steps(network: mp.SORN, symbols: np.ndarray) -> None:
    sparse, inhibition, excitation, thresholds, inhibitory_thresholds = network.weights()
    weights = sparse.toarray()
    exists, pool = weights > 0, network.excitatory // 20
    x, y = np.zeros(len(weights)), np.zeros(len(excitation))
    for symbol in symbols:
        drive = weights @ x - inhibition @ y - thresholds
        drive[symbol * pool : (symbol + 1) * pool] += 1
        before, x = x, (drive >= 0).astype(float)
        y = (excitation @ x >= inhibitory_thresholds).astype(float)
        weights += 0.001 * exists * (np.outer(x, before) - np.outer(before, x))
        weights.clip(0, 1, out=weights)
        weights /= weights.sum(axis=1, keepdims=True)
        thresholds += 0.001 * (x - 0.1)


def main() -> None:
    print(machine("numpy"), end="\n\n")
    print("| Units | Millpond, steps/s | Dense NumPy | Ratio | Target |\n|--:|--:|--:|--:|--:|")
    symbols = mp.sorn.counting(8).sequence(50_000).symbols
    for units, dense_count, target in ((200, 1000, 120), (1000, 100, 500)):
        network = mp.SORN(units)
        with cores(1):
            times = best_times(
                {
                    "ours": lambda _, net=network: net.adapt(symbols),
                    "dense": lambda _, net=network, count=dense_count: dense_steps(
                        net, symbols[:count]
                    ),
                },
                4,
            )
        ours, dense = len(symbols) / times["ours"], dense_count / times["dense"]
        print(f"| {units:,} | {ours:,.0f} | {dense:,.0f} | {ours / dense:.0f}× | {target}× |")


if __name__ == "__main__":
    main()

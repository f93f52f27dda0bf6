"""Learns the logistic map at five growth rates, and draws what it does at all the others."""

import millpond as mp
import numpy as np
from matplotlib.figure import Figure


def logistic(rate: float, steps: int, start: float = 0.3) -> np.ndarray:
    """The rate is a column of its own, which the model takes as a driver."""
    values = [start]
    while len(values) < steps:
        values.append(rate * values[-1] * (1 - values[-1]))
    return np.column_stack([values, np.full(steps, rate)])


runs = [logistic(rate, 400) for rate in (3.6, 3.7, 3.8, 3.9, 3.97)]
model = mp.tune(runs, units=100, trials=32, drivers=[1]).model

figure = Figure((9, 4), layout="constrained")
true_panel, learned_panel = figure.subplots(1, 2, sharey=True)
true_panel.set(title="The map", xlabel="rate", ylabel="x")
learned_panel.set(title="Learned at 3.6 to 3.97", xlabel="rate")
for rate in np.linspace(3.2, 3.99, 240):
    run = model.forecast(400, history=runs[0], drivers=np.full(400, rate))
    for panel, values in ((true_panel, logistic(rate, 400)), (learned_panel, run)):
        panel.plot(np.full(100, rate), values[-100:, 0], ",k")
figure.savefig("bifurcation.png")

cycle = model.forecast(400, history=runs[0], drivers=np.full(400, 3.5))[-100:, 0]
print("At 3.5 it has a cycle of", len(np.unique(cycle.round(2))))

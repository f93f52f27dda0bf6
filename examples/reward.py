"""A SORN learns to name the next letter from nothing but a reward for being right."""

import millpond as mp
import numpy as np

symbols = mp.sorn.counting(4).sequence(40_001).symbols
now, following = symbols[:-1], symbols[1:]


def reward(step: mp.sorn.Step) -> float:
    return float(step.output == following[step.index])


recording = mp.SORN(outputs=6).record(now, plastic=True, raster=False, every=1000, reward=reward)
right = np.reshape(recording.outputs == following, (8, -1)).mean(axis=1)
print("Right, in each eighth of the run:", right.round(2), "The best possible is 0.92.")
mp.plot.plasticity(recording).savefig("reward.png")

"""Tells short stretches of the Lorenz system from those of the Rössler system."""

import millpond as mp
import numpy as np

sequences, labels = [], []
for seed in range(100):
    for system in (mp.systems.lorenz, mp.systems.rossler):
        x = system(30 + seed % 20, seed=seed)[:, 0]
        sequences.append((x - x.mean()) / np.ptp(x))
        labels.append(system.__name__)

model = mp.Classifier(mp.ESN(100)).fit(sequences[:140], labels[:140])
print("accuracy", model.score(sequences[140:], labels[140:]))
print(model.classes_, model.predict_proba(sequences[-1:]).round(3))

"""FORCE learning: a chaotic reservoir that reads its own output learns to make a wave."""

import millpond as mp
import numpy as np

wave = np.sin(np.arange(4500) * 2 * np.pi / 60)
esn = mp.ESN(200, spectral_radius=1.3, leak_rate=0.1, input_scaling=1, bias_scaling=0.2, degree=20)
model = mp.OnlineRegressor(esn, inputs=0, outputs=1, ridge=1.0, feedback=True)
model.run(4000, wave[:4000])
print("NRMSE with learning off:", mp.measures.nrmse(model.run(500), wave[4000:]))

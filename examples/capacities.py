"""How the spectral radius trades a reservoir's memory against its stability."""

import millpond as mp
import numpy as np

inputs = np.random.default_rng(0).uniform(-1, 1, 4000)
for radius in (0.5, 1.0, 2.0):
    esn = mp.ESN(60, spectral_radius=radius, bias_scaling=0.1)
    states = esn.run(inputs)
    memory = mp.diagnostics.memory_capacity(states, inputs, delays=60).sum()
    exponent = mp.diagnostics.conditional_lyapunov_spectrum(esn, inputs)[0]
    rank = mp.diagnostics.effective_rank(states)
    print(f"radius {radius}: memory {memory:.1f}, exponent {exponent:+.3f}, rank {rank:.1f}")

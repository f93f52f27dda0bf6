"""A SORN learns to count letters where a static reservoir of its size cannot."""

import millpond as mp

task, network = mp.sorn.counting(12), mp.SORN(excitatory=200, symbols=6, input_units=10)
print("SORN  ", task.score(network).score)
print("static", task.score(network.static()).score)

symbols = task.sequence(50_000).symbols
mp.plot.learning(network, symbols).savefig("learning.png")
trained = network.adapt(symbols)
mp.plot.weights(trained).savefig("weights.png")
mp.plot.raster(trained.record(symbols[:300])).savefig("raster.png")

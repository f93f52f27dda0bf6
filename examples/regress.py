"""Learns NARMA-10, choosing the spectral radius with scikit-learn."""

import millpond as mp
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit

u, y = mp.systems.narma(4000).T
model = mp.Regressor(mp.ESN(200, input_scaling=0.05, bias_scaling=0.3))
search = GridSearchCV(model, {"reservoir__spectral_radius": [0.5, 0.9]}, cv=TimeSeriesSplit(2))
search.fit(u[:3000], y[:3000])
print(search.best_params_, "NRMSE", mp.measures.nrmse(search.predict(u)[3000:], y[3000:]))

"""Forecasts two years of a monthly series, with intervals and a picture."""

import millpond as mp
import numpy as np
import pandas as pd

months = np.arange(120)
noise = np.random.default_rng(0).normal(0, 0.03, 120)
values = np.exp(4 + months / 100 + 0.2 * np.sin(months * np.pi / 6) + noise)
sales = pd.Series(values, pd.date_range("2015-01", periods=120, freq="MS"), name="sales")

best = mp.tune(sales, horizon=24)
print(best)
forecast = best.model.forecast(24)
mp.plot.forecast(sales, forecast, interval=best.model.interval(forecast)).savefig("sales.png")

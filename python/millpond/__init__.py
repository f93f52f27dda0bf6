"""Reservoir computing: forecast, classify and study time series.

>>> import millpond as mp
>>> series = mp.systems.lorenz(5000)
>>> mp.Forecaster(mp.ESN()).fit(series).forecast(100).shape
(100, 3)
"""

import lazy_loader

# The exports are listed in __init__.pyi and imported on first use, so the command starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

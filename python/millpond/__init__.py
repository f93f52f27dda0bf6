"""Reservoir computing: forecast, classify and study time series.

>>> import millpond as mp
>>> series = mp.systems.lorenz(5000)
>>> mp.Forecaster(mp.ESN()).fit(series).forecast(100).shape
(100, 3)
"""

import sys

import lazy_loader

# The exports are listed in __init__.pyi and imported on first use, so the command starts quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# A pickle names the module that defined its class, and those of format 1 name these.
_PICKLED = "activation classifier forecaster online_regressor readout regressor reservoir sweep"
for _name in [*_PICKLED.split(), "sequence_model"]:
    sys.modules[f"{__name__}._{_name}"] = sys.modules[__name__]

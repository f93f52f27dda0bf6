import os
import sys
from collections.abc import Sequence
from typing import Any, TypeVar

from .. import _core
from .._base.kinds import CUSTOM, register
from .._reservoirs.custom import CustomReservoir

Model = TypeVar("Model")

# By name, since some take a while to import.
_CLASSES = {
    "classifier": "Classifier",
    "features": "ReservoirTransformer",
    "forecast stream": "ForecastStream",
    "regression stream": "RegressionStream",
    "forecaster": "Forecaster",
    "online regressor": "OnlineRegressor",
    "panel forecaster": "Forecaster",
    "readout": "Readout",
    "regressor": "Regressor",
    "sequence model": "SequenceModel",
    "sorn": "SORN",
    "stream": "Stream",
}


def load(path: str | os.PathLike[str], *, kinds: Sequence[type[CustomReservoir]] = ()) -> Any:
    """Read whatever was saved from Python, C++ or the command. The file holds no code.

    Args:
        kinds: The classes of any reservoirs of your own that it holds.

    Raises:
        ValueError: The file is damaged, is not a model, or is from a later release.
    """
    file = _core.ModelFile.read(path)
    _core.find_name("kind of model", file.kind, list(_CLASSES))
    register(kinds)
    for name in _core.kinds_in(file):
        if name.startswith(CUSTOM) and name not in [kind._kind for kind in kinds]:
            name = name.removeprefix(CUSTOM)
            raise ValueError(
                f"{path} holds a reservoir of the class {name}, whose code it does not have; in "
                f"Python, give that class to load, as in kinds=[{name}]"
            )
    try:
        return getattr(sys.modules["millpond"], _CLASSES[file.kind])._from_file(file)
    except (TypeError, LookupError, AttributeError) as error:
        if kinds:  # it may come from their code
            raise
        raise ValueError(f"{path} is damaged: its notes cannot be read ({error})") from None


def load_kind(path: str | os.PathLike[str], kind: type[Model]) -> Model:
    model = load(path)
    if not isinstance(model, kind):
        raise ValueError(f"{path} holds a {type(model).__name__}, not a {kind.__name__}")
    return model

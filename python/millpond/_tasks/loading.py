import os
import sys
from typing import Any, TypeVar

from .. import _core

Model = TypeVar("Model")

# By name, since some take a while to import.
_CLASSES = {
    "classifier": "Classifier",
    "forecaster": "Forecaster",
    "online regressor": "OnlineRegressor",
    "readout": "Readout",
    "regressor": "Regressor",
    "sequence model": "SequenceModel",
    "sorn": "SORN",
    "stream": "Stream",
}


def load(path: str | os.PathLike[str]) -> Any:
    """Read whatever was saved from Python, C++ or the command. The file holds no code.

    Raises:
        ValueError: The file is damaged, is not a model, or is from a later release.
    """
    file = _core.ModelFile.read(path)
    _core.find_name("kind of model", file.kind, list(_CLASSES))
    try:
        return getattr(sys.modules["millpond"], _CLASSES[file.kind])._from_file(file)
    except (TypeError, LookupError, AttributeError) as error:
        raise ValueError(f"{path} is damaged: its notes cannot be read ({error})") from None


def load_kind(path: str | os.PathLike[str], kind: type[Model]) -> Model:
    model = load(path)
    if not isinstance(model, kind):
        raise ValueError(f"{path} holds a {type(model).__name__}, not a {kind.__name__}")
    return model

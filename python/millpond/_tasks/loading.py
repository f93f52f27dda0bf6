import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from .. import _core
from .._base.kinds import CUSTOM, register
from .._reservoirs.custom import CustomReservoir

if TYPE_CHECKING:
    from .physics import Physics

Model = TypeVar("Model")

# By name, since some take a while to import.
_CLASSES = {
    "classifier": "Classifier",
    "detector": "Detector",
    "detection stream": "DetectionStream",
    "features": "ReservoirTransformer",
    "forecast stream": "ForecastStream",
    "regression stream": "RegressionStream",
    "forecaster": "Forecaster",
    "online regressor": "OnlineRegressor",
    "panel forecaster": "Forecaster",
    "readout": "Readout",
    "regressor": "Regressor",
    "sequence model": "SequenceModel",
    "sequence regressor": "SequenceRegressor",
    "sorn": "SORN",
    "stream": "Stream",
}


def load(
    path: str | os.PathLike[str],
    *,
    kinds: Sequence[type[CustomReservoir]] = (),
    physics: "Physics | None" = None,
) -> Any:
    """Read whatever was saved from Python, C++ or the command. The file holds no code.

    Args:
        kinds: The classes of any reservoirs of your own that it holds.
        physics: The function that a forecaster was fitted with.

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
        model = getattr(sys.modules["millpond"], _CLASSES[file.kind])._from_file(file)
        has_physics = (file.notes or {}).get("has_physics")
    except (TypeError, LookupError, AttributeError) as error:
        if kinds:  # it may come from their code
            raise
        raise ValueError(f"{path} is damaged: its notes cannot be read ({error})") from None
    if has_physics and physics is None:
        raise ValueError(
            f"{path} was fitted with physics, whose code it does not have; in Python, give that "
            "function to load, as physics="
        )
    if physics is not None and not hasattr(model, "_give_physics"):
        raise ValueError(f"{path} holds a {type(model).__name__}, which takes no physics")
    return model if physics is None else model._give_physics(physics)


def load_kind(path: str | os.PathLike[str], kind: type[Model]) -> Model:
    model = load(path)
    if not isinstance(model, kind):
        raise ValueError(f"{path} holds a {type(model).__name__}, not a {kind.__name__}")
    return model

"""Saving, for everything that the model file can hold."""

import os
from collections.abc import Iterable
from typing import Any, ClassVar, Self

from .. import _core
from . import kinds


class Storable:
    """Saves to the one model file, and pickles as the same bytes."""

    _core_class: ClassVar[Any]
    _core: Any

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `millpond.load`, the command or C++.

        The file is replaced in one step: if the save fails, the old one is intact.
        """
        self._to_file().write(path)

    def _to_file(self) -> Any:
        return self._core.to_file({})

    @classmethod
    def _wrap(cls, core: Any) -> Self:
        wrapper = object.__new__(cls)
        wrapper._core = core
        return wrapper

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        return cls._wrap(cls._core_class.from_file(file))

    @classmethod
    def _from_bytes(cls, data: bytes, classes: Iterable[type] = ()) -> Self:
        kinds.register(classes)
        return cls._from_file(_core.ModelFile.from_bytes(data))

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self._core is None:  # only a description so far
            return super().__reduce_ex__(protocol)
        file = self._to_file()
        return self._from_bytes, (file.to_bytes(), kinds.named_in(_core.kinds_in(file)))

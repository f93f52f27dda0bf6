from typing import Any


class Diverged(ArithmeticError):  # noqa: N818
    """A forecast became non-finite, or went a million training deviations from the data.

    Attributes:
        step: The first bad row, counting from 0.
        partial: The rows before it.
    """

    def __init__(self, message: str, partial: Any) -> None:
        super().__init__(message)
        self.step: int = len(partial)
        self.partial = partial

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.partial)

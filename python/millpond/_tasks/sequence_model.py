from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.settings import plain
from .._base.storage import Storable
from .._reservoirs.sorn import SORN

Token = str | int


class SequenceComparison(NamedTuple):
    """Next-symbol accuracy on the last fifth of a sequence, after training on the rest."""

    sorn: float
    static_reservoir: float
    ngram: float
    ngram_order: int
    held_out: int


class SequenceModel(Storable):
    """Predicts the next symbol of a sequence from the spikes of a SORN.

    A sequence is a string, or a list of words or numbers.

    Args:
        words: Split a string into words, not characters.
        options: Those of `SORN`. The number of symbols comes from the sequence, and by default
            the network is sized to suit it.

    >>> model = SequenceModel(plastic_steps=5000).fit("one two three " * 100)
    >>> "".join(model.continue_prompt("one two three one t", 8))
    'wo three'
    """

    _core_class = _core.SequenceModel

    def __init__(self, *, words: bool = False, **options: Any) -> None:
        checked: dict[str, Any] = options | {"symbols": 0}
        SORN(**checked)
        self.words = words
        self._options = options
        self._core = None
        self.vocabulary: list[Token] = []

    def fit(self, sequence: Sequence[Token]) -> Self:
        """Let the network adapt to the sequence, freeze it, and fit a readout."""
        vocabulary, network, symbols = self._prepare(sequence)
        self._core, self.vocabulary = _core.SequenceModel.fit(network, symbols), vocabulary
        return self

    def compare(self, sequence: Sequence[Token]) -> SequenceComparison:
        """Held-out accuracy beside a static reservoir and an n-gram. The model is not changed."""
        return SequenceComparison(*_core.compare_on_sequence(*self._prepare(sequence)[1:]))

    def accuracy(self, sequence: Sequence[Token]) -> float:
        """The share of symbols that it predicts from those before them."""
        return float(self._fitted().accuracy(_numbered(self.split(sequence), self.vocabulary)))

    def continue_prompt(
        self, prompt: Sequence[Token], length: int, temperature: float = 0.0, seed: int = 0
    ) -> list[Token]:
        """The next `length` symbols: the likeliest, or at a temperature above 0, drawn."""
        symbols = self._fitted().continue_prompt(
            _numbered(self.split(prompt), self.vocabulary), length, temperature, seed
        )
        return [self.vocabulary[int(symbol)] for symbol in symbols]

    def split(self, sequence: Sequence[Token]) -> list[Token]:
        """The symbols of a sequence, as the model sees them."""
        return list(sequence.split() if self.words and isinstance(sequence, str) else sequence)

    def _fitted(self) -> Any:
        if self._core is None:
            raise ValueError("the sequence model has not been fitted; call fit first")
        return self._core

    def _prepare(self, sequence: Sequence[Token]) -> tuple[list[Token], Any, Array]:
        sequence = self.split(sequence)
        vocabulary = plain(list(dict.fromkeys(sequence)), "a symbol")
        count = max(len(vocabulary), 1)
        excitatory = self._options.get("excitatory", min(max(200, 16 * count), 1000))
        input_units = max(1, min(excitatory // 20, excitatory // (2 * count)))
        sizes = {"excitatory": excitatory, "symbols": count, "input_units": input_units}
        return vocabulary, plain(SORN(**sizes | self._options)), _numbered(sequence, vocabulary)

    def _to_file(self) -> Any:
        return self._fitted().to_file(
            plain({"vocabulary": self.vocabulary, "words": self.words, "options": self._options})
        )

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        model = super()._from_file(file)
        notes = file.notes or {}
        model.vocabulary = notes.get("vocabulary") or list(range(model._core.symbols()))
        model.words = notes.get("words", False)
        model._options = notes.get("options", {})
        return model


def _numbered(sequence: Sequence[Token], vocabulary: list[Token]) -> Array:
    numbers = {token: number for number, token in enumerate(vocabulary)}
    try:
        return np.array([[numbers[token] for token in sequence]], dtype=np.float64)
    except KeyError as error:
        raise ValueError(
            f"unknown symbol {error.args[0]!r}: the model was not trained on it"
        ) from None

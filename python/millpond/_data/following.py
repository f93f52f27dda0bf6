"""What streams share that keep to a calendar."""

from collections.abc import Hashable
from typing import Any, Self

from .._base.arrays import Array
from .door import as_step
from .form import Form
from .live import Live
from .series import Ending
from .table import Table


class Following(Live):
    """Rows that have times must come after the last; any steps between are gaps."""

    _ending: Ending
    _bare_steps = 0  # taken since that ending, whose times are only worked out when needed

    @classmethod
    def _at(cls, core: Any, ending: Ending, training: Form) -> Self:
        live = cls._wrap(core)
        live._ending = ending
        live._forms["row"] = training if training.columns else ending.form
        return live

    @property
    def time(self) -> Hashable | None:
        """Of the last row taken; None if its rows have no times."""
        with self._lock:
            ending = self._now()
        return ending.time_at(0)

    def _step(self, row: Any, optional: Any = ()) -> Any:
        with self._lock:
            given = as_step("row", row, self._forms["row"], optional)
            if isinstance(given, Table):
                if len(given.values) != 1:
                    raise ValueError(f"step takes one row, got {len(given.values)}; use run")
                return self._take(given)[0]
            result = self._core.step(given)
            self._bare_steps += 1
        return result

    def _now(self) -> Ending:
        self._ending, self._bare_steps = self._ending.later(self._bare_steps), 0
        return self._ending

    def _take(self, table: Table) -> Array:
        """A row of results for each of the table's."""
        rows, places, ending = self._now().followed_by("rows", table)
        clock = self._ending.clock(len(rows))
        core = self._core if clock.moves else self._core.copy()
        results: Array = clock.back(core.run(clock.onto(rows)))[places]
        self._ending = ending
        return results

    def _notes(self) -> dict[str, Any]:
        return super()._notes() | {"ending": self._now().to_notes()}

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        live = super()._from_file(file)
        live._ending = Ending.from_notes((file.notes or {}).get("ending", {}))
        live._forms.setdefault("row", Form())
        return live

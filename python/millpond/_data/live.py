"""What objects share that change with each row they are given."""

import threading
from typing import Any, Self

from .._base.arrays import Array
from .._base.settings import plain
from .._base.storage import Storable
from .door import as_step, as_table
from .form import Form
from .table import Table


class Live(Storable):
    """Any thread may step or save it. The first names that it sees fix the order of its columns."""

    def _start(self) -> None:
        self._lock = threading.RLock()  # so that a signal's handler may save it between two steps
        self._forms: dict[str, Form] = {}

    @classmethod
    def _wrap(cls, core: Any) -> Self:
        live = super()._wrap(core)
        live._start()
        return live

    def _row(self, role: str, row: Any) -> Array:
        step = as_step(role, row, self._forms.get(role))
        return self._remembered(role, step).values if isinstance(step, Table) else step

    def _table(self, role: str, rows: Any) -> Table:
        like = self._forms.get(role)
        return self._remembered(
            role, as_table(f"{role}s", rows, like, keep="numbers" if role == "input" else ())
        )

    def _remembered(self, role: str, table: Table) -> Table:
        if table.form.columns:
            self._forms.setdefault(role, table.form)
        return table

    def _notes(self) -> dict[str, Any]:
        return {"forms": {role: form.to_notes() for role, form in self._forms.items()}}

    def _to_file(self) -> Any:
        with self._lock:
            return self._core.to_file(plain(self._notes()))

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        live = super()._from_file(file)
        forms = (file.notes or {}).get("forms", {})
        live._forms = {role: Form.from_notes(notes) for role, notes in forms.items()}
        return live

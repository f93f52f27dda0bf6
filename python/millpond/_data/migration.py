"""Gives the notes of a model file in today's form, whichever format it has."""

from typing import Any

from .form import Form, TimeStyle
from .series import Ending


def notes_of(file: Any) -> dict[str, Any]:
    notes = dict(file.notes or {})
    return _from_format_1(file.kind, notes) if file.version == 1 and notes else notes


def _from_format_1(kind: str, notes: dict[str, Any]) -> dict[str, Any]:
    if kind == "forecaster":
        return {"roles": notes.get("roles")} | _ending(**notes["labels"]).to_notes()
    if kind not in ("regressor", "classifier"):
        return notes
    inputs = {"inputs": Form(columns=notes["inputs"]).to_notes()}
    if kind == "classifier":
        return notes | inputs
    names = [notes["name"]] if notes["is_flat"] else notes["targets"]
    return inputs | {"targets": Form(columns=names, is_flat=notes["is_flat"]).to_notes()}


def _ending(columns: list[Any] | None, axis: dict[str, Any], is_series: bool) -> Ending:
    if columns is None:
        return Ending()
    import pandas as pd

    from .calendar import rulers
    from .calendar.calendar import Calendar

    unit, step, last = axis["unit"], axis["step"], axis["last"]
    style = TimeStyle(axis["name"], period=step if unit == "period" else None)
    if unit == "number":
        form = Form("pandas", columns, is_series, style if style.name is not None else None)
        return Ending(form, Calendar(rulers.Numbers(), step, last))
    last, day = pd.Timestamp(last), 86_400 * 10**6
    if axis["zone"] is not None and not axis["zone"].startswith("UTC"):
        last = last.tz_convert(axis["zone"])
    ruler: rulers.Ruler
    if unit == "period":
        from .calendar.finding import find_calendar

        starts = pd.period_range(end=last, periods=24, freq=step).to_timestamp()
        return Ending(Form("pandas", columns, is_series, style), find_calendar(starts).calendar)
    if unit == "offset":
        offset = pd.tseries.frequencies.to_offset(step)
        is_plain = isinstance(offset, pd.offsets.Tick | pd.offsets.Day)
        unit, step = ("nanoseconds", offset.nanos) if is_plain else (unit, 1)
    if unit == "offset":
        ruler = rulers.Offset.of(offset)
    elif unit == "months":
        ruler = rulers.Months([axis["day"]])
    elif unit == "business days":
        ruler = rulers.Offset.of(pd.offsets.BusinessDay())
    elif step % 1000:
        ruler = rulers.Elapsed("ns")
    else:
        step //= 1000
        ruler = rulers.Elapsed() if step % day else rulers.Clock()
    return Ending(Form("pandas", columns, is_series, style), Calendar(ruler, step, last))

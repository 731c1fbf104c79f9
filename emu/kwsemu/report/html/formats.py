"""Numbers as the page shows them."""

from collections.abc import Callable, Sequence
from typing import Any

from kwsemu.report.wording import DASH, shown
from kwsemu.results.profile import Line

_MOST_RANGES = 40


def _scaled(*units: tuple[float, str]) -> Callable[[float | None], str]:
    def show(value: float | None) -> str:
        if value is None:
            return DASH
        size, unit = next((unit for unit in units if abs(value) >= unit[0]), units[-1])
        return f"{value / size:{',.0f' if abs(value / size) >= 999.5 else '.3g'}} {unit}"

    return show


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def _idle_ranges(lines: Sequence[Line]) -> str:
    """Those that never ran, joined over the lines between them that have no code."""
    ranges: list[list[int]] = []
    for before, line in zip([None, *lines], lines, strict=False):
        if not line.runs and before and not before.runs:
            ranges[-1][1] = line.number
        elif not line.runs:
            ranges.append([line.number, line.number])
    texts = [str(first) if first == last else f"{first}–{last}" for first, last in ranges]
    return ", ".join(texts[:_MOST_RANGES]) + (", …" if len(texts) > _MOST_RANGES else "")


FILTERS: dict[str, Callable[..., Any]] = {
    "number": shown,
    "percent": _percent,
    "idle_ranges": _idle_ranges,
    "duration": _scaled((1, "s"), (1e-3, "ms"), (1e-6, "µs")),
    "current": _scaled((1, "mA"), (1e-3, "µA")),
    "life": _scaled((24 * 365.25, "years"), (24, "days"), (1, "hours")),
    "bytes": _scaled((1 << 20, "MiB"), (1 << 10, "KiB"), (1, "B")),
}

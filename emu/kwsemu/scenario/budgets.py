"""Limits on what firmware may use, and the failures when it uses more."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, PositiveInt, Tag

from kwsemu.support.units import Bytes, Seconds, Share

if TYPE_CHECKING:
    from kwsemu.results.summary import Summary


def _check_unit(value: object) -> object:
    if not isinstance(value, Cycles | str) or (
        isinstance(value, str) and not re.search("[a-zµ]$", value.lower())
    ):
        raise ValueError("a stage's budget needs a unit, as in 40ms or 5000000 cycles")
    if isinstance(value, str) and value.lower().endswith("cycles"):
        return Cycles(cycles=value[: -len("cycles")].replace(",", "").strip())
    return value


class Cycles(BaseModel, frozen=True):
    cycles: PositiveInt


_StageBudget = Annotated[
    Annotated[Cycles, Tag("<cycles>")] | Annotated[Seconds, Tag("<time>")],
    Discriminator(lambda value: "<cycles>" if isinstance(value, Cycles) else "<time>"),
    BeforeValidator(_check_unit),
]


class Budgets(BaseModel):
    """Any other key names a stage, and limits its longest call."""

    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, _StageBudget] = Field(init=False)

    load: Share | None = None
    latency: Seconds | None = None
    flash: Bytes | None = None
    ram: Bytes | None = None
    stack: Bytes | None = None
    thread_stack: Bytes | None = None

    @property
    def stages(self) -> dict[str, Cycles | float]:
        return self.__pydantic_extra__


def budget_failures(budgets: Budgets, summary: "Summary") -> Iterator[str]:
    """What was not observed fails its budget."""
    detections = summary.detections or []
    latencies = [found.latency_s for found in detections if found.latency_s is not None]
    if budgets.latency is not None and len(latencies) < len(detections):
        yield "latency needs a clip that ends with each word; for a long recording, use eval with --truth"
    threads = [thread.peak_bytes for thread in summary.memory.thread_stacks]
    checks: list[tuple[str, float | None, float | None, str, float]] = [
        ("CPU load", summary.totals.load, budgets.load, "%", 100),
        ("latency", max(latencies, default=None), budgets.latency, " ms", 1000),
        ("flash", summary.memory.flash_bytes, budgets.flash, " bytes", 1),
        ("RAM", summary.memory.ram_bytes, budgets.ram, " bytes", 1),
        ("stack", summary.memory.stack_peak_bytes, budgets.stack, " bytes", 1),
        ("a thread's stack", max(threads, default=None), budgets.thread_stack, " bytes", 1),
    ]
    for name, limit in budgets.stages.items():
        longest = summary.stages[name].max_cycles
        if isinstance(limit, Cycles):
            checks.append((f"stage {name}", longest, limit.cycles, " cycles", 1))
        else:
            checks.append((f"stage {name}", longest and longest / summary.clock_hz, limit, " ms", 1000))
    for what, used, most, unit, scale in checks:
        if most is not None and (used is None or used > most):
            actual = "was not observed" if used is None else f"reached {round(used * scale, 3):,.12g}{unit}"
            yield f"{what} {actual}, and its budget is {most * scale:,.12g}{unit}"

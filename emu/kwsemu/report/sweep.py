"""A sweep as a table, a spreadsheet and a plot."""

import csv
from math import nan
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from rich.console import Console

from kwsemu.evaluation.sweep import Row, Sweep
from kwsemu.report.figure import GREY, STYLE, write_figure
from kwsemu.report.terminal import print_line, print_table
from kwsemu.report.wording import printable, shown, spreadsheet_text

_COSTS = (
    ("load", "CPU load (%)", 100),
    ("flash_bytes", "Flash (KiB)", 1 / 1024),
    ("ram_bytes", "RAM (KiB)", 1 / 1024),
)


def print_sweep(sweep: Sweep, console: Console) -> None:
    rows = [
        (
            *(_name(row, sweep), shown(row.accuracy, ".1%"), shown(row.load, ".1%")),
            *(shown(count, ",") for count in (row.inference_cycles, row.flash_bytes, row.ram_bytes)),
            row.status,
        )
        for row in sweep.rows
    ]
    print_table(console, ("Settings", "Accuracy", "Load", "Inference", "Flash", "RAM", ""), rows)
    console.print()
    for row in sweep.rows:
        if row.detail:
            print_line(console, f"{_name(row, sweep)}: {row.detail}", "yellow")


def save_sweep(sweep: Sweep, folder: Path) -> None:
    (folder / "sweep.json").write_text(sweep.model_dump_json(indent=2) + "\n", encoding="utf-8")
    rows = [row.settings | row.model_dump(exclude={"settings"}) for row in sweep.rows]
    with (folder / "sweep.csv").open("w", encoding="utf-8-sig", newline="") as file:
        cells = [list(rows[0]), *(row.values() for row in rows)]
        csv.writer(file).writerows(
            [spreadsheet_text(c) if isinstance(c, str) else c for c in row] for row in cells
        )
    _save_plot(sweep, folder / "sweep.png")


def _name(row: Row, sweep: Sweep) -> str:
    """By what sets it apart."""
    varied = [
        key for key in row.settings if len({other.settings[key] for other in sweep.rows}) > 1
    ] or row.settings
    return " ".join(
        Path(row.settings[key]).stem
        if key in ("config", "firmware", "model", "platform")
        else f"{key.removeprefix('build.')}={row.settings[key]}"
        for key in varied
    )


@matplotlib.rc_context(STYLE)
def _save_plot(sweep: Sweep, path: Path) -> None:
    """With no data to score, the cycles of an inference take accuracy's place."""
    scored = any(row.accuracy is not None for row in sweep.rows)
    figure = Figure((12, 4.2 + 0.2 * (len(sweep.rows) // 3)), layout="constrained")
    panels = figure.subplots(1, len(_COSTS), sharey=True)
    for number, row in enumerate(sweep.rows):
        label = printable(_name(row, sweep)) + ("" if row.status == "ok" else f" ({row.status})")
        height = 100 * (row.accuracy or 0) if scored else (row.inference_cycles or 0) / 1e6
        colour = GREY if row.load is None else matplotlib.colormaps["tab10"](number % 10)
        marker = "osD^v"[number // 10 % 5] if row.status == "ok" else "x"
        for axes, (key, _, scale) in zip(panels, _COSTS, strict=True):
            cost = nan if getattr(row, key) is None else getattr(row, key) * scale
            axes.plot(cost, height, marker, color=colour, markersize=8, alpha=0.85, label=label)
    for axes, (_, title, _) in zip(panels, _COSTS, strict=True):
        axes.set_xlabel(title)
        axes.set_xlim(0, 1.1 * axes.get_xlim()[1])
    panels[0].set_ylabel("Accuracy (%)" if scored else "Inference (million cycles)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    write_figure(figure, path)

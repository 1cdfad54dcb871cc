"""Tables and a chart of ratios."""

from __future__ import annotations

import statistics
from pathlib import Path

from .timing import Times


def duration(seconds: float) -> str:
    unit, scale = ("ns", 1e9) if seconds < 1e-5 else ("µs", 1e6) if seconds < 1e-2 else ("ms", 1e3)
    return f"{seconds * scale:,.0f} {unit}"


def markdown(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    lines = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in [lines[0], rule, *lines[1:]])


def ratio_table(title: str, results: dict[str, Times], has_mean: bool = False) -> str:
    """vecir's time, and each other contender's as a multiple of it."""
    others = list(
        dict.fromkeys(name for times in results.values() for name in times if name != "vecir")
    )
    rows = [[title, "vecir", *others]]
    for name, times in results.items():
        ratios = (
            f"{times[other] / times['vecir']:.2f}" if other in times else "" for other in others
        )
        rows.append([name, duration(times["vecir"]), *ratios])
    if has_mean:
        columns = (
            [times[other] / times["vecir"] for times in results.values() if other in times]
            for other in others
        )
        means = (f"{statistics.geometric_mean(column):.2f}" for column in columns)
        rows.append(["geometric mean", "", *means])
    return markdown(rows)


def everyday_table(results: dict[str, Times], ratios: dict[str, dict[str, float]]) -> str:
    """Numba's time and the ratios of each kernel, and then a summary of each column."""
    titles = list(next(iter(ratios.values())))
    rows = [["Everyday", "Numba", *titles]]
    for name, row in ratios.items():
        rows.append([name, duration(results[name]["Numba"]), *(f"{row[t]:.2f}" for t in titles)])
    columns = [[row[title] for row in ratios.values()] for title in titles]
    rows.append(["geometric mean", "", *(f"{statistics.geometric_mean(c):.2f}" for c in columns)])
    for limit in (0.9, 1):
        rows.append([f"below {limit}", "", *(str(sum(r < limit for r in c)) for c in columns)])
    return markdown(rows)


def respelling_table(
    results: dict[str, Times], gains: dict[str, float], original_of: dict[str, str]
) -> str:
    """Each one's gain over Numba, its original's, and how their own speeds compare."""
    rows = [["Respelling", "gain", "original", "its gain", "speed against it"]]
    for name, original in original_of.items():
        speed = results[original]["lanes"] / results[name]["lanes"]
        rows.append(
            [name, f"{gains[name]:.2f}", original, f"{gains[original]:.2f}", f"{speed:.2f}"]
        )
    return markdown(rows)


def whole_array_table(results: dict[str, dict[str, Times]]) -> str:
    """NumPy's time over vecir's: for each layout, the range over its dtypes."""
    layouts: dict[str, dict[str, list[float]]] = {}
    for case, operations in results.items():
        row = layouts.setdefault(case.rpartition(", ")[0], {})
        for name, times in operations.items():
            row.setdefault(name, []).append(times["NumPy"] / times["vecir"])
    rows = [
        [layout, *(f"{min(ratios):.2f} to {max(ratios):.1f}" for ratios in row.values())]
        for layout, row in layouts.items()
    ]
    return markdown([["Whole arrays", *next(iter(layouts.values()))], *rows])


def growth_table(results: dict[str, Times]) -> str:
    rows = [
        [name, *(f"{growth[who]:.1f}" if who in growth else "" for who in ("vecir", "Numba"))]
        for name, growth in results.items()
    ]
    return markdown([["Ten times the size", "vecir", "Numba"], *rows])


def draw_chart(results: dict[str, Times], path: Path) -> None:
    from matplotlib.figure import Figure

    ratios = dict(
        sorted(
            ((name, times["Numba"] / times["vecir"]) for name, times in results.items()),
            key=lambda pair: pair[1],
        )
    )
    figure = Figure(figsize=(7, 0.9 + 0.24 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(ratios), list(ratios.values()), color="#3b73af")
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xlabel("Speed of checked vecir, as a multiple of unchecked Numba's")
    axes.margins(x=0.07, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)

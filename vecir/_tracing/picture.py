"""Draws a trace: for each array, its first steps by lane, beside a map of its elements."""

from __future__ import annotations

import io
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from .._arrays import Array
from .decode import Traced

LOAD, STORE, COLLISION, OFF, NOTHING = range(5)
LEGEND = "load", "store", "lanes store to one element", "lane is off"
FILLS = to_rgba_array(["#b5d7f2", "#fdd49a", "#c62f3e", "#dcdcdc", "white"])
INKS = to_rgba_array(["#2270b5", "#e08a12", "#c62f3e"])

MOST_ARRAYS = 4
MOST_STEPS = 16
MOST_CELLS = 40  # across a map, for each to be drawn with its lanes
MOST_BINS = 128
WIDTH, STEP_HEIGHT, DPI = 10.0, 0.24, 96


class Picture(Figure):
    """It shows itself in Jupyter, although pyplot does not know it."""

    def _repr_png_(self) -> Any:
        return as_png(self)


def as_png(figure: Figure) -> tuple[bytes, dict[str, int]]:
    """With a palette, which thirds the size, and more pixels than it is shown with."""
    from PIL import Image

    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", dpi=1.5 * DPI)
    Image.open(full).convert("RGB").quantize(48, Image.Quantize.MAXCOVERAGE).save(small, "png")
    return small.getvalue(), {"width": round(figure.get_figwidth() * DPI)}


def _is_scattered(rows: Array) -> bool:
    """Whether some step has lanes that do not lie side by side."""
    rows = rows[rows["on"]]
    shifted = rows["index"].copy()
    shifted[:, -1:] -= rows["lane"][:, None]
    return bool(((np.diff(rows["step"]) == 0) & np.diff(shifted, axis=0).any(axis=1)).any())


def most_telling(arrays: dict[str, Traced]) -> dict[str, Traced]:
    scattered = [item for item in arrays.items() if _is_scattered(item[1].rows)]
    return dict((scattered or list(arrays.items()))[:MOST_ARRAYS])


def _kinds(rows: Array) -> Array:
    return np.select(
        [~rows["on"], rows["store"] & rows["duplicate"], rows["store"]],
        [OFF, COLLISION, STORE],
        LOAD,
    )


def _step_numbers(rows: Array) -> Array:
    """Counted within this array."""
    return np.unique(rows["step"], return_inverse=True)[1]


def _lettering(longest: int, cell_width: float, cell_height: float) -> dict[str, float] | None:
    """How to fit texts into cells of this many inches; None if they would be too small to read."""
    for rotation, along, across in (0, cell_width, cell_height), (90, cell_height, cell_width):
        points = min(8, 100 * along / longest, 55 * across)
        if points >= 5.5:
            return {"size": points, "rotation": rotation}
    return None


def _draw_cells(
    axes: Axes, kinds: Array, texts: dict[tuple[int, int], str], inches: tuple[float, float]
) -> bool:
    """Returns whether there was room for the texts."""
    height, width = kinds.shape
    axes.imshow(FILLS[kinds], aspect="auto", interpolation="nearest")
    if width <= 2 * MOST_CELLS:
        lines: dict[str, Any] = {"color": "#f0f0f0", "linewidth": 1}
        axes.vlines(np.arange(0.5, width - 1), -0.5, height - 0.5, **lines)
        axes.hlines(np.arange(0.5, height - 1), -0.5, width - 0.5, **lines)
    longest = max(map(len, texts.values()), default=0)
    lettering: Any = longest and _lettering(longest, inches[0] / width, inches[1] / height)
    for (y, x), text in texts.items() if lettering else ():
        color = "white" if kinds[y, x] == COLLISION else "#222222"
        axes.text(x, y, text, ha="center", va="center", color=color, **lettering)
    return bool(lettering)


def _step_label(rows: Array) -> str:
    op = str(rows["op"][0]).partition(".")[2]
    by_lane = len(rows) > 1 and rows["op"][0].startswith("memref")
    return f"line {rows['line'][0]}: {op}{' by lane' * by_lane}"


def _draw_lanes(axes: Axes, rows: Array, height: float) -> None:
    """Which element each lane took."""
    steps = _step_numbers(rows)
    total = steps[-1] + 1
    count = total if total <= MOST_STEPS else MOST_STEPS // 2
    rows, steps = rows[steps < count], steps[steps < count]
    kinds = np.full((steps[-1] + 1, rows["lane"].max() + 1), NOTHING)
    kinds[steps, rows["lane"]] = _kinds(rows)
    texts = {
        (step, row["lane"]): ", ".join(map(str, row["index"]))
        for step, row in zip(steps, rows, strict=True)
        if row["on"] and row["index"].size
    }
    has_texts = _draw_cells(axes, kinds, texts, (0.48 * WIDTH, height))
    axes.set_yticks(range(len(kinds)), [_step_label(rows[steps == s]) for s in range(len(kinds))])
    shown = f", in the first {count} of {total:,} steps" if count < total else ""
    axes.set_xlabel(f"lane{'; each cell has its index' * has_texts}{shown}")


def _draw_small_map(axes: Axes, shape: tuple[int, int], ys: Array, xs: Array, rows: Array) -> str:
    kinds = np.full(shape, NOTHING)
    for kind in LOAD, STORE, COLLISION:
        kinds[ys[_kinds(rows) == kind], xs[_kinds(rows) == kind]] = kind
    lanes: dict[tuple[int, int], set[int]] = {}
    for y, x, lane in zip(ys.tolist(), xs.tolist(), rows["lane"].tolist(), strict=True):
        lanes.setdefault((y, x), set()).add(lane)
    texts = {
        cell: "+".join(map(str, sorted(some))) if len(some) <= 2 else f"\u00d7{len(some)}"
        for cell, some in lanes.items()
    }
    has_texts = _draw_cells(axes, kinds, texts, (0.32 * WIDTH, shape[0] * STEP_HEIGHT))
    return "; each cell has its lanes" * has_texts


def _span(size: int, touched: Array) -> tuple[int, int]:
    """The whole axis, unless the touches would vanish in it."""
    if size > MOST_BINS and len(touched) and 8 * np.ptp(touched) < size:
        margin = MOST_BINS // 16
        return max(touched.min() - margin, 0), min(touched.max() + 1 + margin, size)
    return 0, size


def _draw_large_map(axes: Axes, shape: tuple[int, int], ys: Array, xs: Array, rows: Array) -> str:
    """Collisions get a dot, since a bin may hold many elements."""
    edges = np.array([_span(shape[0], ys), _span(shape[1], xs)]) - 0.5
    bins = np.diff(edges).ravel().clip(max=MOST_BINS).astype(int)
    counts = np.histogram2d(ys, xs, bins.tolist(), edges)[0]
    kind = STORE if rows["store"].any() else LOAD
    shades = LinearSegmentedColormap.from_list("", [FILLS[kind], INKS[kind]], 8)
    extent = edges[1, 0], edges[1, 1], edges[0, 1], edges[0, 0]
    touched = np.where(counts, counts, np.nan)
    scale = LogNorm(1, max(counts.max(), 2))
    axes.imshow(touched, shades, scale, aspect="auto", interpolation="nearest", extent=extent)
    colliding = np.unique(np.array([xs, ys])[:, _kinds(rows) == COLLISION], axis=1)
    axes.scatter(colliding[0], colliding[1], s=7, color=INKS[COLLISION], linewidths=0)
    return "; darker is more often"


def _draw_map(axes: Axes, traced: Traced) -> None:
    """A vector's elements against the steps; else the array, with its leading axes as rows."""
    rows, (*leading, columns) = traced.rows, traced.shape or (1,)
    steps = _step_numbers(rows)
    inside = rows["on"] & (rows["index"] >= 0).all(axis=1)
    rows = rows[inside]
    xs = rows["index"][:, -1] if traced.shape else np.zeros(len(rows), int)
    height = math.prod(leading) if leading else int(steps[-1]) + 1
    ys = steps[inside]
    if leading and len(rows):
        ys = np.ravel_multi_index(tuple(rows["index"][:, :-1].T), leading)
    shape = max(height, 1), max(columns, 1)
    is_small = shape[0] <= MOST_STEPS and shape[1] <= MOST_CELLS
    key = (_draw_small_map if is_small else _draw_large_map)(axes, shape, ys, xs, rows)
    axes.set_xlabel(("column" if leading else "element") + key)
    axes.set_ylabel("row" if leading else "step")
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))


def _height(traced: Traced) -> float:
    """Of an array's axes, in inches. With many lanes, the indices stand upright."""
    steps = len(np.unique(traced.rows["step"]))
    steps = steps if steps <= MOST_STEPS else MOST_STEPS * 3 // 4
    map_rows = math.prod(traced.shape[:-1]) if len(traced.shape) > 1 else 0
    map_rows = map_rows if map_rows <= MOST_STEPS else MOST_STEPS * 3 // 4
    stretch = 1.5 if traced.rows["lane"].max() >= 16 else 1
    return STEP_HEIGHT * max(stretch * steps, map_rows, 1.5)


def draw(title: str, arrays: dict[str, Traced]) -> Figure:
    """On white whatever the style, so that it reads the same in a light and a dark theme."""
    from matplotlib import style

    heights = [_height(traced) for traced in arrays.values()]
    sizes = {"font.size": 8, "axes.edgecolor": "#999999", "text.parse_math": False}
    sizes |= {"figure.constrained_layout.w_pad": 0.1, "figure.constrained_layout.h_pad": 0.06}
    with style.context(["default", sizes]):
        figure = Picture(
            (WIDTH, 0.7 + sum(heights) + 0.85 * len(heights)), DPI, layout="constrained"
        )
        figure.suptitle(title, size=10)
        kinds = sorted({kind for traced in arrays.values() for kind in _kinds(traced.rows)})
        handles = [Patch(color=FILLS[kind], label=LEGEND[kind]) for kind in kinds]
        figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)
        grid = figure.add_gridspec(
            len(heights) or 1,
            2,
            width_ratios=[3, 2],
            height_ratios=heights or None,
        )
        for row, (name, traced) in enumerate(arrays.items()):
            lanes, elements = (figure.add_subplot(grid[row, side]) for side in (0, 1))
            _draw_lanes(lanes, traced.rows, heights[row])
            _draw_map(elements, traced)
            lanes.set_title(f"{name}: {traced.summary()}", loc="left", size=9, weight="bold")
            for axes in lanes, elements:
                axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
                axes.tick_params(labelsize=8, length=2, colors="black")
    return figure

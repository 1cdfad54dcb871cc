"""Draws a trace: for each array, its first steps by lane, beside a map of its elements.

The ground is transparent, and lines and lettering are of middle lightness, so that one picture
reads in a light and in a dark theme.
"""

from __future__ import annotations

import io
import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from .._calls.arrays import Array
from .decode import Traced
from .shuffles import POISON as POISON_SOURCE
from .shuffles import Shuffle

LOAD, STORE, COLLISION, OFF, FIRST, SECOND, POISON, NOTHING = range(8)
LEGEND = (
    "load",
    "store",
    "lanes store to one element",
    "lane is off",
    "first operand",
    "second operand",
    "poison: any value",
)
FILLS = to_rgba_array(
    ["#9cc7ec", "#fbc980", "#c62f3e", "#80808055", "#93d3c4", "#d0b8ec", "#6b6b6b", "#80808000"]
)
INKS = to_rgba_array(["#307cd4", "#d9820b", "#e0394a"])
GREY, GRID = "#7d7d7d", "#80808050"

MOST_ARRAYS = MOST_SHUFFLES = 4
MOST_STEPS = 16
MOST_LANES = 32  # that are drawn of a step
MOST_CELLS = 40  # across a map, for each to be drawn with its lanes
MOST_BINS = 128
DPI = 96

# In inches.
WIDTH, LANES_WIDTH, MAP_WIDTH = 10.0, 4.8, 3.2
STEP_HEIGHT, LANES_HEIGHT, SHUFFLE_HEIGHT = 0.24, 2.4, 1.0
LETTER_WIDTH = 0.065


class Picture(Figure):
    """It shows itself in Jupyter, although pyplot does not know it."""

    def _repr_png_(self) -> Any:
        return as_png(self)


def as_png(figure: Figure) -> tuple[bytes, dict[str, int]]:
    """With a palette, which thirds the size, and more pixels than it is shown with."""
    from PIL import Image

    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", dpi=1.5 * DPI, transparent=True)
    Image.open(full).quantize(96, Image.Quantize.FASTOCTREE).save(small, "png", optimize=True)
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


def _ink_on(kind: int) -> str:
    return "white" if kind in (COLLISION, POISON) else "#222222"


def _draw_cells(
    axes: Axes, kinds: Array, texts: dict[tuple[int, int], str], inches: tuple[float, float]
) -> bool:
    """Returns whether there was room for the texts."""
    height, width = kinds.shape
    axes.imshow(FILLS[kinds], aspect="auto", interpolation="nearest")
    lines: dict[str, Any] = {"color": GRID, "linewidth": 0.8}
    axes.vlines(np.arange(0.5, width - 1), -0.5, height - 0.5, **lines)
    axes.hlines(np.arange(0.5, height - 1), -0.5, width - 0.5, **lines)
    longest = max(map(len, texts.values()), default=0)
    lettering: Any = longest and _lettering(longest, inches[0] / width, inches[1] / height)
    for (y, x), text in texts.items() if lettering else ():
        axes.text(x, y, text, ha="center", va="center", color=_ink_on(kinds[y, x]), **lettering)
    return bool(lettering)


def _step_label(rows: Array) -> str:
    op = str(rows["op"][0]).partition(".")[2]
    by_lane = len(rows) > 1 and rows["op"][0].startswith("memref")
    return f"line {rows['line'][0]}: {op}{' by lane' * by_lane}"


class _Excerpt(NamedTuple):
    """The steps and lanes of an array that are drawn one by one."""

    rows: Array
    steps: Array
    height: float
    caption: str


def _index_text(index: Array) -> str:
    return ", ".join(map(str, index.tolist()))


def _excerpt(rows: Array) -> _Excerpt:
    """As many as leave room for each index. Long ones stand upright, in taller cells."""
    steps = _step_numbers(rows)
    total = int(steps[-1]) + 1
    count = total if total <= MOST_STEPS else MOST_STEPS // 2
    first = rows[steps < count]
    lanes = int(first["lane"].max()) + 1
    text_width = LETTER_WIDTH * len(_index_text(first["index"].max(axis=0)))
    step_height = STEP_HEIGHT
    if text_width > LANES_WIDTH / min(lanes, MOST_LANES):
        step_height = max(STEP_HEIGHT, text_width + LETTER_WIDTH)
        count = min(count, max(2, int(LANES_HEIGHT / step_height)))
    shown = (steps < count) & (rows["lane"] < MOST_LANES)
    caption = f"the first {MOST_LANES} of {lanes} lanes" if lanes > MOST_LANES else "lane"
    caption += "; each cell has its index" * bool(text_width)
    caption += f", in the first {count} of {total:,} steps" * (count < total)
    return _Excerpt(rows[shown], steps[shown], count * step_height, caption)


def _draw_lanes(axes: Axes, excerpt: _Excerpt, height: float) -> None:
    """Which element each lane took."""
    rows, steps = excerpt.rows, excerpt.steps
    kinds = np.full((steps[-1] + 1, rows["lane"].max() + 1), NOTHING)
    kinds[steps, rows["lane"]] = _kinds(rows)
    texts = {
        (step, row["lane"]): _index_text(row["index"])
        for step, row in zip(steps, rows, strict=True)
        if row["on"]
    }
    _draw_cells(axes, kinds, texts, (LANES_WIDTH, height))
    axes.set_yticks(range(len(kinds)), [_step_label(rows[steps == s]) for s in range(len(kinds))])
    axes.set_xlabel(excerpt.caption)
    _number_axis(axes.xaxis, LANES_WIDTH / (8 * LETTER_WIDTH))


def _number_axis(axis: Any, most_ticks: float) -> None:
    locator = MaxNLocator(max(1, int(most_ticks)), steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
    axis.set_major_locator(locator)
    axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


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
    has_texts = _draw_cells(axes, kinds, texts, (MAP_WIDTH, shape[0] * STEP_HEIGHT))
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
    shades = LinearSegmentedColormap.from_list("", [(*INKS[kind, :3], 0.45), INKS[kind]], 6)
    extent = edges[1, 0], edges[1, 1], edges[0, 1], edges[0, 0]
    touched = np.where(counts, counts, np.nan)
    scale = LogNorm(1, max(counts.max(), 2))
    axes.imshow(touched, shades, scale, aspect="auto", interpolation="nearest", extent=extent)
    colliding = np.unique(np.array([xs, ys])[:, _kinds(rows) == COLLISION], axis=1)
    axes.scatter(colliding[0], colliding[1], s=7, color=INKS[COLLISION], linewidths=0)
    return "; stronger is more often"


def _draw_map(axes: Axes, traced: Traced, inches: float) -> None:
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
    _number_axis(axes.xaxis, MAP_WIDTH / (LETTER_WIDTH * (len(f"{columns:,}") + 5)))
    _number_axis(axes.yaxis, inches / STEP_HEIGHT)


def _height(traced: Traced, excerpt: _Excerpt) -> float:
    """Of an array's axes, in inches."""
    is_vector = len(traced.shape) <= 1
    map_rows = len(np.unique(traced.rows["step"])) if is_vector else math.prod(traced.shape[:-1])
    map_rows = map_rows if map_rows <= MOST_STEPS else MOST_STEPS // 2
    return max(excerpt.height, STEP_HEIGHT * max(map_rows, 1.5))


def _title(name: str, traced: Traced) -> str:
    lines = traced.statistics.cache_lines
    return f"{name}: {traced.summary()}; {lines:.3g} cache line{'s' * (lines != 1)} a step"


def _shuffle_kinds(shuffle: Shuffle) -> tuple[list[int], list[int]]:
    """Of the operands' lanes, and of the result's."""
    sides = np.repeat([FIRST, SECOND][: len(shuffle.operand_lanes)], shuffle.operand_lanes)
    above = np.where(shuffle.is_poison, POISON, sides).tolist()
    return above, [POISON if at == POISON_SOURCE else above[at] for at in shuffle.sources]


def _draw_shuffle(axes: Axes, shuffle: Shuffle) -> None:
    """The operands' lanes above the result's, with a line for each that is taken."""
    above, below = _shuffle_kinds(shuffle)
    across = max(len(above), len(below), 16)
    lettering: Any = _lettering(len(str(len(above))), 0.8 * WIDTH / across, STEP_HEIGHT)
    for y, kinds, numbers in (0, above, range(len(above))), (3, below, shuffle.sources):
        axes.bar(range(len(kinds)), 1, 0.92, y - 0.5, color=FILLS[kinds])
        for x, (kind, number) in enumerate(zip(kinds, numbers, strict=True) if lettering else ()):
            text = "?" if number == POISON_SOURCE else str(number)
            axes.text(x, y, text, ha="center", va="center", color=_ink_on(kind), **lettering)
    taken = [(at, lane) for lane, at in enumerate(shuffle.sources) if at != POISON_SOURCE]
    axes.plot(np.transpose(taken).reshape(2, -1), [0.5, 2.5], color=GREY, linewidth=0.9)
    axes.set(xlim=(-0.5, across - 0.5), ylim=(3.6, -0.6), xticks=[], frame_on=False)
    axes.set_yticks([0, 3], ["operands", "result"])
    axes.set_title(shuffle.summary(), loc="left")


STYLE: dict[str, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor"], GREY),
    **dict.fromkeys(["figure.facecolor", "axes.facecolor"], "none"),
    "axes.edgecolor": GRID,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "font.size": 8.5,
    "text.parse_math": False,
    "figure.constrained_layout.w_pad": 0.1,
    "figure.constrained_layout.h_pad": 0.06,
}


def draw(title: str, arrays: dict[str, Traced], shuffles: list[Shuffle]) -> Figure:
    from matplotlib import style

    if len(shuffles) > MOST_SHUFFLES:
        title += f", with the first {MOST_SHUFFLES} of its {len(shuffles)} shuffles"
    shuffles = shuffles[:MOST_SHUFFLES]
    excerpts = [_excerpt(traced.rows) for traced in arrays.values()]
    heights = [*map(_height, arrays.values(), excerpts), *[SHUFFLE_HEIGHT] * len(shuffles)]
    kinds = {kind for traced in arrays.values() for kind in np.unique(_kinds(traced.rows))}
    kinds |= {kind for shuffle in shuffles for side in _shuffle_kinds(shuffle) for kind in side}
    with style.context(["default", STYLE]):
        margins = 0.7 + 0.85 * len(arrays) + 0.4 * len(shuffles)
        figure = Picture((WIDTH, margins + sum(heights)), DPI, layout="constrained")
        figure.suptitle(title, size=10)
        handles = [Patch(facecolor=FILLS[kind], label=LEGEND[kind]) for kind in sorted(kinds)]
        figure.legend(handles=handles, loc="outside lower center", ncols=len(LEGEND), frameon=False)
        grid = figure.add_gridspec(
            len(heights) or 1,
            2,
            width_ratios=[LANES_WIDTH, MAP_WIDTH],
            height_ratios=heights or None,
        )
        for row, (name, traced) in enumerate(arrays.items()):
            lanes, elements = (figure.add_subplot(grid[row, side]) for side in (0, 1))
            _draw_lanes(lanes, excerpts[row], heights[row])
            _draw_map(elements, traced, heights[row])
            lanes.set_title(_title(name, traced), loc="left")
        for row, shuffle in enumerate(shuffles, len(arrays)):
            _draw_shuffle(figure.add_subplot(grid[row, :]), shuffle)
        for axes in figure.axes:
            # Ticks are made when the figure is drawn, where the user's style holds again.
            axes.tick_params(labelsize=8, length=2, colors=GREY)
    return figure

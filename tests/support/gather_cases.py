"""Random gathers and scatters, as text and through the builder, and what a plain loop gives."""

from dataclasses import dataclass

import numpy as np

import vecir
from vecir.dialects import vector

DTYPES = {"i1": "?", "index": "i8", "ui8": "u1", "si16": "i2"}
DTYPES |= {f"i{8 * n}": f"i{n}" for n in (1, 2, 4, 8)} | {f"f{8 * n}": f"f{n}" for n in (2, 4, 8)}
ELEMENTS = ["f32", "i8", "f64", "i1", "i16", "i32", "f16", "i64", "index"]
INDEX_TYPES = ["i32", "index", "i8", "i64", "i16", "si16", "ui8"]
VECTOR_SHAPES = [(8,), (1,), (5,), (2, 3), (4, 8), (3, 5), (2, 2, 3)]
LAYOUTS = ["plain", "static", "fortran", "sliced", "reversed", "tensor"]


def shaped(kind, shape, element):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


def random_array(rng, shape, element):
    return rng.integers(0, 2 if element == "i1" else 100, shape).astype(DTYPES[element])


@dataclass
class Case:
    name: str
    layout: str
    element: str
    index_type: str
    contents: np.ndarray
    offsets: list
    indices: list
    mask: np.ndarray
    values: np.ndarray
    splats: list  # the positions of the index vectors that the program broadcasts from one lane

    def base(self):
        """A new array with the contents, in the case's layout."""
        shape, rank = self.contents.shape, self.contents.ndim
        room = np.zeros([2 * size + 1 for size in shape], self.contents.dtype)
        views = {"sliced": slice(1, None, 2), "reversed": slice(-2, None, -2)}
        if self.layout not in views:
            return self.contents.copy("F" if self.layout == "fortran" else "C")
        view = room[(views[self.layout],) * rank]
        view[...] = self.contents
        return view

    def base_type(self):
        rank = self.contents.ndim
        shape = self.contents.shape if self.layout == "static" else "?" * rank
        if self.layout in ("plain", "static", "tensor"):
            return shaped("tensor" if self.layout == "tensor" else "memref", shape, self.element)
        layout = f"strided<[{', '.join('?' * rank)}], offset: ?>"
        return shaped("memref", shape, f"{self.element}, {layout}")

    def vector_types(self):
        return [shaped("vector", self.mask.shape, e) for e in (self.index_type, "i1", self.element)]

    def types(self):
        index, mask, data = self.vector_types()
        scalars = ["index"] * len(self.offsets)
        return [self.base_type(), *scalars, *[index] * len(self.indices), mask, data]

    def arguments(self, base):
        indices = [index.view(DTYPES[self.index_type]) for index in self.indices]
        return [base, *self.offsets, *indices, self.mask, self.values]

    def text(self):
        index, mask, data = self.vector_types()
        base, k, r = self.base_type(), len(self.offsets), len(self.indices)
        names = ["%m", *(f"%o{d}" for d in range(k)), *(f"%x{i}" for i in range(r)), "%on", "%v"]
        head = ", ".join(f"{name}: {t}" for name, t in zip(names, self.types(), strict=True))
        first = ", ".join("0" * self.mask.ndim)
        splats = "".join(
            f"%e{i} = vector.extract %x{i}[{first}] : {self.index_type} from {index}\n"
            f"%s{i} = vector.broadcast %e{i} : {self.index_type} to {index}\n"
            for i in self.splats
        )
        vectors = ", ".join(f"%{'s' if i in self.splats else 'x'}{i}" for i in range(r))
        access = (
            f"%m[{', '.join(names[1 : k + 1])}] [{vectors}], %on, %v {{alignment = 1}}"
            f" : {base}, {index}, {mask}, {data}"
        )
        put = f"{{ {splats} vector.scatter {access}\n return }}"
        if self.layout == "tensor":
            put = f"""-> {base} {{
              {splats} %t = vector.scatter {access} -> {base}
              return %t : {base}
            }}"""
        return f"""
            func.func @take_{self.name}({head}) -> {data} {{
              {splats} %r = vector.gather {access} into {data}
              return %r : {data}
            }}
            func.func @put_{self.name}({head}) {put}"""

    def build(self, define):
        k = len(self.offsets)
        for verb, op in ("take", vector.gather), ("put", vector.scatter):
            define(*self.types(), name=f"{verb}_{self.name}")(
                lambda m, *rest, op=op: op(m, rest[:k], rest[k:-2], *rest[-2:])
            )

    def positions(self):
        """For each lane that is on, in row-major order: the lane and its element's number."""
        strides = np.cumprod([1, *self.contents.shape[:0:-1]])[::-1]
        for lane in zip(*np.nonzero(self.mask), strict=True):
            moves = [0] * (len(self.offsets) - len(self.indices))
            moves += [int(index[lane]) for index in self.indices]
            yield lane, np.dot(np.add(self.offsets, moves), strides)

    def expected(self):
        taken, changed = self.values.copy(), self.contents.copy()
        for lane, position in self.positions():
            taken[lane] = self.contents.flat[position]
            changed.flat[position] = self.values[lane]
        return taken, changed

    def check(self, exe):
        taken, changed = self.expected()
        base = self.base()
        got = exe[f"take_{self.name}"](*self.arguments(base))
        np.testing.assert_array_equal(got, taken, err_msg=self.text())
        result = exe[f"put_{self.name}"](*self.arguments(base))
        if self.layout == "tensor":
            np.testing.assert_array_equal(base, self.contents, err_msg=self.text())
        np.testing.assert_array_equal(
            base if result is None else result, changed, err_msg=self.text()
        )


def random_case(rng, number, rank, r, layout):
    """Small bases make duplicates. Lanes that are off hold wild indices."""
    shape, lanes = rng.integers(1, 5, rank), VECTOR_SHAPES[rng.integers(len(VECTOR_SHAPES))]
    element, index_type = ELEMENTS[number % len(ELEMENTS)], INDEX_TYPES[number % len(INDEX_TYPES)]
    mask = rng.random(lanes) < rng.choice([0.0, 0.5, 0.8, 0.8, 0.8, 1.0])
    offsets = [int(rng.integers(size)) for size in shape]
    indices, splats = [], []
    for d in range(rank - r, rank):
        offsets[d] = int(rng.integers(-3, 7))
        index = rng.integers(0, shape[d], lanes) - offsets[d]
        if r == 1 and layout in ("plain", "static", "tensor"):
            start = np.ravel_multi_index([*offsets[:-1], 0], shape) + offsets[d]
            index = np.clip(rng.integers(0, shape.prod(), lanes) - start, -100, 100)
        if rng.random() < 0.3:
            splats.append(len(indices))
            index[...] = index.flat[0]
        else:
            index = np.where(mask, index, rng.integers(-(2**62), 2**62, lanes))
        indices.append(index.astype(np.dtype(DTYPES[index_type].replace("u", "i"))))
    contents, values = random_array(rng, shape, element), random_array(rng, lanes, element)
    return Case(
        str(number), layout, element, index_type, contents, offsets, indices, mask, values, splats
    )


def random_cases(seed, layouts=LAYOUTS, each=1):
    """`each` for every rank from 1 to 4, every r, and every layout."""
    rng = np.random.default_rng(seed)
    kinds = [(k, r, layout) for layout in layouts for k in range(1, 5) for r in range(1, k + 1)]
    return [random_case(rng, seed + i, *kind) for i, kind in enumerate(kinds * each)]


def module_of(cases):
    return vecir.parse("".join(case.text() for case in cases))

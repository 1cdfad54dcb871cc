"""The bytes of a value as words of another type, lowest address first."""

from __future__ import annotations

from collections.abc import Sequence

from ..emitter import Emitter, Ir
from ..kinds import Kind, numpy_kind

# In scalar code LLVM makes one access of the words of a number, so such an op costs nothing.
MERGED = {"vecir.merged": "unit"}


def _unsigned(kind: Kind) -> Kind:
    return numpy_kind(f"u{kind.dtype.itemsize}")


def _merged(e: Emitter, name: str, kind: Kind, *operands: Ir) -> Ir:
    return e.add(name, list(operands), [e.type_of(kind)], MERGED)[0]


def attributes_of_word(number: int, word: Kind, kind: Kind) -> dict[str, str]:
    """For the load or store of that word of a value."""
    return MERGED if number % (kind.word or kind).count_of(word) else {}


def _bitcast(e: Emitter, value: Ir, kind: Kind) -> Ir:
    return value if value.type == e.type_of(kind) else e.op("arith.bitcast", value, to=kind)


def from_words(e: Emitter, words: Sequence[Ir], word: Kind, kind: Kind) -> Ir:
    if kind.word:
        count = kind.word.count_of(word)
        parts = [words[at : at + count] for at in range(0, len(words), count)]
        return e.row([from_words(e, part, word, kind.word) for part in parts])
    if kind.is_bool:
        return e.compare("ne", words[0], 0)
    if len(words) == 1:
        return _bitcast(e, words[0], kind)
    wide = _unsigned(kind)
    bits, *others = (
        _merged(e, "arith.extui", wide, _bitcast(e, x, _unsigned(word))) for x in words
    )
    for number, part in enumerate(others, 1):
        moved = _merged(e, "arith.shli", wide, part, e.integer(number * word.bits, wide))
        bits = _merged(e, "arith.ori", wide, bits, moved)
    return _bitcast(e, bits, kind)


def to_words(e: Emitter, value: Ir, kind: Kind, word: Kind) -> list[Ir]:
    if kind.word:
        return [x for part in e.words(value) for x in to_words(e, part, kind.word, word)]
    if kind.is_bool:
        return [e.op("arith.extui", value, to=word)]
    if kind.count_of(word) == 1:
        return [_bitcast(e, value, word)]
    wide = _unsigned(kind)
    bits, shifts = _bitcast(e, value, wide), range(0, kind.bits, word.bits)
    parts = (_merged(e, "arith.shrui", wide, bits, e.integer(shift, wide)) for shift in shifts)
    return [_bitcast(e, e.op("arith.trunci", x, to=_unsigned(word)), word) for x in parts]

"""Derives the constants of the `expand-math` pass. Needs mpmath.

python tools/math_coefficients.py > csrc/transform/math/coefficients.h
"""

import textwrap
from itertools import groupby

from mpmath import mp, mpf

mp.prec = 300
F32, F64 = 24, 53  # significant bits
GRID_POINTS = 1000


def rounded(value, bits):
    with mp.workprec(bits):
        return +value


def split(value, *widths):
    """Numbers with these counts of significant bits whose sum is nearest to `value`."""
    pieces = []
    for bits in widths:
        pieces.append(rounded(value - sum(pieces), bits))
    return pieces


def minimax(function, weight, low, high, terms, bits):
    """The polynomial P with the least maximum of weight * |P - function|, by Remez's exchange."""
    angles = (mp.pi * (i + 0.5) / GRID_POINTS for i in range(GRID_POINTS))
    grid = [low + (high - low) * (1 - mp.cos(angle)) / 2 for angle in angles]
    samples = [(x, function(x), abs(weight(x))) for x in grid]
    nodes = [samples[GRID_POINTS * (3 * i + 1) // (3 * terms + 3)] for i in range(terms + 1)]
    for _ in range(50):
        rows = [[*(x**k for k in range(terms)), (-1) ** i / w] for i, (x, _, w) in enumerate(nodes)]
        *coefficients, level = mp.lu_solve(rows, [y for _, y, _ in nodes])
        errors = [(w * (mp.polyval(coefficients[::-1], x) - y), (x, y, w)) for x, y, w in samples]
        runs = groupby(errors, key=lambda error: error[0] > 0)
        peaks = [max((abs(error), sample) for error, sample in run) for _, run in runs]
        if max(peaks)[0] < 1.001 * abs(level):
            return [rounded(coefficient, bits) for coefficient in coefficients]
        while len(peaks) > terms + 1:
            peaks.pop(0 if peaks[0] < peaks[-1] else -1)
        nodes = [sample for _, sample in peaks]
    raise ArithmeticError("the exchange did not settle")


def fit(function, weight, low, high, terms):
    """A polynomial for each format, with the two counts of `terms`."""
    return [
        minimax(function, weight, low, high, count, bits)
        for count, bits in zip(terms, (F32, F64), strict=True)
    ]


def odd(function, high, skipped=()):
    """The problem function(t) = t + t q P(q), where q = t^2, for the least relative error.

    The first coefficients of P may be given as `skipped`.
    """
    known = [1, *skipped]

    def remainder(q):
        return (function(mp.sqrt(q)) / mp.sqrt(q) - mp.polyval(known[::-1], q)) / q ** len(known)

    return remainder, lambda q: q ** len(known) * mp.sqrt(q) / function(mp.sqrt(q)), 0, high**2


def exponential(base, high):
    """The problem base^r = 1 + r P(r), for the least relative error."""
    return lambda r: (base**r - 1) / r, lambda r: r / base**r, -high, high


def erfc_exponent(high, terms, bits):
    """Where erfc is too small to show in 1 - erfc, the weight only keeps it so."""

    def weight(t):
        return mp.erfc(1 + t) + mpf(2) ** (3 - bits)

    return minimax(lambda t: mp.log(mp.erfc(1 + t)), weight, 0, high - 1, terms, bits)


def tables():
    """Each table's name, its meaning, and its numbers for f32 and for f64."""
    half_ln2, quarter_pi = mpf("0.3467"), mpf("0.8")  # with room for a rounded quotient
    largest_s = 3 - 2 * mp.sqrt(2)

    for name, text, value in ("LN2", "ln 2", mp.ln2), ("LOG10_2", "log10 2", mp.log10(2)):
        meaning = f"{text} as a sum. The first term times any exponent is exact."
        yield name, meaning, split(value, F32 - 8, F32), split(value, F64 - 11, F64)
    yield "HALF_PI", "pi/2 as a sum.", *(split(mp.pi / 2, *[bits] * 3) for bits in (F32, F64))
    yield (
        "HALF_PI_SHORT",
        "The same. All terms but the last have exact products with 12-bit or 20-bit integers.",
        split(mp.pi / 2, 12, 7, 12, F32),
        split(mp.pi / 2, 33, 20, 33, F64),
    )
    yield "THIRD", "1/3 as a sum.", [], split(mpf(1) / 3, F64, F64)

    yield (
        "EXP",
        "e^r = 1 + r P(r), for |r| <= ln(2)/2",
        *fit(*exponential(mp.e, half_ln2), (5, 11)),
    )
    yield "EXP2", "2^r = 1 + r P(r), for |r| <= 1/2", *fit(*exponential(2, mpf(0.5)), (6, 11))
    expm1 = (lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.expm1(r), -half_ln2, half_ln2)
    yield "EXPM1", "e^r - 1 = r + r^2 P(r), for |r| <= ln(2)/2", *fit(*expm1, (5, 11))
    yield (
        "ATANH",
        "atanh s = s + s^3 P(s^2), for |s| <= 3 - 2 sqrt 2",
        *fit(*odd(mp.atanh, largest_s), (3, 7)),
    )
    yield (
        "ATANH_PRECISE",
        "atanh s = s + s^3/3 + s^5 P(s^2), to more bits than f64 has",
        [],
        minimax(*odd(mp.atanh, largest_s, [mpf(1) / 3]), 8, F64),
    )
    yield (
        "ATANH_ROUGH",
        "As ATANH, in f64 but for an f32 result.",
        [],
        minimax(*odd(mp.atanh, largest_s), 4, F64),
    )
    yield (
        "EXP2_ROUGH",
        "As EXP2, in f64 but for an f32 result.",
        [],
        minimax(*exponential(2, mpf(0.5)), 6, F64),
    )

    cos = (lambda q: (mp.cos(mp.sqrt(q)) - 1) / q, lambda q: q / mp.cos(mp.sqrt(q)))
    yield "COS", "cos r = 1 + r^2 P(r^2), for |r| <= 0.8", *fit(*cos, 0, quarter_pi**2, (4, 7))
    for name, high, terms in (
        ("sin", quarter_pi, (3, 6)),
        ("tan", quarter_pi, (7, 14)),
        ("asin", mpf(0.5), (5, 12)),
        ("atan", mpf(1), (8, 20)),
    ):
        meaning = f"{name} t = t + t^3 P(t^2), for |t| <= {float(high):g}"
        yield name.upper(), meaning, *fit(*odd(getattr(mp, name), high), terms)

    erf = (lambda q: mp.erf(mp.sqrt(q)) / mp.sqrt(q) - 1, lambda q: mp.sqrt(q) / mp.erf(mp.sqrt(q)))
    yield "ERF", "erf x = x + x P(x^2), for |x| <= 1", *fit(*erf, 0, 1, (7, 12))
    yield (
        "ERFC",
        "erfc(1 + t) = e^P(t), from t = 0 to 3 in f32 and to 5 in f64",
        erfc_exponent(4, 7, F32),
        erfc_exponent(6, 17, F64),
    )


def main():
    print("/* Written by tools/math_coefficients.py. Polynomials start at their constant term. */")
    print('#pragma once\n\n#include "transform/math/formula.h"\n\n/* clang-format off */')
    for name, meaning, *formats in tables():
        print(f"\n/* {meaning} */\nstatic const Terms {name}_TERMS = {{")
        for field, digits, numbers in zip(("f32", "f64"), (9, 17), formats, strict=True):
            if numbers:
                row = ", ".join(f"{float(number):.{digits}g}" for number in numbers)
                print(textwrap.fill(f"    .{field} = {{{row}}},", 100, subsequent_indent=" " * 12))
        print("};")


if __name__ == "__main__":
    main()

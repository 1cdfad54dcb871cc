"""Random choices that are recorded as a tree, so that any generator built on them can shrink.

A generator given an edited tree makes another valid case. It should make something simpler from a
smaller number, since a choice that the tree lacks is 0.
"""

import random
from contextlib import contextmanager
from typing import NamedTuple

from shrinking import without_runs


class Part(NamedTuple):
    label: str
    numbers: list[int]
    parts: list["Part"]


class Choices:
    """Draws from a seed, or repeats a Part. `tree` is what was chosen."""

    def __init__(self, source):
        self._random = None if isinstance(source, Part) else random.Random(source)
        self._given = source if self._random is None else Part("", [], [])
        self._open = self.tree = Part("", [], [])

    def _choose(self, count, draw):
        given, position = self._given.numbers, len(self._open.numbers)
        if self._random:
            number = draw(self._random)
        else:
            number = min(given[position], count - 1) if position < len(given) else 0
        self._open.numbers.append(number)
        return number

    def below(self, count):
        return self._choose(count, lambda source: source.randrange(count))

    def pick(self, *options):
        return options[self.below(len(options))]

    def chance(self, probability):
        return bool(self._choose(2, lambda source: int(source.random() < probability)))

    def weighted(self, weights):
        """A key of `weights`. One whose weight is 0 is never chosen, unless it is the first."""
        places = range(len(weights))
        key = [*weights][
            self._choose(len(places), lambda source: source.choices(places, weights.values())[0])
        ]
        return key if weights[key] else next(iter(weights))

    def _given_parts(self, label):
        """Those with this label that have not been repeated yet."""
        used = sum(part.label == label for part in self._open.parts)
        return [part for part in self._given.parts if part.label == label][used:]

    @contextmanager
    def part(self, label):
        """Choices that go together. A part may be replaced by one inside it with the same label."""
        outer = self._given, self._open
        self._given = [*self._given_parts(label), Part(label, [], [])][0]
        self._open = Part(label, [], [])
        outer[1].parts.append(self._open)
        try:
            yield
        finally:
            self._given, self._open = outer

    def several(self, label, least, most):
        """Runs a loop's body in one part after another. Shrinking may leave fewer than `least`."""
        count = self._random.randint(least, most) if self._random else len(self._given_parts(label))
        for position in range(count):
            with self.part(label):
                yield position


def _inside(part):
    for inner in part.parts:
        yield inner
        yield from _inside(inner)


def _with_fewer_parts(part):
    yield from (part._replace(parts=parts) for parts in without_runs(part.parts))
    if part.numbers:
        yield Part(part.label, [], [])
    yield from (inner for inner in _inside(part) if inner.label == part.label)


def _with_smaller_numbers(part):
    for place, number in enumerate(part.numbers):
        for less in sorted({0, 1, 2, number // 2, number * 3 // 4, number - 1}):
            if 0 <= less < number and (number < 1000 or less <= 2):
                yield part._replace(
                    numbers=[*part.numbers[:place], less, *part.numbers[place + 1 :]]
                )


def _anywhere(edit, part):
    yield from edit(part)
    for place, inner in enumerate(part.parts):
        for edited in _anywhere(edit, inner):
            yield part._replace(parts=[*part.parts[:place], edited, *part.parts[place + 1 :]])


def smaller_trees(tree):
    yield from _anywhere(_with_fewer_parts, tree)
    yield from _anywhere(_with_smaller_numbers, tree)

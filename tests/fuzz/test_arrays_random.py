"""A short run of the random array programs. `make fuzz-random` is the long one."""

from collections import Counter

import random_arrays
from shrinking import assert_seeds_pass


def test_random_array_programs_match_numpy():
    outcomes = assert_seeds_pass(random_arrays, range(150))
    tally = Counter(word for outcome in outcomes for word in outcome.words)
    assert 110 <= tally["returns"] < len(outcomes)
    assert tally["has arguments that overlap"] >= 15

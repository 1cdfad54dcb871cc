"""A short run of the random kernels. `make fuzz-random` is the long one."""

from collections import Counter

import random_kernels
from shrinking import assert_seeds_pass


def test_random_kernels_match_python():
    outcomes = assert_seeds_pass(random_kernels, range(100))
    tally = Counter(word for outcome in outcomes for word in outcome.words)
    # A loop that runs in order, or stops at an exception, says little about the vectorizer.
    assert tally["reaches SIMD"] >= 45
    assert tally["no call raises"] >= 80

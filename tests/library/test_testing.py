"""`vecir.testing.assert_matches`, against references that differ from the kernel."""

import numpy as np
import pytest
from kernel_tools import kernel

from vecir.testing import assert_matches

DOUBLE = "def f(x, out):\n    for i in lanes(len(x)):\n        out[i] = 2 * x[i]\n    return len(x)"


def wrong_element(x, out):
    out[:] = 2 * x
    out[3] += 0.01
    return len(x)


def wrong_for_views(x, out):
    out[:] = 2 * x * (x.strides[0] > 0)
    return len(x)


def wrong_result(x, out):
    out[:] = 2 * x
    return 0


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (wrong_element, r"'as given': argument 'out' at \[3\] is 6.0, but should be 6.01"),
        (wrong_for_views, r"'reversed': argument 'out' at \[1\]"),
        (wrong_result, "the result is 5, but should be 0"),
        (lambda x, out: x[9], "the kernel returned, but the reference raised IndexError"),
    ],
)
def test_assert_matches_names_the_difference(reference, message):
    out = np.zeros(5)
    with pytest.raises(AssertionError, match=message):
        assert_matches(kernel(DOUBLE), np.arange(5.0), out, reference=reference)
    assert not out.any()


def test_assert_matches_takes_tolerances():
    assert_matches(kernel(DOUBLE), np.arange(5.0), np.zeros(5), reference=wrong_element, atol=0.02)

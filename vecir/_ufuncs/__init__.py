"""`vectorize` and `guvectorize`: NumPy ufuncs whose inner loops are kernels."""

from . import calls  # noqa: F401
from .decorators import guvectorize, vectorize

__all__ = ["guvectorize", "vectorize"]

"""`vectorize` and `guvectorize`: NumPy ufuncs whose inner loops are kernels."""

from . import calls  # noqa: F401, since importing it tells the front end how to call them
from .decorators import guvectorize, vectorize

__all__ = ["guvectorize", "vectorize"]

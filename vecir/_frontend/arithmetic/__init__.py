"""Operators and ufuncs on numbers."""

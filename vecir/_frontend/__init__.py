"""Turns a Python function into scalar IR for one mix of argument types.

It knows nothing of vectors: a `lanes` loop is an ordinary loop with a mark on it, so the result,
compiled as it is, is the kernel's one-lane version. docs/architecture.md describes its parts.
"""

"""Modules of IR, their passes, and how MLIR spells types and strings."""

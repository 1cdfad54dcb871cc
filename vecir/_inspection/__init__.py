"""`inspect`: the stages of a compilation, and the loops in them that do the work."""

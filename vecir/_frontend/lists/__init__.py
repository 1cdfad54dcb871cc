"""Lists: how their types are found, how they lie in memory, and what can be done with one."""

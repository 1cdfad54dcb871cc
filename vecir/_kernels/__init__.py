"""`vecir.jit`: kernels, their options and loops, the disk cache, and Numba's spellings."""

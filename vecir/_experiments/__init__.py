"""Running variants of a function on copies of its arguments, to compare and to time them."""

"""What an expression stands for while a kernel is compiled: one class for each kind of value."""

"""What the extension asks of Python during a call: odd arguments, lists, printing and errors."""

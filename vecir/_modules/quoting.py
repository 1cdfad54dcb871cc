"""Users' text as an MLIR string."""

_PLAIN = frozenset(range(ord(" "), ord("~") + 1)) - frozenset(b'"\\')


def quoted(text: str) -> str:
    encoded = text.encode(errors="backslashreplace")
    return '"' + "".join(chr(c) if c in _PLAIN else f"\\{c:02X}" for c in encoded) + '"'

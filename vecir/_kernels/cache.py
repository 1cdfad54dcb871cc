"""The disk cache of object files, for `jit(cache=True)`.

An entry is named by the hash of everything that decides its code, so none can go stale. It holds
a checksum of that name and of the object, and then the object.
"""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

MOST_ENTRIES = 4096
CHECKSUM_BYTES = hashlib.sha256().digest_size

# An entry, or what a killed process left of one. The folder may hold other people's files too.
OWN_FILE = re.compile(r"[0-9a-f]{64}\.vecir(\.\w+)?")


def _path_of(description: bytes) -> Path:
    """Raises RuntimeError for a user who has no home folder."""
    shared = os.environ.get("XDG_CACHE_HOME", "")  # Its specification rules out a relative path.
    folder = os.environ.get("VECIR_CACHE_DIR") or Path(
        shared if os.path.isabs(shared) else "~/.cache", "vecir"
    )
    return Path(folder, f"{hashlib.sha256(description).hexdigest()}.vecir").expanduser()


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


def _trim(folder: Path) -> None:
    """Past the limit, the quarter that was used longest ago goes."""
    names = os.listdir(folder)
    if len(names) <= MOST_ENTRIES:
        return
    last_used = {}
    for name in filter(OWN_FILE.fullmatch, names):
        with suppress(OSError):
            last_used[name] = (folder / name).stat().st_mtime_ns
    if len(last_used) > MOST_ENTRIES:
        for name in sorted(last_used, key=last_used.__getitem__)[: -MOST_ENTRIES * 3 // 4]:
            with suppress(OSError):
                (folder / name).unlink()


def load(description: bytes) -> bytes | None:
    """The object that was stored for this description, if it is whole."""
    try:
        path = _path_of(description)
        entry = path.read_bytes()
    except (OSError, RuntimeError):
        return None
    checksum, code = entry[:CHECKSUM_BYTES], entry[CHECKSUM_BYTES:]
    if checksum != _checksum(path, code):
        return None
    with suppress(OSError):
        os.utime(path)
    return code


def store(description: bytes, code: bytes) -> None:
    """Does nothing if the folder cannot be written."""
    with suppress(OSError, RuntimeError):
        path = _path_of(description)
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(prefix=f"{path.name}.", dir=path.parent)
        try:
            with open(descriptor, "wb") as file:
                file.write(_checksum(path, code) + code)
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
        _trim(path.parent)

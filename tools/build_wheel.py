"""Writes an sdist into dist/, and from it a wheel that carries libLLVM and what that loads.

The licences of those libraries come from their Debian packages.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
COMMON_LICENCES = Path("/usr/share/common-licenses")


def run(*command: str | Path) -> str:
    # auditwheel looks for patchelf on the path.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path})
    if done.returncode:
        raise SystemExit(f"{done.stdout}{done.stderr}{' '.join(map(str, command))} failed.")
    return done.stdout


def run_module(*arguments: str | Path) -> None:
    run(sys.executable, "-m", *arguments)


def only(folder: Path, pattern: str) -> Path:
    (found,) = folder.glob(pattern)
    return found


def linked_libraries(wheel: Path, scratch: Path) -> list[Path]:
    with zipfile.ZipFile(wheel) as archive:
        (extension,) = (name for name in archive.namelist() if name.endswith(".so"))
        listing = run("ldd", archive.extract(extension, scratch))
    return [Path(name).resolve() for name in re.findall(r"=> (/.*) \(0x", listing)]


def copy_licence(library: Path, folder: Path) -> None:
    """With the full texts that it only refers to."""
    # dpkg knows some files under /lib and others under /usr/lib.
    package = run("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}").split(":")[0]
    notice = Path("/usr/share/doc", package, "copyright")
    version = run("dpkg-query", "--show", "--showformat=${Version}\n", package).split()[0]
    shutil.copyfile(notice, folder / f"{package}_{version.replace(':', '-')}.txt")
    for name in re.findall(rf"{COMMON_LICENCES}/([\w.-]*\w)", notice.read_text("utf-8")):
        if (COMMON_LICENCES / name).exists():
            shutil.copyfile(COMMON_LICENCES / name, folder / f"{name}.txt")


def add_licences(unpacked: Path, libraries: list[Path]) -> None:
    folder = only(unpacked, "*.dist-info") / "licenses" / "bundled"
    folder.mkdir(parents=True)
    originals = {library.name: library for library in libraries}
    for bundled in (unpacked / "vecir.libs").iterdir():
        # auditwheel puts a hash into each name.
        copy_licence(originals[re.sub(r"-[0-9a-f]{8}(?=\.)", "", bundled.name)], folder)


def main() -> None:
    if not shutil.which("dpkg-query"):
        raise SystemExit(
            "The wheel is built on Debian or Ubuntu, whose packages hold the licences."
        )
    dist = ROOT / "dist"
    dist.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run_module("build", "--outdir", scratch / "plain", ROOT)
        plain = only(scratch / "plain", "*.whl")
        # Compressing takes long, so it is left to the last step.
        run_module("auditwheel", "repair", "-z", "0", "-w", scratch / "repaired", plain)
        run_module("wheel", "unpack", "-d", scratch / "open", only(scratch / "repaired", "*.whl"))
        unpacked = only(scratch / "open", "*")
        add_licences(unpacked, linked_libraries(plain, scratch))
        run_module("wheel", "pack", "-d", scratch, unpacked)
        for product in (only(scratch / "plain", "*.tar.gz"), only(scratch, "*.whl")):
            print(shutil.move(product, dist / product.name))


if __name__ == "__main__":
    main()

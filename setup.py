"""Builds csrc/ into the extension vecir._core, linked to the system's libLLVM."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SUPPORTED_LLVM = range(14, 23)
C_FLAGS = [
    "-std=c11",
    "-D_GNU_SOURCE",
    "-Icsrc",
    "-O2",
    "-fPIC",
    "-fvisibility=hidden",
    "-Wall",
    "-Wextra",
]
NO_LLVM = f"""\
vecir needs LLVM {SUPPORTED_LLVM[0]} to {SUPPORTED_LLVM[-1]} with its C headers and shared library.
  Debian, Ubuntu:  apt-get install llvm-dev
  Fedora:          dnf install llvm-devel
  conda:           conda install -c conda-forge llvmdev
Or set LLVM_CONFIG to the llvm-config of the one to use."""


@dataclass(frozen=True, order=True)
class Llvm:
    major: int
    include_dir: str
    link_flags: list[str]


def probe_llvm(config: str) -> Llvm | None:
    def ask(*flags: str) -> str:
        return subprocess.run(
            [config, *flags], capture_output=True, text=True, check=True
        ).stdout.strip()

    try:
        major, include_dir = int(ask("--version").split(".")[0]), ask("--includedir")
        libraries, library_dir = ask("--link-shared", "--libs").split(), ask("--libdir")
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None
    if major not in SUPPORTED_LLVM or not Path(include_dir, "llvm-c", "LLJIT.h").exists():
        return None
    return Llvm(major, include_dir, [f"-L{library_dir}", f"-Wl,-rpath,{library_dir}", *libraries])


def find_llvm() -> Llvm:
    chosen = os.environ.get("LLVM_CONFIG")
    newest_first = [f"llvm-config-{major}" for major in reversed(SUPPORTED_LLVM)]
    found = [
        llvm
        for config in ([chosen] if chosen else [*newest_first, "llvm-config"])
        if (llvm := probe_llvm(config))
    ]
    if not found:
        raise SystemExit((f"LLVM_CONFIG={chosen} cannot be used.\n" if chosen else "") + NO_LLVM)
    return max(found)


def is_fresh(target: Path) -> bool:
    """Whether an object file is newer than every file that the compiler read to make it."""
    try:
        rule = target.with_suffix(".d").read_text().replace("\\\n", " ").split(": ", 1)[1]
        inputs = [Path(name.replace("\\ ", " ")) for name in re.split(r"(?<!\\)\s+", rule.strip())]
        return max(path.stat().st_mtime_ns for path in inputs) < target.stat().st_mtime_ns
    except (OSError, IndexError):
        return False


def words_of(variable: str, default: str = "") -> list[str]:
    return shlex.split(os.environ.get(variable, default))


def write_digest(objects: list[str], link_flags: list[str]) -> str:
    """A C file that names this very build, so that no other takes its code from the disk cache."""
    digest = hashlib.sha256(repr(link_flags).encode())
    for name in objects:
        digest.update(Path(name).read_bytes())
    source = Path(objects[0]).with_name("build_digest.c")
    source.write_text(f'const char build_digest[] = "{digest.hexdigest()}";\n')
    return str(source)


class BuildCore(build_ext):
    """Compiles in parallel, and only the files whose inputs or flags have changed."""

    def build_extension(self, ext: Extension) -> None:
        import numpy

        llvm = find_llvm()
        compiler = words_of("CC", "cc")
        # Only these folders may see these headers.
        headers = {
            "codegen": [llvm.include_dir],
            "python": [sysconfig.get_path("include"), numpy.get_include()],
        }

        def compile_source(source: str) -> str:
            includes = [f"-isystem{folder}" for folder in headers.get(Path(source).parts[1], [])]
            command = [*compiler, *C_FLAGS, *includes, *words_of("CFLAGS")]
            digest = hashlib.sha256(repr(command).encode()).hexdigest()[:12]
            target = Path("build", "objects", digest, source).with_suffix(".o")
            if self.force or not is_fresh(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                subprocess.run([*command, "-MD", "-c", source, "-o", target], check=True)
            return str(target)

        output = Path(self.get_ext_fullpath(ext.name))
        output.parent.mkdir(parents=True, exist_ok=True)
        try:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                objects = list(pool.map(compile_source, ext.sources))
            libraries = [
                *llvm.link_flags,
                "-lm",
                "-pthread",
                *words_of("CFLAGS"),
                *words_of("LDFLAGS"),
            ]
            inputs = [*objects, write_digest(objects, libraries), *libraries]
            subprocess.run([*compiler, *C_FLAGS, "-shared", *inputs, "-o", output], check=True)
        except subprocess.CalledProcessError:
            raise SystemExit("The C compiler failed; its messages are above.") from None


if __name__ == "__main__":
    sources = sorted(path.as_posix() for path in Path("csrc").rglob("*.c"))
    setup(ext_modules=[Extension("vecir._core", sources)], cmdclass={"build_ext": BuildCore})

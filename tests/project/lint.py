"""Runs clang-format on every C and C++ file, and clang-tidy on every translation unit, for a target that compiles it.

The first argument is the folder of build trees that tests/run fills. Any others narrow the files to those whose path
contains one of them.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from tree import ROOT, complaints, finish, sources

# A file is read with the first of these builds that compiles it.
BUILDS = ["lint", "cortex-m4f", "cortex-m0", "aarch64"]
# And again for each instruction set that it tests for.
GUARDS = {
    "cortex-m55": "__ARM_FEATURE_MVE|BITFLOCK_HELIUM_FRAMES",
    "aarch64": "__ARM_NEON|BITFLOCK_NEON_FRAMES",
    "cortex-m4f": "__ARM_FEATURE_DSP|__ARM_ARCH_PROFILE|BITFLOCK_DSP_FRAMES",
}
# Flags that Clang lacks, and one that makes clang-tidy suspect every constant of a static constructor.
DROPPED = re.compile(
    r"-fcallgraph-info|-fdump-|-fno-if-conversion|-fno-threadsafe-statics|-fno-allow-store|-fno-single-precision"
)
# The static analyser spends seconds on each function with loops unless its search is cut shorter than by default.
TIDY = [
    "clang-tidy",
    "--quiet",
    *(f"--extra-arg={word}" for word in ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=10000"]),
]


def compile_commands(build: Path) -> dict[Path, list[str]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    return {Path(entry["file"]): shlex.split(entry["command"]) for entry in reversed(entries)}


@cache
def cross_flags(compiler: str, *machine_flags: str) -> list[str]:
    """What Clang needs to read the headers of a GCC cross compiler, all but GCC's own intrinsics."""
    probe = [compiler, *machine_flags, "-E", "-v", "-x", "c++", os.devnull]
    log = subprocess.run(probe, capture_output=True, text=True, check=True).stderr
    folders = [os.path.realpath(folder) for folder in re.findall(r"^ (/\S+)$", log, re.MULTILINE)]
    flags = [f"--target={Path(compiler).name.rsplit('-', 1)[0]}", "-nostdlibinc"]
    for folder in folders:
        if "/c++/" in folder or "/newlib/" in folder:
            flags += ["-isystem", folder]
        elif "/lib/gcc" not in folder:
            flags += ["-idirafter", folder]
    return flags


def flags_of(command: list[str]) -> list[str]:
    flags = [word for word in command[1 : command.index("-o")] if not DROPPED.match(word)]
    if Path(command[0]).name.startswith(("arm-", "aarch64-")):
        flags += cross_flags(command[0], *(flag for flag in flags if flag.startswith("-m")))
    return flags


def readings(path: Path, commands: dict[str, dict[Path, list[str]]]) -> list[list[str]]:
    """The flags of each way in which clang-tidy is to read `path`."""
    text = path.read_text()
    builds = [build for build in BUILDS if path in commands[build]][:1]
    builds += [build for build, guard in GUARDS.items() if re.search(guard, text) and path in commands[build]]
    found = [flags_of(commands[build][path]) for build in dict.fromkeys(builds)]
    outside = [f"-I{ROOT}/include", "-isystem/usr/include/eigen3"]  # For the consumer projects.
    return [[*flags, "-std=c99" if path.suffix == ".c" else "-std=c++17"] for flags in found or [outside]]


def main() -> None:
    commands = {build: compile_commands(Path(sys.argv[1], build)) for build in {*BUILDS, *GUARDS}}
    files = sources("include", "lib", "ports", "tests")
    files = [path for path in files if any(part in str(path.relative_to(ROOT)) for part in sys.argv[2:] or [""])]
    units = sorted((path for path in files if path.suffix in {".c", ".cpp"}), key=lambda path: -path.stat().st_size)
    jobs = [["clang-format", "--dry-run", "--Werror", *map(str, files)]]
    jobs += [[*TIDY, str(unit), "--", *flags] for unit in units for flags in readings(unit, commands)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        finish(len(files), "files", [problem for found in pool.map(complaints, jobs) for problem in found])


if __name__ == "__main__":
    main()

"""What the checks of the source tree share."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE_SUFFIXES = {".c", ".cpp", ".h", ".hpp"}
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror", f"-I{ROOT / 'include'}"]
COMPILERS = {
    "c": [os.environ.get("CC", "cc"), "-std=c99", *STRICT, "-x", "c"],
    "cpp": [os.environ.get("CXX", "c++"), "-std=c++17", *STRICT, "-x", "c++"],
}


def sources(*folders: str) -> list[Path]:
    return sorted(path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in SOURCE_SUFFIXES)


def includes(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE)


def complaints(command: list[str], stdin: str = "", cwd: Path | None = None) -> list[str]:
    """The command's output if it fails, and nothing if it succeeds."""
    run = subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, text=True, check=False)
    return [f"{run.stdout}{run.stderr}{command[0]} exited with status {run.returncode}"] if run.returncode else []


def finish(checked: int, what: str, problems: list[str]) -> None:
    print(*problems, f"{checked} {what} checked, {len(problems)} problems", sep="\n")
    sys.exit(1 if problems or not checked else 0)

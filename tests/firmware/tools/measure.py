"""Runs one measuring program under QEMU, and judges the figures that it prints."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable

import figures


def count_spans(trace: Iterable[str]) -> list[int]:
    """Instructions from each start_counting() to its stop_counting(), in a trace of in_asm and exec."""
    block_sizes: dict[str, int] = {}
    spans: list[int] = []
    translated = total = 0
    for line in trace:
        if line.startswith("0x"):
            translated += 1
        elif line.startswith("Trace"):
            block = line.split(" ", 3)[2]
            if translated:
                block_sizes[block], translated = translated, 0
            if "start_counting" in line:
                total = 0
            elif "stop_counting" in line:
                spans.append(total)
            else:
                total += block_sizes[block]
    return spans


def run_on_linux(command: list[str]) -> str:
    with tempfile.TemporaryFile("w+") as output:
        traced = [command[0], "-d", "in_asm,exec,nochain", *command[1:]]
        with subprocess.Popen(traced, stdout=output, stderr=subprocess.PIPE, text=True) as qemu:
            spans = count_spans(qemu.stderr or [])
        if qemu.returncode:
            sys.exit(f"{command[-1]} exited with status {qemu.returncode}")
        output.seek(0)
        reports = re.findall(r"^(\S+) /(\d+)$", output.read(), re.MULTILINE)
    return "".join(f"{name} {round(span / int(items))}\n" for (name, items), span in zip(reports, spans, strict=True))


def run_on_cortex_m(command: list[str]) -> str:
    run = subprocess.run([*command, "-icount", "shift=7,sleep=off"], capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(f"{run.stdout}{run.stderr}{command[-1]} exited with status {run.returncode}")
    return run.stdout


def main() -> None:
    parser = figures.argument_parser(__doc__)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="QEMU, its options and the program")
    args = parser.parse_args()
    run = run_on_cortex_m if "system" in args.command[0] else run_on_linux
    figures.judge(figures.parse(run(args.command)), args, [])


if __name__ == "__main__":
    main()

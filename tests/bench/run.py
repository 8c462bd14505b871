#!/usr/bin/python3
"""Builds the benchmarks, runs them beside their peers on one thread, and prints the table of ratios.

    tests/bench/run.py                      everything, in a few minutes
    tests/bench/run.py sdp --filter 'n = 256'
    tests/bench/run.py --gset DIR --write   also replaces the table in docs/benchmarks.md
"""
import argparse
import json
import os
import platform
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PAGE = ROOT / "docs" / "benchmarks.md"
BEGIN, END = "<!-- table -->\n", "<!-- end of table -->\n"
OUTRUN = "slower than another peer"  # The one reason for which a contender may be missing from the page.
HELD = "Frames of int16, held to AVX2"
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


@dataclass
class Timing:
    work: str
    case: str
    contender: str
    iteration: float  # Seconds.
    item: float  # Seconds; the iteration if it counts no items.
    target: float | None
    uses: dict[str, float]
    misplaced: float | None

    @property
    def ours(self) -> bool:
        return self.contender.startswith("bitflock")


def parse(run: dict) -> Timing:
    work, case, contender = run["name"].split("/")[:3]
    clock = "real_time" if re.search("/(real|manual)_time", run["name"]) else "cpu_time"
    iteration = run[clock] * SECONDS[run["time_unit"]]
    item = 1 / run["items_per_second"] if "items_per_second" in run else iteration
    uses = {key.removeprefix("uses "): value for key, value in run.items() if key.startswith("uses ")}
    return Timing(work, case, contender, iteration, item, run.get("target"), uses, run.get("misplaced"))


def run_once(program: Path, pattern: str, options: argparse.Namespace, environment: dict[str, str]) -> dict[str, Timing]:
    report = program.with_suffix(".json")
    subprocess.run([program, f"--benchmark_filter={pattern}", f"--benchmark_min_time={options.seconds}",
                    f"--benchmark_out={report}"], env=environment, stdout=sys.stderr, check=True)
    runs = json.loads(report.read_text() or "{}").get("benchmarks", [])
    for run in runs:
        if run.get("error_occurred"):
            if options.write and run["error_message"] != OUTRUN:
                sys.exit(f"{PAGE.name} is unchanged, because of {run['name']}: {run['error_message']}")
            print(f"left out: {run['name']}: {run['error_message']}", file=sys.stderr)
    return {run["name"]: parse(run) for run in runs if not run.get("error_occurred")}


def measure(program: Path, options: argparse.Namespace, environment: dict[str, str]) -> list[Timing]:
    """Other load only ever slows a timing, so short ones are taken again, some seconds apart, and the best is kept."""
    best = run_once(program, f"{options.filter}|^limit/", options, environment)
    short = [re.sub(r"[][.^$*+?(){}|]", r"\\\g<0>", name) for name, timing in best.items() if timing.iteration < 0.1]
    for _ in range(options.rounds - 1 if short else 0):
        for name, timing in run_once(program, f"^({'|'.join(short)})$", options, environment).items():
            best[name] = min(best[name], timing, key=lambda candidate: candidate.item)
    return list(best.values())


def has_avx512() -> bool:
    return "avx512f" in Path("/proc/cpuinfo").read_text()


def measure_held(program: Path, options: argparse.Namespace, environment: dict[str, str]) -> list[Timing]:
    """Frames again, with OpenBLAS held to AVX2. The program sees that, and holds bitflock's kernels to it too."""
    held = argparse.Namespace(**vars(options) | {"filter": f"^{HELD}/"})
    timings = measure(program, held, environment | {"OPENBLAS_CORETYPE": "Haswell"})
    return [t for t in timings if t.work == HELD and re.search(options.filter, f"{t.work}/{t.case}/{t.contender}")]


def figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def duration(seconds: float) -> str:
    unit = next((unit for unit in ("s", "ms", "us") if seconds >= SECONDS[unit]), "ns")
    return f"{figure(seconds / SECONDS[unit])} {unit.replace('us', 'µs')}"


def cells(timing: Timing, timings: list[Timing]) -> dict[str, str]:
    variant = timing.contender.removeprefix("bitflock").strip(" ,")
    row = {"Case": ", ".join(filter(None, [timing.case, variant])), "bitflock": duration(timing.item)}
    peers = [other for other in timings if (other.work, other.case) == (timing.work, timing.case) and not other.ours]
    if peers:
        peer = min(peers, key=lambda other: other.item)
        ratio = peer.item / timing.item
        row |= {"Fastest peer": f"{duration(peer.item)} ({peer.contender})", "Ratio": f"{figure(ratio)}x"}
        if timing.target:
            row["Target"] = f"{figure(timing.target)}x" + ("" if ratio >= timing.target else ", **missed**")
        if timing.misplaced is not None and peer.misplaced is not None:
            row["Misplaced, ours / the peer's"] = f"{timing.misplaced:.0f} / {peer.misplaced:.0f}" + (
                ", **missed**" if timing.misplaced > peer.misplaced else "")
    for limit in timings:
        if limit.work == "limit" and limit.case in timing.uses:
            row["Share of the limit"] = f"{timing.uses[limit.case] * limit.item / timing.iteration:.0%} ({limit.case})"
    return row


def markdown(title: str, rows: list[dict[str, str]]) -> str:
    columns = list(dict.fromkeys(column for row in sorted(rows, key=len, reverse=True) for column in row))
    lines = [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in rows)]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def tables(timings: list[Timing]) -> str:
    works: dict[str, list[dict[str, str]]] = {}
    for timing in timings:
        if timing.ours:
            works.setdefault(timing.work, []).append(cells(timing, timings))
    works["This machine's limits"] = [{"Resource": limit.case, "Billions a second": figure(1e-9 / limit.item)}
                                      for limit in timings if limit.work == "limit"]
    return "\n".join(markdown(work, rows) for work, rows in works.items() if rows)


def machine(build: Path) -> str:
    processor = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", processor)
    widest = " with AVX-512" if "avx512f" in processor else " with AVX2" if "avx2" in processor else ""
    compiler = re.search(r"CMAKE_CXX_COMPILER:\w+=(.*)", (build / "CMakeCache.txt").read_text())[1]
    version = subprocess.run([compiler, "--version"], capture_output=True, text=True, check=True).stdout.splitlines()[0]
    return f"Measured on {name[1] if name else platform.machine()}{widest}, built with {version}.\n"


def main() -> None:
    known = sorted(source.stem for source in HERE.glob("*.cpp"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="*", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--filter", default=".", help="a regular expression for work/case/contender")
    parser.add_argument("--gset", type=Path, help="a folder with G1.mtx, G14.mtx, G22.mtx, G43.mtx and maxG11.mtx")
    parser.add_argument("--seconds", type=float, default=0.04, help="the least time to spend on each timing")
    parser.add_argument("--rounds", type=int, default=3, help="how often to take each timing under 0.1 s")
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "bench", help="the build folder")
    parser.add_argument("--no-build", action="store_true", help="run the programs as they are")
    parser.add_argument("--write", action="store_true", help=f"replace the table in {PAGE.relative_to(ROOT)}")
    options = parser.parse_args()
    if options.write and (options.programs or options.filter != "."):
        parser.error("--write needs a whole run")
    if unknown := set(options.programs) - set(known):
        parser.error(f"no such program: {', '.join(unknown)}")

    build = options.build.resolve()
    programs = [build / "tests" / "bench" / f"bench_{name}" for name in dict.fromkeys([*(options.programs or known), "limits"])]
    if not options.no_build:
        subprocess.run(["cmake", "-S", ROOT, "-B", build, "-DBITFLOCK_BUILD_BENCHMARKS=ON"], stdout=sys.stderr, check=True)
        targets = ["--target", "bitflock_command", *(program.name for program in programs)]
        subprocess.run(["cmake", "--build", build, "--parallel", str(os.cpu_count()), *targets], stdout=sys.stderr, check=True)

    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1",
                                "BITFLOCK_COMMAND": str(build / "bin" / "bitflock")}
    environment.pop("OPENBLAS_CORETYPE", None)  # It could hold a peer to kernels that are slower than its best.
    if options.gset:
        environment["BITFLOCK_GSET"] = str(options.gset)
    timings = [timing for program in programs for timing in measure(program, options, environment)]
    if "accumulate" in (options.programs or known) and has_avx512():
        timings += measure_held(build / "tests" / "bench" / "bench_accumulate", options, environment)
    text = f"{machine(build)}\n{tables(timings)}"
    print(text)
    if options.write:
        page = PAGE.read_text()
        PAGE.write_text(page[:page.index(BEGIN)] + BEGIN + text + page[page.index(END):])


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Runs the fuzzers from fresh seeds. Any input that fails is left in BUILD/tests/fuzz/.

    cmake --preset asan -DBITFLOCK_BUILD_TESTS=ON -DBITFLOCK_BUILD_FUZZERS=ON && cmake --build --preset asan
    tests/fuzz/run.py build/asan
"""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORDS = r"""true NA #N/A nan inf 1e38 1.234,5 1,234 \xe2\x88\x92 \xef\xbb\xbf sep=; \x0d\x0a 2024-01-02 T10:00:00.5 +01:00
time channel value total source target weight {} pattern array general integer True '>f2' '<i8' '|b1'""".split()


def simulate(command: Path, *words: str) -> bytes:
    return subprocess.run([command, "simulate", *words], capture_output=True, check=True).stdout


def seeds(target: str, command: Path, scratch: Path) -> list[bytes]:
    """Valid inputs, each behind the bytes that choose its options."""
    stream = ["sensors", "--channels", "4", "--samples", "12"]
    graph = ["gaussian-sbm", "--nodes", "4"]
    bits, levels = simulate(command, *stream), simulate(command, *stream, "--levels")
    if target == "table":
        long = "".join(f"2024-01-02 10:00:{i // 3:02},{'abc'[i % 3]},{i % 2}\n" for i in range(18))
        changes = "Time [s],a,b\n" + "".join(f"{i * i / 7:.3f},{i % 2},{i // 2 % 2}\n" for i in range(8))
        texts = [
            bits,
            levels,
            long.encode(),
            changes.encode(),
            b",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n",
            b'Title\n# note\n"a";b;c\nV;V;V\n1,5;;on\n2,5;3;off\n',
        ]
        return [bytes([0, layout]) + text for text in texts for layout in range(7)]
    if target == "edges":
        return [
            b"\0" + text for text in (simulate(command, *graph, "--format", "edges"), b'source,target\na,"b c"\nd\n')
        ]
    if target == "matrix_market":
        array = b"%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n"
        return [b"\0" + simulate(command, *graph), b"\0" + array]
    if target == "arrays":
        arrays = [simulate(command, *words, "--format", "npy") for words in (stream, [*stream, "--levels"], graph)]
        return [bytes([layout]) + array for array in arrays for layout in range(4)] + [b"\xf0\x09abcd"]
    snapshots = []
    for text, options in (
        (bits, []),
        (bits, ["--half-life", "9"]),
        (levels, []),
        (levels, ["--detrend", "4", "--half-life", "9"]),
    ):
        subprocess.run(
            [command, "detect", "-", "--save", scratch / "seed", *options], input=text, capture_output=True, check=True
        )
        snapshots += [bytes([choice]) + (scratch / "seed").read_bytes() for choice in (0, 14)]
    return snapshots


def main() -> None:
    known = sorted(source.stem for source in HERE.glob("*.cpp"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("targets", nargs="*", default=known, help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--runs", type=int, help="stop after this many inputs, from a fixed seed")
    options = parser.parse_args()
    folder = options.build.resolve() / "tests" / "fuzz"
    limits = [f"-runs={options.runs}", "-seed=1"] if options.runs else [f"-max_total_time={options.seconds}"]
    failures = 0
    for target in options.targets:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            (scratch / "corpus").mkdir()
            (scratch / "words").write_text("".join(f'"{word}"\n' for word in WORDS))
            for number, seed in enumerate(seeds(target, folder.parents[1] / "bin" / "bitflock", scratch)):
                (scratch / "corpus" / str(number)).write_bytes(seed)
            failures += 0 != subprocess.call(
                [
                    folder / f"fuzz_{target}",
                    scratch / "corpus",
                    f"-dict={scratch / 'words'}",
                    "-max_len=2048",
                    "-print_final_stats=1",
                    *limits,
                ],
                cwd=folder,
            )
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()

"""Turns the figures of a test run into baselines, and the baselines into the tables of docs/footprint.md."""

import argparse
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import figures

PAGE = figures.FOLDER.parents[1] / "docs" / "footprint.md"
CORES = {f"cortex-{core.lower()}": core for core in ["M0", "M3", "M4F", "M7", "M33", "M55"]}
LINUX = {"aarch64": "AArch64", "armhf": "32-bit ARM"}
CHANNELS = [16, 64, 128, 256]
KINDS = [(f"p{channels}", str(channels)) for channels in CHANNELS]
KINDS += [("batch32_p64", "64, `batch` 32"), ("real_p128", "128, real input"), ("sdp_p128", "128, SDP")]
KINDS += [("Os_p64", "64, -Os"), ("Os_p128", "128, -Os")]

# Instructions of the best CMSIS-DSP route, measured once; docs/footprint.md gives the method.
CMSIS_DSP = {
    "accumulate_p64": ("Accumulate a sample, 64 channels", {"M0": 14915, "M4F": 3966, "M55": 743}),
    "accumulate_p128": ("Accumulate a sample, 128 channels", {"M0": 59081, "M4F": 13398, "M55": 2760}),
    "product_p128": ("Matrix times vector, 128 channels", {"M0": 2820620, "M4F": 45708, "M55": 12640}),
}


def write_baseline(builds: Path, preset: str) -> None:
    records = sorted((builds / preset / "tests/firmware/figures").glob("*.txt"))
    if not records:
        sys.exit(f"{preset} gave no figures")
    lines = [line for record in records for line in record.read_text().splitlines(keepends=True)]
    figures.baseline_path(preset).write_text("".join(dict.fromkeys(lines)))


def read_baseline(preset: str) -> figures.Figures:
    return figures.parse(figures.baseline_path(preset).read_text())


def markdown(header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    cells = [[f"{cell:,}" if isinstance(cell, int) else cell for cell in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


class Tables:
    """Each public method gives the table of that name."""

    def __init__(self) -> None:
        self._figures = {preset: read_baseline(preset) for preset in CORES | LINUX}
        self._shown: set[str] = set()

    def _get(self, preset: str, name: str) -> int | str:
        self._shown.add(name)
        return self._figures[preset].get(name, "")

    def _by_core(self, title: str, rows: Iterable[tuple[str, str]]) -> str:
        return markdown(
            [title, *CORES.values()], ([label, *(self._get(core, name) for core in CORES)] for name, label in rows)
        )

    def following(self) -> str:
        rows = [
            ("follow_p64", "Instructions a sample, all told"),
            ("follow_noise_p64", "The same on noise"),
            ("follow_health_p64", "The same with `health`"),
            ("update_p64", "Instructions for an update with nothing changed"),
            ("shortest_period_p64", "Fewest instructions between samples"),
            ("settled_at_p64", "Samples until `settled`"),
            ("moves_seen_after_p64", "Samples until all four moves are reported"),
            ("ram_follow_p64", "RAM, queue included"),
            ("ram_follow_health_p64", "The same with `health`"),
            ("flash_follow_O2", "Flash"),
            ("flash_follow_health_O2", "The same with `health`"),
            ("flash_follow_Os", "Flash, if built with -Os instead"),
            ("flash_follow_health_Os", "The same with `health`"),
        ]
        return self._by_core("Figure", rows)

    def stages(self) -> str:
        names = [name for name in self._figures["cortex-m0"] if name.startswith("flash_in_")]
        return self._by_core("Bytes", [(name, name.removeprefix("flash_in_")) for name in names])

    def ram(self) -> str:
        kinds = [*KINDS, ("ising_p128", "128, `Model::ising`")]
        rows = [[label, self._get("cortex-m4f", f"ram_{kind}")] for kind, label in kinds]
        return markdown(["Channels", "Bytes"], (row for row in rows if "-Os" not in str(row[0])))

    def flash(self) -> str:
        images = {
            "spectral": "Spectral detector",
            "c": "The C example",
            "sdp": "SDP and proof, on top",
            "real": "Real input",
        }
        rows = [
            (f"flash_{name}_{level}", f"{label}, -{level}") for level in ["Os", "O2"] for name, label in images.items()
        ]
        return self._by_core("Bytes", rows)

    def stack(self) -> str:
        bounds = [(f"stack_bound_{level}", f"Bound on any call, -{level}") for level in ["Os", "O2"]]
        return self._by_core(
            "Bytes", [*bounds, ("stack_painted_Os", "Painted, -Os"), ("stack_painted_O2", "Painted, -O2")]
        )

    def detection(self) -> str:
        rows = [(f"push_{kind}", f"Push a sample: {label}") for kind, label in KINDS]
        rows += [(f"solve_{kind}", f"First solve: {label}") for kind, label in KINDS]
        rows += [(f"warm_solve_p{channels}", f"Next solve: {channels}") for channels in CHANNELS]
        return self._by_core("Work: channels", rows)

    def latency(self) -> str:
        steps = [(f"longest_step_{kind}", f"Longest `step(5000)`: {label}") for kind, label in KINDS if "128" in kind]
        return self._by_core("Work: channels", [("queue_push_p64", "Queue a sample: 64"), *steps])

    def cmsis(self) -> str:
        rows = []
        for name, (label, peers) in CMSIS_DSP.items():
            for core, peer in peers.items():
                preset = f"cortex-{core.lower()}"
                ours = self._get(preset, name)
                rows.append(
                    [
                        f"{label}, {core}",
                        ours,
                        figures.limit_for(preset, name) or "",
                        peer,
                        f"{peer / int(ours):.1f}x" if ours else "",
                    ]
                )
        return markdown(["Work", "bitflock", "Target", "CMSIS-DSP", "Ratio"], rows)

    def neon(self) -> str:
        rows = [
            [f"`{name.removesuffix('_neon')}`, {label}", ours, plain, f"{plain / ours:.1f}x"]
            for preset, label in LINUX.items()
            for name, ours in self._figures[preset].items()
            if name.endswith("_neon") and (plain := self._figures[preset].get(name.removesuffix("neon") + "plain"))
        ]
        return markdown(["Work", "NEON", "Plain", "Ratio"], rows)

    def others(self) -> str:
        return self._by_core(
            "Figure", [(name, f"`{name}`") for name in self._figures["cortex-m4f"] if name not in self._shown]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, help="the folder of build trees")
    parser.add_argument("presets", nargs="*", help="those that were run")
    args = parser.parse_args()
    for preset in args.presets:
        write_baseline(args.builds, preset)
    tables = Tables()
    marked_table = re.compile(r"(<!-- table: (\w+) -->\n\n)(?:\|.*\n)*")
    PAGE.write_text(marked_table.sub(lambda found: found[1] + getattr(tables, found[2])(), PAGE.read_text()))


if __name__ == "__main__":
    main()

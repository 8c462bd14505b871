"""Inspects linked images for heap, exceptions, double precision, mutable globals, flash and stack."""

import argparse
import re
from collections import Counter
from pathlib import Path

import figures
from call_graph import CallGraph
from image import Image, binutil, demangle
from measure import run_on_cortex_m

HEAP_OR_EXCEPTIONS = re.compile(r"_?(malloc|calloc|realloc|free|sbrk)(_r)?|_Z(nw|na|dl|da).*|__cxa_.*|_Unwind_.*")
DOUBLE_HELPER = re.compile(r"__aeabi_(c?d[a-z2]+|[a-z]+2d)|__[a-z]+df[a-z]*\d?")
# What each image must not link, because its configuration does not use it.
FRAME_VALUES, FRAME_BITS = ".*(MomentFrames|FrameScale|k[A-Z][a-z]+Frames).*", ".*(Levels.*convert|convert_frames).*"
LEFT_OUT = {
    "spectral": f"{FRAME_VALUES}|{FRAME_BITS}",
    "real": f"{FRAME_VALUES}|{FRAME_BITS}",
    "c": f"{FRAME_VALUES}|{FRAME_BITS}",
    "frames": FRAME_BITS,
    "frame_bits": f"{FRAME_VALUES}|.*MomentAccumulator.*",
}


def linked(image: Image, pattern: re.Pattern[str]) -> list[str]:
    return [f"{image.path.name} links {symbol.name}" for symbol in image.symbols if pattern.fullmatch(symbol.name)]


def double_precision(image: Image) -> list[str]:
    """Its helpers, or its instructions on a core that has them."""
    names = [
        function.names[0]
        for function in image.functions.values()
        if any(".f64" in mnemonic and not mnemonic.startswith("vmov") for mnemonic, _ in function.instructions)
    ]
    return linked(image, DOUBLE_HELPER) + [f"{image.path.name}: {name} uses double" for name in demangle(names)]


def mutable_globals(library: Path) -> list[str]:
    rows = re.findall(r"^(\S+):\w+ (?:[bBdD] |t (?=_GLOBAL__sub_I))(\S+)$", binutil("nm", "-A", library), re.MULTILINE)
    return [f"{place} has a mutable global or a static constructor: {name}" for place, name in rows]


def slow_floats(library: Path) -> list[str]:
    """Where the library has float routines of its own, the files that call the compiler's instead."""
    called = binutil("nm", "-A", "--undefined-only", library)
    slow = re.findall(r"^(\S+): +U __aeabi_f(?:add|sub|mul|div|cmp[lg][te])$", called, re.MULTILINE)
    return [f"{place} lacks support/strict_float.hpp" for place in set(slow) if "bitflock_soft_multiply" in called]


def print_largest(image: Image, base: Image) -> None:
    shared = {symbol.name for symbol in base.symbols}
    symbols = list(
        {symbol.address: symbol for symbol in image.symbols if symbol.size and symbol.name not in shared}.values()
    )
    sizes: Counter[str] = Counter()
    for symbol, name in zip(symbols, demangle([symbol.name for symbol in symbols])):
        sizes[name] += symbol.size if symbol.kind == "FUNC" else 0
    print(
        f"Largest in {image.path.name}:",
        ", ".join(f"{name} ({size})" for name, size in sizes.most_common() if size >= 100),
    )


def flash_by_stage(image: Image, base: Image) -> figures.Figures:
    """By the folder of lib/ that defines each symbol. The rest is set-up, libgcc's and newlib's routines, and padding."""
    listing = binutil("nm", "--print-size", "--line-numbers", image.path)
    rows = re.findall(r"^(\w+) (\w+) [TtRrWV] \S+\t.*/lib/(\w+)/[\w/]+\.[ch]pp:", listing, re.MULTILINE)
    sizes: Counter[str] = Counter()
    for _, size, stage in set(rows):
        sizes[stage] += int(size, 16)
    rest = image.flash_bytes - base.flash_bytes - sizes.total()
    return {f"flash_in_{stage}": size for stage, size in [*sizes.most_common(), ("runtime", rest)]}


def print_deepest(graph: CallGraph, chains: list[tuple[int, tuple[int, ...]]]) -> None:
    """The worst chain, and the next few that do not end as one already shown does."""
    endings: dict[tuple[int, ...], str] = {}
    for depth, chain in chains:
        endings.setdefault(chain[-3:], f"Stack of {depth}: {graph.describe(chain)}")
    print(*list(endings.values())[:4], sep="\n")


def main() -> None:
    parser = figures.argument_parser(__doc__)
    parser.add_argument("--level", required=True, help="of optimisation: O2 or Os")
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--objects", type=Path, required=True, help="the folder of the library's object files")
    parser.add_argument("--images", type=Path, required=True, help="the folder of the images NAME_LEVEL.elf")
    parser.add_argument("qemu", nargs=argparse.REMAINDER, help="the command that runs an image")
    args = parser.parse_args()
    images = {path.stem.rpartition("_")[0]: Image(path) for path in sorted(args.images.glob(f"*_{args.level}.elf"))}
    whole, empty, painted = images.pop("whole"), images.pop("empty"), images.pop("painted")

    problems = mutable_globals(args.library) + slow_floats(args.library) + linked(whole, HEAP_OR_EXCEPTIONS)
    for image in [painted, *images.values()]:
        problems += linked(image, HEAP_OR_EXCEPTIONS) + double_precision(image)

    for name, pattern in LEFT_OUT.items():
        problems += linked(images[name], re.compile(pattern))

    graph = CallGraph(whole, args.objects)
    chains = sorted(map(graph.deepest, graph.compiled), reverse=True)
    problems += sorted(graph.problems)
    print_deepest(graph, chains)
    used = figures.parse(run_on_cortex_m([*args.qemu, str(painted.path)]))["stack_painted"]
    if used > chains[0][0]:
        problems.append(f"{used} bytes of stack were used, so the call graph has missed something")
    found = {f"stack_bound_{args.level}": chains[0][0], f"stack_painted_{args.level}": used}

    run_on_cortex_m([*args.qemu, str(images.pop("demo").path)])
    run_on_cortex_m([*args.qemu, str(images["c"].path)])

    # Each image's flash is what it adds to the empty one, but the SDP's is what it adds to the spectral detector.
    for name, image in images.items():
        base = images["spectral"] if name == "sdp" else empty
        found[f"flash_{name}_{args.level}"] = image.flash_bytes - base.flash_bytes
        if name in {"spectral", "sdp"}:
            print_largest(image, base)
    if args.level == "Os":
        found |= flash_by_stage(images["spectral"], empty)
    figures.judge(found, args, problems)


if __name__ == "__main__":
    main()

"""Input past a limit is refused at once in little memory, and memory does not grow with the samples."""

import os
import re
import resource
import unittest
from pathlib import Path
from typing import Any

from harness import NAMES, SANITIZED, CommandTest, npy, readings, samples, table

CAP = {resource.RLIMIT_AS: 256 << 20, resource.RLIMIT_CPU: 30 if SANITIZED else 2}
BANNER = "%%MatrixMarket matrix "


class Refusals(CommandTest):
    def test_headers_that_claim_too_much(self) -> None:
        for content, message in [
            (BANNER + "coordinate real symmetric\n1000000000 1000000000 5\n", "1,000,000,000 nodes are past the limit"),
            (BANNER + "coordinate real symmetric\n1000 1000 99999999999\n", "entries are past the limit"),
            (BANNER + "coordinate real symmetric\n1000000 1000000 900000000\n2 1 1\n", "ends after 1 of"),
            (BANNER + "array real general\n1000000 1000000\n", "entries are past the limit"),
            (npy([[0]], shape=(5, 10**9)), "channels are past the limit"),
            (npy([[0]], shape=(10**9, 10**9)), "past any limit"),
            (npy([[0]], shape=(10**12, 4)), "cut short"),
            (b"\x93NUMPY\x02\0\xff\xff\xff\xff", "header"),
            (table([[0, 1] * 20_000] * 2, None), "40,000 channels are past the limit of 32,768"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.bitflock("detect", "-", stdin=content, status=1, limits=CAP).err)
        self.refused(b"", "past the limit", "--channels", 10**9, name="a.bits", limits=CAP)

    def test_a_line_without_end(self) -> None:
        for start, piece, options in [
            (b"", b"0,", []),
            (table(samples()).encode(), b"1", []),
            (b'a,"', b"x\n", []),
            (b"a b\n", b"c", ["--format", "edges"]),
            (BANNER.encode(), b" ", []),
        ]:
            with self.subTest(piece):
                process = self.start("detect", "-", *options, limits=CAP, bufsize=0)
                assert process.stdin
                with self.assertRaises(BrokenPipeError):
                    process.stdin.write(start)
                    for _ in range(64):
                        process.stdin.write(piece * (1 << 20))
                self.assertRegex(self.finish(process, status=1).err, r"line \d+.*(limit of 16 MiB|never closed)")

    def test_too_many_cells(self) -> None:
        for piece in "0,", "0 ", '"",':
            self.refused(piece * 3_000_000, "more cells than the limit", limits=CAP)

    @unittest.skipIf(SANITIZED, "needs a cap on memory")
    def test_too_little_memory(self) -> None:
        self.refused(
            bytes(2048), r"not enough memory: this input needs \d+ MiB", "--channels", 16384, name="a.bits", limits=CAP
        )


@unittest.skipIf(SANITIZED, "a sanitizer's memory is not the command's")
class Memory(CommandTest):
    def peak_kilobytes(self, head: bytes, block: bytes, repeats: int, *options: Any) -> int:
        """Read from /proc while the input is still open, since a child's rusage includes the parent's memory."""
        process = self.start("detect", "-", *options)
        assert process.stdin
        process.stdin.write(head + block * repeats)
        process.stdin.flush()
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        assert peak
        self.finish(process)
        return int(peak[1])

    def test_ten_times_the_samples_take_the_same_memory(self) -> None:
        head = table([]).encode()
        events = table([[0, name] for name in NAMES] * 250, None).encode()
        for start, block, options in [
            (head, table(samples(1000), None).encode(), []),
            (head, table(readings(), None).encode(), []),
            (b"", os.urandom(16000), ["--channels", 64]),
            (b"", events, ["--layout", "events", "--bin", 1]),
        ]:
            small, large = (self.peak_kilobytes(start, block, repeats, *options) for repeats in (50, 500))
            self.assertLess(large, small + 1024)

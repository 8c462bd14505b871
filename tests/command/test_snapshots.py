"""Saving, resuming and merging, and what survives a crash, a full disk or a closed pipe."""

import os
import resource
import shutil
import signal
import struct
import subprocess
import time
import unittest
import zlib
from pathlib import Path

from harness import BITFLOCK, NAMES, CommandTest, packed, readings, samples, table

HEADER_BYTES, TIMELINE_BYTES = 44, 60
BITS = samples()
GAPS = [["" if (7 * i + j) % 13 == 0 else bit for j, bit in enumerate(row)] for i, row in enumerate(BITS)]


def state_of(snapshot: bytes) -> tuple[int, bytes]:
    """The channels, and all that follows the attachment, by the layout in docs/snapshots.md."""
    channels, _, _, attachment = struct.unpack_from("<IIII", snapshot, 20)
    return channels, snapshot[HEADER_BYTES + (attachment + 3) // 4 * 4 :]


def exact_counts(snapshot: bytes) -> tuple[int, tuple[int, ...]]:
    """The samples, and how often each pair of channels differed."""
    channels, state = state_of(snapshot)
    pairs = struct.unpack_from(f"<{channels * (channels - 1) // 2}I", state, TIMELINE_BYTES + 32 * channels)
    return struct.unpack_from("<Q", snapshot, 36)[0], pairs


def with_attachment(snapshot: bytes, attachment: bytes) -> bytes:
    channels, state = state_of(snapshot)
    fields = snapshot[16:32] + struct.pack("<I", len(attachment)) + snapshot[36:HEADER_BYTES]
    body = snapshot[:12] + struct.pack("<I", zlib.crc32(fields)) + fields + attachment
    body += state[: TIMELINE_BYTES + 32 * channels + 2 * channels * (channels - 1)]
    body += bytes(-(len(body) + 4) % 32)
    return body + struct.pack("<I", zlib.crc32(body))


class Resuming(CommandTest):
    def test_a_snapshot_gives_its_stream_s_result(self) -> None:
        for rows in BITS, GAPS, readings():
            reference = self.detect(table(rows), "--save", "s.snapshot")
            self.assert_same(self.bitflock("detect", "s.snapshot"), reference)
            self.assert_same(self.bitflock("detect", "-", stdin=self.read("s.snapshot")), reference)

    def test_parts_of_any_kind_resume_and_merge_as_one_stream(self) -> None:
        for low in 0, -1:
            bits, gaps = ([[low if x == 0 else x for x in row] for row in rows] for rows in (BITS, GAPS))
            numbers = [[x + (0, 0.25, 0, -0.25)[i % 4] for x in row] for i, row in enumerate(bits)]
            kinds = {"bits": bits, "gaps": gaps, "numbers": numbers}
            for first, second in map(
                str.split, ["bits bits", "bits gaps", "gaps bits", "bits numbers", "numbers bits", "gaps numbers"]
            ):
                with self.subTest(low=low, first=first, second=second):
                    parts = [kinds[first][:150], kinds[second][150:]]
                    reference = self.detect(table(parts[0] + parts[1]))
                    self.detect(table(parts[0]), "--save", "1.snapshot")
                    self.assert_same(self.detect(table(parts[1]), "--resume", "1.snapshot"), reference)
                    self.detect(table(parts[1]), "--save", "2.snapshot")
                    merged = self.bitflock("merge", "1.snapshot", "2.snapshot", "--output", "-").raw
                    # Lags across the seam are unknown, which moves single margins.
                    self.assert_same(self.bitflock("detect", "-", stdin=merged), reference, slack=2)
                    if low == -1:
                        # The fitted coupling depends on the sums alone, and on the means that stand in for gaps.
                        whole = self.detect(table(parts[0] + parts[1]), "--model", "ising", "--json").json
                        joined = self.bitflock("detect", "-", "--model", "ising", "--json", stdin=merged).json
                        self.assertAlmostEqual(joined["beta"], whole["beta"], delta=0.02)

    def test_one_command_starts_and_restarts_with_the_saved_half_life(self) -> None:
        options = ["--resume", "s.snapshot", "--save", "s.snapshot"]
        self.detect(table(BITS[:120]), *options, "--half-life", 90)
        self.assert_same(self.detect(table(BITS[120:]), *options), self.detect(table(BITS), "--half-life", 90))
        self.refused(table(BITS), "made with --half-life 90", *options, "--half-life", 50)
        self.refused(table(BITS), "absent.snapshot: cannot open", "--resume", "absent.snapshot")

    def test_channels_must_match(self) -> None:
        self.detect(table(GAPS), "--save", "s.snapshot")
        spins = [[-1 if x == 0 else x for x in row] for row in GAPS]
        for text, message in [
            (table(BITS, NAMES[::-1]), 'number 1 is "hotel" here, but "alpha" before'),
            (table([row[:7] for row in BITS], NAMES[:7]), "7 here, but 8 before"),
            (table(spins), "off is written"),
        ]:
            self.detect(text, "--save", "other.snapshot")
            self.assertIn(
                message, self.bitflock("merge", "s.snapshot", "other.snapshot", "-o", "both.snapshot", status=1).err
            )
            self.assertFalse((self.folder / "both.snapshot").exists())
        self.refused(table(BITS, NAMES[::-1]), "do not match", "--resume", "s.snapshot")
        self.assertIn(
            "twice", self.bitflock("merge", "s.snapshot", "./s.snapshot", "-o", "both.snapshot", status=2).err
        )

    def test_counts_go_on_however_off_is_written(self) -> None:
        spins = table([[bit or -1 for bit in row] for row in BITS[100:]])
        self.detect(table(BITS[:100]), "--save", "s.snapshot")
        self.assert_same(self.detect(spins, "--resume", "s.snapshot"), self.detect(table(BITS)))
        self.detect(table(GAPS[:100]), "--save", "s.snapshot")
        self.refused(spins, "--on 1 --off=-1", "--resume", "s.snapshot")
        self.assert_same(
            self.detect(spins, "--resume", "s.snapshot", "--on", 1, "--off=-1"),
            self.detect(table(GAPS[:100] + BITS[100:])),
        )

    def test_numbered_channels_take_names(self) -> None:
        self.detect(packed(BITS[:100]), "--channels", 8, "--save", "s.snapshot", name="a.bits")
        self.assert_same(self.detect(table(BITS[100:]), "--resume", "s.snapshot"), self.detect(table(BITS)))

    def test_a_flash_slot_with_no_names_or_with_the_firmware_s_own_attachment(self) -> None:
        reference = self.detect(table(BITS, None), "--save", "s.snapshot")
        for attachment in b"", b"board 17":
            slot = with_attachment(self.read("s.snapshot"), attachment) + b"\xff" * 100
            self.assert_same(self.detect(slot, name="flash.bin"), reference)

    def test_damage_is_refused(self) -> None:
        self.detect(table(BITS), "--save", "s.snapshot")
        good = self.read("s.snapshot")
        for at in 25, 60, 80, len(good) - 60, len(good) - 1:
            self.refused(good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :], "corrupt", name="bad.snapshot")
        self.refused(good[:-1], "cut short", name="bad.snapshot")
        self.refused(good * 2, "bitflock merge", name="bad.snapshot")
        self.refused(table(BITS), "not a snapshot", name="bad.snapshot")

    @unittest.skipUnless(shutil.which("parallel"), "needs GNU parallel")
    def test_sharding_with_gnu_parallel_gives_the_single_run_s_counts(self) -> None:
        rows = samples(3000)
        self.write("log.csv", table([[i, *row] for i, row in enumerate(rows)], ["time", *NAMES]))
        page = (Path(__file__).parents[2] / "docs/fleets.md").read_text()
        script = next(block for block in page.split("```sh\n") if "parallel --" in block.split("```")[0]).split("```")[
            0
        ]
        environment = {**os.environ, "PATH": f"{Path(BITFLOCK).parent}:{os.environ['PATH']}", "HOME": str(self.folder)}
        subprocess.run(
            ["bash", "-ec", script.replace("--block 100M", "--block 15k")],
            cwd=self.folder,
            env=environment,
            check=True,
            capture_output=True,
        )
        self.assertGreater(len(list(self.folder.glob("shards/*"))), 3)
        single = self.bitflock("detect", "log.csv", "--save", "single.snapshot")
        differences = tuple(sum(row[i] != row[j] for row in rows) for i in range(8) for j in range(i))
        self.assertEqual(exact_counts(self.read("log.snapshot")), (3000, differences))
        self.assertEqual(exact_counts(self.read("single.snapshot")), (3000, differences))
        self.assertEqual(self.bitflock("detect", "log.snapshot").split, single.split)


class Mishaps(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.detect(table(BITS), "--save", "s.snapshot")
        self.earlier = self.read("s.snapshot")

    def assert_nothing_lost(self) -> None:
        self.assertEqual(self.read("s.snapshot"), self.earlier)
        self.assertEqual(list(self.folder.glob(".*")), [])

    def test_bad_input_leaves_the_saved_state(self) -> None:
        self.refused(table(BITS) + "1,2\n", "line 302", "--resume", "s.snapshot", "--save", "s.snapshot")
        self.assert_nothing_lost()

    def test_a_bad_truth_leaves_the_saved_state(self) -> None:
        self.refused(
            table(BITS), "absent.csv", "--resume", "s.snapshot", "--save", "s.snapshot", "--truth", "absent.csv"
        )
        self.assert_nothing_lost()

    def test_no_file_serves_two_purposes(self) -> None:
        for option in "--resume", "--save", "--truth":
            self.refused(table(BITS), "two purposes", option, "s.snapshot", "--plot", "./s.snapshot", status=2)
        run = self.bitflock("detect", "s.snapshot", "--resume", "./s.snapshot", "--save", "s.snapshot", status=2)
        self.assertIn("count twice", run.err)
        self.assert_nothing_lost()

    def test_a_pipe_may_be_given_by_name(self) -> None:
        self.bitflock("detect", "/dev/stdin", "--plot", "p.svg", "--resume", "s.snapshot", stdin=table(BITS))
        run = self.bitflock("merge", "s.snapshot", "/dev/stdin", "-o", "both.snapshot", stdin=self.earlier)
        self.assertIn("600 samples", run.err)

    def test_only_a_snapshot_is_overwritten(self) -> None:
        self.refused(table(BITS), "not a snapshot", "--save", "input.csv")
        self.assertEqual(self.read("input.csv").decode(), table(BITS))
        self.refused(table(BITS), "cannot write no/s.snapshot", "--save", "no/s.snapshot")

    def test_a_full_disk(self) -> None:
        self.write("input.csv", table(BITS[:50]))
        for most in 0, 100, len(self.earlier) - 1:
            run = self.bitflock(
                "detect", "input.csv", "--save", "s.snapshot", status=1, limits={resource.RLIMIT_FSIZE: most}
            )
            self.assertIn("cannot write s.snapshot", run.err)
            self.assert_nothing_lost()
        self.refused(table(BITS), "No space left", "--save", "/dev/full")
        with open("/dev/full", "wb") as full:
            self.assertIn("No space left", self.bitflock("detect", "input.csv", stdout=full, status=1).err)

    def test_a_closed_pipe(self) -> None:
        for subcommand in "detect", "watch":
            reader, writer = os.pipe()
            os.close(reader)
            self.bitflock(subcommand, "input.csv", "--resume", "s.snapshot", "--save", "s.snapshot", stdout=writer)
            os.close(writer)
            self.assertGreaterEqual(self.bitflock("detect", "s.snapshot", "--json").json["samples"], 600)

    def test_kill_9_in_the_middle_of_a_save(self) -> None:
        self.write("wide.bits", os.urandom(256 * 8))
        caught = 0
        for _ in range(20):
            self.write("s.snapshot", self.earlier)
            process = self.start("detect", "wide.bits", "--channels", 2048, "--save", "s.snapshot")
            while process.poll() is None and not self.bytes_in_progress():
                time.sleep(0.0002)
            process.send_signal(signal.SIGKILL)
            process.wait()
            if self.bytes_in_progress():
                caught += 1
                self.assertEqual(self.read("s.snapshot"), self.earlier)
                break
            self.assertIn("2,048 channels", self.bitflock("detect", "s.snapshot").err)
        self.assertTrue(caught)

    def bytes_in_progress(self) -> int:
        try:
            return sum(path.stat().st_size for path in self.folder.glob(".bitflock-*"))
        except FileNotFoundError:
            return 0

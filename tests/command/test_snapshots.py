"""Saving, resuming and merging, and what survives a crash, a full disk or a closed pipe."""

import json
import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import time
import unittest
import zlib
from pathlib import Path
from typing import Any

from harness import BITFLOCK, NAMES, TRUTH, CommandTest, packed, readings, samples, split_of, table

HEADER_BYTES, TIMELINE_BYTES = 56, 60
BITS = samples()


def with_gaps(rows: list[list[int]]) -> list[list[int | str]]:
    return [["" if (7 * i + j) % 13 == 0 else bit for j, bit in enumerate(row)] for i, row in enumerate(rows)]


GAPS = with_gaps(BITS)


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
    """The counts alone, without the sections."""
    channels, state = state_of(snapshot)
    rest = attachment + state[: TIMELINE_BYTES + 32 * channels + 2 * channels * (channels - 1)]
    rest += bytes(-(HEADER_BYTES + len(rest) + 4) % 32)
    fields = snapshot[16:32] + struct.pack("<I", len(attachment)) + snapshot[36:44]
    fields += struct.pack("<QI", HEADER_BYTES + len(rest) + 4, 0)
    body = snapshot[:12] + struct.pack("<I", zlib.crc32(fields)) + fields + rest
    return body + struct.pack("<I", zlib.crc32(body))


def in_slot(snapshot: bytes, padding: int) -> bytes:
    seal = b"SEAL" + struct.pack("<III", 0, len(snapshot), padding) + snapshot[-4:] + bytes(8)
    return seal + struct.pack("<I", zlib.crc32(seal)) + b"\xff" * padding + snapshot + b"\xff" * 100


def wandering(groups: int, period: int, periods: int, seed: int = 1) -> list[list[int]]:
    """The first channel changes group every period. Groups that were numbered afresh would follow it."""
    others = [channel % groups for channel in range(1, 6 * groups)]
    parts = (samples(period, [turn % groups, *others], noise=0.08, seed=seed + turn) for turn in range(periods))
    return [row for part in parts for row in part]


class Resuming(CommandTest):
    def test_a_snapshot_gives_its_stream_s_result(self) -> None:
        for rows in BITS, GAPS, readings():
            reference = self.detect(table(rows), "--save", "s.snapshot")
            self.assert_same(self.bitflock("detect", "s.snapshot"), reference)
            self.assert_same(self.bitflock("detect", "-", stdin=self.read("s.snapshot")), reference)

    def test_parts_of_any_kind_resume_and_merge_as_one_stream(self) -> None:
        for low in 0, -1:
            bits = [[low if x == 0 else x for x in row] for row in samples(500)]
            gaps = with_gaps(bits)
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
        for attachment, padding in (b"", 0), (b"board 17", 224):
            slot = in_slot(with_attachment(self.read("s.snapshot"), attachment), padding)
            self.assert_same(self.detect(slot, name="flash.bin"), reference)
            self.assert_same(self.bitflock("detect", "-", stdin=slot), reference)
            self.assert_same(self.detect(slot[32 + padding :], name="flash.bin"), reference)
            self.refused(slot * 2, "two slots", name="flash.bin")
            self.refused(slot[:100], "cut short", name="flash.bin")
        self.assertEqual(self.detect(table(BITS, ["SEAL", *NAMES[1:]])).column("name")[0], "SEAL")

    def test_files_of_version_0_1_0_load_whole(self) -> None:
        """They were saved from the first 200 of these rows, with --half-life 90, and must never be regenerated."""
        for name, rows in ("counts", BITS), ("moments", GAPS):
            stored = Path(__file__).with_name(f"{name}_0_1_0.snapshot")
            resumed = self.detect(table(rows[200:]), "--resume", stored)
            # That version's weights grew in smaller steps, so the margins agree only roughly.
            self.assert_same(resumed, self.detect(table(rows), "--half-life", 90), slack=0.6)
            self.assertEqual(resumed.split, split_of(NAMES, TRUTH))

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


class Tracking(CommandTest):
    def watch(self, rows: list[list[Any]], *options: Any) -> list[Any]:
        return [json.loads(line) for line in self.bitflock("watch", *options, stdin=table(rows, None)).out.splitlines()]

    def test_watch_goes_on_as_if_it_had_never_stopped(self) -> None:
        every, moves = 25, 0
        for seed in range(12):
            rng = random.Random(seed)
            groups = rng.choice([2, 3])
            rows: list[list[Any]] = wandering(groups, 400, 3, seed)
            # From a random row on, counts no longer do: there are gaps, and perhaps numbers with error codes.
            for row in rows[rng.randrange(1600) :]:
                row[rng.randrange(len(row))] = ""
                if seed % 2:
                    row[1] = -9999 if rng.random() < 0.01 else rng.random()
            options = ["--every", every, "--half-life", rng.choice([60, 90]), "--groups", rng.choice([groups, "auto"])]
            options += [flag for flag in ("--ignore-polarity", "--keep-wild") if rng.random() < 0.3]
            options += ["--detrend", 50] * (rng.random() < 0.2)
            stops = sorted(rng.sample(range(every, len(rows), every), 3))
            with self.subTest(seed=seed, options=options, stops=stops):
                steady = self.watch(rows, *options)
                resumed = []
                for start, end in zip([0, *stops], [*stops, len(rows)]):
                    files = ["--resume", f"{seed}.snapshot", "--save", f"{seed}.snapshot"]
                    resumed += self.watch(rows[start:end], *options, *files)
                for line in steady + resumed:
                    line.pop("notes", None)  # They tell of the input of one run.
                # Each run adds a line at its start and at its end, and those report no moves of their own.
                self.assertEqual([line for line in steady if line not in resumed], [])
                self.assertEqual([line for line in resumed if line["moved"] and line not in steady], [])
                moves += sum(len(line["moved"]) for line in steady)
        self.assertGreater(moves, 12)

    def test_a_stop_between_solves_keeps_the_schedule_and_reports_each_move_once(self) -> None:
        rows = wandering(2, 600, 2)
        options = ["--every", 500, "--half-life", 60, "--resume", "s.snapshot", "--save", "s.snapshot"]
        lines = self.watch(rows[:930], *options) + self.watch(rows[930:], *options)
        self.assertEqual([(line["samples"], line["moved"]) for line in lines if line["moved"]], [(930, ["1"])])
        self.assertIn(1000, [line["samples"] for line in lines])

    def test_detect_and_merge_keep_the_group_numbers(self) -> None:
        for groups in 2, 3:
            rows = wandering(groups, 600, 2)
            gaps = [[*row[:-1], "" if i % 9 == 0 else row[-1]] for i, row in enumerate(rows)]
            numbers = ["1"] + [str(channel % groups) for channel in range(1, 6 * groups)]
            options = ["--half-life", 60, "--groups", groups]
            for first, second in (rows, rows), (rows, gaps), (gaps, rows):
                self.detect(table(first[:300], None), *options, "--save", "1.snapshot")
                later = table(second[600:], None)
                self.assertNotEqual(self.detect(later, *options, "--save", "2.snapshot").column("group"), numbers)
                resumed = self.detect(later, *options, "--resume", "1.snapshot", "--save", "3.snapshot")
                self.assertEqual(resumed.column("group"), numbers)
                self.bitflock("merge", "3.snapshot", "2.snapshot", "--output", "4.snapshot")
                for reading in ["3.snapshot", "--plot", "p.svg", "--groups", "auto"], ["4.snapshot", *options]:
                    self.assertEqual(self.bitflock("detect", *reading).column("group"), numbers)

    def test_wild_values_are_counted_on_and_keep_wild_is_remembered(self) -> None:
        rows = readings()
        rows[100][2] = rows[250][2] = -9999
        for options, wild in ([], 2), (["--keep-wild"], 0):
            self.detect(table(rows[:200]), *options, "--save", "1.snapshot")
            self.assertEqual(
                self.detect(table(rows[200:]), "--resume", "1.snapshot", "--json").json["wild_values"], wild
            )
            self.detect(table(rows[200:]), *options, "--save", "2.snapshot")
            merged = self.bitflock("merge", "1.snapshot", "2.snapshot", "--output", "-").raw
            self.assertEqual(self.bitflock("detect", "-", "--json", stdin=merged).json["wild_values"], wild)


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

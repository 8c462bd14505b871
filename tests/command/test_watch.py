"""watch on pipes, and on a pseudo-terminal that stands for the screen."""

import fcntl
import json
import signal
import struct
import subprocess
import termios
from itertools import pairwise
from typing import Any

from harness import NAMES, TRUTH, npy, packed, samples, split_of, table
from watching import WatchTest, groups_of

BITS = samples()


class Lines(WatchTest):
    def test_a_line_for_each_change_and_stable_numbers(self) -> None:
        before = [0, 1] * 8
        after = [1, *before[1:]]  # Group numbers would swap if they followed the first channel.
        rows = samples(1500, before) + samples(1500, after, seed=2)
        for content, options in (table(rows, None), []), (packed(rows), ["--channels", 16]):
            run = self.bitflock("watch", "--half-life", 150, "--every", 25, *options, stdin=content)
            *lines, last = map(json.loads, run.out.splitlines())
            states = [(line["verdict"], groups_of(line), line["moved"]) for line in lines]
            self.assertTrue(all(one != other for one, other in pairwise(states)))
            self.assertLess(len(lines), 12)
            self.assertEqual([line["moved"] for line in lines if line["moved"]], [["1"]])
            first = groups_of(next(line for line in lines if line["verdict"] == "settled"))
            self.assertEqual(groups_of(last), [first[1], *first[1:]])
            self.assertEqual((last["final"], last["verdict"], last["samples"]), (True, "settled", 3000))

    def test_a_channel_that_goes_away_and_comes_back(self) -> None:
        rows = samples(300) + [["", *row[1:]] for row in samples(2500, seed=2)] + samples(300, seed=3)
        lines = [
            json.loads(line) for line in self.bitflock("watch", "--half-life", 50, stdin=table(rows)).out.splitlines()
        ]
        self.assertIn("not present", [line["channels"][0]["note"] for line in lines])
        self.assertEqual(split_of(NAMES, groups_of(lines[-1])), split_of(NAMES, TRUTH))

    def test_a_fault_is_reported_once_and_outlasts_a_restart(self) -> None:
        groups = [0, 1] * 8
        failing = [[1, 1 - row[1], *row[2:]] for row in samples(1000, groups, seed=2)]
        options = ["--half-life", 500, "--resume", "s.snapshot", "--save", "s.snapshot"]

        def watch(rows: list[list[int]], *more: str) -> list[Any]:
            run = self.bitflock("watch", *options, *more, stdin=table(rows, None))
            return [json.loads(line) for line in run.out.splitlines()]

        lines = watch(samples(2000, groups) + failing)
        self.assertEqual(sorted(name for line in lines for name in line["flagged"]), ["1", "2"])
        self.assertIn("2 faulty channels: 1 is stuck, 2 is inverted", lines[-1]["notes"])
        lines = watch(samples(3000, groups, seed=3))
        self.assertEqual([channel["health"] for channel in lines[-1]["channels"][:3]], ["stuck", "inverted", "ok"])
        self.assertFalse(any(line["flagged"] for line in lines))

        dark = [[*row[:2], 0, *row[3:]] for row in samples(4000, groups, seed=4)]
        last = watch(dark, "--clear-faults", "--switch-off", "3")[-1]
        self.assertEqual((last["faulty"], last["verdict"]), (0, "settled"))
        self.assertEqual((groups_of(last)[2], last["channels"][2]["note"]), (groups_of(last)[4], "switched off"))
        self.assertIn("not a channel", self.bitflock("watch", "--switch-off", "x", stdin=table(BITS), status=2).err)

    def test_a_long_table_needs_its_channels(self) -> None:
        text = table([[i, name, bit] for i, row in enumerate(BITS) for name, bit in zip(NAMES, row)], None)
        self.assertIn("--columns", self.bitflock("watch", "--layout", "long", stdin=text, status=2).err)
        run = self.bitflock("watch", "--layout", "long", "--columns", ",".join(NAMES), stdin=text)
        self.assertEqual(split_of(NAMES, groups_of(json.loads(run.out.splitlines()[-1]))), split_of(NAMES, TRUTH))

    def test_a_bad_row_ends_it_with_the_state_saved(self) -> None:
        run = self.bitflock("watch", "--save", "s.snapshot", stdin=table(BITS) + "1,0\n", status=1)
        self.assertIn("line 302", run.err)
        self.assertEqual(self.bitflock("detect", "s.snapshot", "--json").json["samples"], 300)
        self.assertIn("not a stream", self.bitflock("watch", self.write("g.edges", "a b\n"), status=1).err)

    def test_it_saves_while_the_source_is_silent_and_ctrl_c_prints_the_result(self) -> None:
        process = self.start("watch", "--save", "s.snapshot", "--save-every", 0.05)
        self.feed(process, table(BITS) + "1,0,1")
        self.wait_for(
            lambda: (self.folder / "s.snapshot").exists() and "300 samples" in self.bitflock("detect", "s.snapshot").err
        )
        process.send_signal(signal.SIGINT)
        process.wait()
        run = self.finish(process)
        self.assertTrue(json.loads(run.out.splitlines()[-1])["final"])
        self.assertRegex(run.err, "^settled: 2 groups among 8 channels, from 300 samples")

    def test_a_signal_keeps_every_row_that_has_arrived(self) -> None:
        array = npy(BITS, "|u1")
        for content, options, count in [
            (table(BITS[:5]).encode() + b"1,0,1", [], 5),
            (table(BITS[:100]).encode() + b'1,0,1,0,1,0,1,"\n', [], 100),
            (table(BITS * 10).encode() + b"1,0,1,0,1,0,1,1", ["--every", 1], 3000),
            (bytes(range(201)), ["--channels", 16], 100),
            (array[:-3], [], 299),
        ]:
            with self.subTest(count=count, options=options):
                process = self.start("watch", "--save", "s.snapshot", *options, stdout=subprocess.DEVNULL)
                self.wait_for_handlers(process)
                self.feed(process, content)
                process.terminate()
                process.wait()
                self.finish(process)
                self.assertEqual(self.bitflock("detect", "s.snapshot", "--json").json["samples"], count)

    def test_a_signal_ends_an_endless_stream(self) -> None:
        writer = self.start("simulate", "sensors", "--samples", 0)
        process = self.start("watch", stdin=writer.stdout)
        assert process.stdout
        process.stdout.readline()
        process.terminate()
        self.assertIn('"final":true', self.finish(process).out)

    def test_zero_bytes_in_a_capture_are_bad_rows(self) -> None:
        text = "\0" + table(BITS[:3]) + "1,0,1,0\0,1,0,1,0\n\0\0" + table(BITS[3:], None)
        self.refused(text, "line 1 holds a zero byte")
        run = self.detect(text, "--skip-bad-rows")
        self.assert_same(run, self.detect(table(BITS)))
        self.assertIn("skipped 1 bad row, the first at line 5: a zero byte", run.err)
        self.refused(table(BITS).encode("utf-16-le"), "line 1 holds a zero byte", "--skip-bad-rows")
        self.assertIn("longer than", self.bitflock("detect", "/dev/zero", "--skip-bad-rows", status=1).err)


class Terminals(WatchTest):
    def test_the_live_view(self) -> None:
        screen, output = self.terminal()
        fcntl.ioctl(output, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 100, 0, 0))
        process = self.start("watch", stdout=output)
        self.feed(process, table(BITS, ["\x1b]0;pwned\x07", *NAMES[1:]]))
        view = self.read_until(screen, "from 300 samples.*Ctrl-C stops")
        for part in "settled", "group 1: 4 channels", "hotel", "▀", "\\x1b]0;pwned":
            self.assertIn(part, view)
        self.assertNotIn("\x1b]", view)
        process.send_signal(signal.SIGINT)
        self.assertRegex(self.read_until(screen, "hotel,"), r"\x1b\[\?1049lname,group,guess")
        self.finish(process)

    def test_progress_shows_on_a_terminal_only(self) -> None:
        screen, errors = self.terminal()
        shown, hidden = self.start("detect", "-", stderr=errors), self.start("detect", "-")
        for process in hidden, shown:
            self.feed(process, table(BITS))
        self.read_until(screen, "\rreading")
        self.assertNotIn("\r", self.finish(hidden).err)
        self.finish(shown)

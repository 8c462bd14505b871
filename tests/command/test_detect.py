"""The options and the output of detect, and streams at the edge of what can be solved."""

import json
import random
import re
from typing import ClassVar
from xml.etree import ElementTree

from harness import NAMES, TRUTH, CommandTest, packed, readings, samples, split_of, table

BITS = samples()
PLANTED = split_of(NAMES, TRUTH)


class Usage(CommandTest):
    def test_help_and_version(self) -> None:
        self.assertRegex(self.bitflock("--version").out, r"^bitflock \d+\.\d+\.\d+\n$")
        for words in [], ["detect"], ["watch"], ["merge"], ["sdp"]:
            self.assertRegex(self.bitflock(*words, "--help").out, r"Examples:\n  bitflock")

    def test_wrong_usage_is_status_2(self) -> None:
        for words in [], ["flock"], ["detect"], ["merge", "a"]:
            self.bitflock(*words, status=2)
        for options in (
            "--groups 1",
            "--groups 33",
            "--groups many",
            "--method magic",
            "--confidence 1",
            "--half-life -3",
            "--half-life 2.5",
            "--detrend 1",
            "--size 3",
            "--method exact",
            "--model sbm --groups 3",
            "--bin 1",
            "--channels 8",
            "--baud 9600",
            "--plot input.csv",
            "--save -",
            "--nonsense",
        ):
            with self.subTest(options):
                self.refused(table(BITS), options.split()[0] + "|model|input", *options.split(), status=2)


class Options(CommandTest):
    def test_json_agrees_with_csv(self) -> None:
        text = table([[*row, 1] for row in BITS], [*NAMES, "stuck"])
        report = self.detect(text, "--json").json
        self.assertEqual((report["verdict"], report["groups"], report["samples"]), ("settled", 2, 300))
        self.assertEqual(
            report["channels"][-1],
            {"name": "stuck", "firm": False, "health": "ok", "wild_values": 0, "note": "never changes"}
            | dict.fromkeys(["group", "guess", "margin", "strength"]),
        )
        for row, channel in zip(self.detect(text).rows[:-1], report["channels"]):
            self.assertEqual(
                [row["name"], int(row["group"]), int(row["guess"])],
                [channel[key] for key in ("name", "group", "guess")],
            )
            self.assertAlmostEqual(float(row["margin"]), channel["margin"], delta=0.011)

    def test_noise_has_guesses_but_no_groups(self) -> None:
        run = self.detect(table(samples(noise=0.5)))
        self.assertRegex(run.err, "^none: ")
        self.assertEqual(run.column("group"), [""] * 8)
        self.assertEqual(set(run.column("guess")), {"0", "1"})

    def test_methods_and_models(self) -> None:
        for options in (
            "--method sdp",
            "--no-refine",
            "--model ising",
            "--model ising --method sdp --no-refine",
            "--model ising --method exact",
            "--confidence 0.9999 --seed 7",
        ):
            with self.subTest(options):
                run = self.detect(table(BITS), *options.split())
                self.assertEqual(run.split, PLANTED)
                self.assertEqual("certificate" in run.err, "sdp" in options)
                self.assertEqual("fitted couplings" in run.err, "ising" in options)
        wide = table(samples(truth=[0, 1] * 13), None)
        self.refused(wide, "26 channels are past the limit of 24", "--model", "ising", "--method", "exact")

    def test_the_ising_model_reads_0_and_1_as_spins(self) -> None:
        gaps = [["" if (i + j) % 50 == 0 and i > 9 else bit for j, bit in enumerate(row)] for i, row in enumerate(BITS)]
        spins = [[-1 if x == 0 else x for x in row] for row in gaps]
        reports = [self.detect(table(rows), "--model", "ising", "--json").out for rows in (gaps, spins)]
        self.assertEqual(reports[0], reports[1])
        self.detect(table(gaps), "--save", "s.snapshot")
        self.refused(self.read("s.snapshot"), "save it with --model ising", "--model", "ising")

    def test_sizes_of_a_named_model(self) -> None:
        for truth, options in ([0, 1, 0, 1, 0, 1, 0], []), ([0, 1, 0, 0, 0, 1, 0, 1, 0], ["--size", 3]):
            run = self.detect(table(samples(truth=truth), None), "--model", "ising", *options)
            self.assertEqual(run.split, split_of("123456789", truth))

    def test_number_of_groups(self) -> None:
        truth = [0, 1, 2] * 6
        text = table(samples(600, truth), None)
        for groups in 3, "auto":
            self.assertEqual(self.detect(text, "--groups", groups).split, split_of(map(str, range(1, 19)), truth))
        self.assertIn("more groups than these", self.detect(text).err)
        self.assertIn("support only 3 of the 4", self.detect(text, "--groups", 4).err)

    def test_ignore_polarity(self) -> None:
        run = self.detect(table([[1 - row[0], *row[1:]] for row in BITS]), "--ignore-polarity")
        self.assertEqual(run.split, PLANTED)
        self.assertEqual(run.column("note"), ["inverted"] + [""] * 7)
        rows = [[1 - row[0], *row[1:]] for row in samples(1000, [0, 1] * 8)]
        self.assertRegex(self.detect(table(rows, None)).err, r"(?s)^tentative.*1 \(inverted\).*--ignore-polarity")

    def test_half_life(self) -> None:
        later = [0, 0, 0, 0, 1, 1, 1, 1]
        text = table(samples(2000) + samples(600, later))
        self.assertEqual(self.detect(text).split, PLANTED)
        self.assertEqual(self.detect(text, "--half-life", 100).split, split_of(NAMES, later))

    def test_drift_is_named_and_removed(self) -> None:
        rng = random.Random(10)
        slopes = [4, 4, 4, -4, -4, 4, -4, -4]
        text = table(
            [
                [f"{bit + rng.gauss(0, 0.2) + slope * i / 1000:.3f}" for bit, slope in zip(row, slopes)]
                for i, row in enumerate(samples(1000))
            ]
        )
        self.assertRegex(self.detect(text).err, r"(?s)^(none|tentative).*--detrend")
        self.assertEqual(self.detect(text, "--detrend", 32).split, PLANTED)

    def test_until_settled_stops_reading(self) -> None:
        process = self.start("detect", "-", "--channels", 8, "--until-settled", "--json")
        assert process.stdin and process.stdout
        process.stdin.write(packed(samples(3000)))
        process.stdin.flush()
        report = json.loads(process.stdout.read())  # The input is still open.
        self.assertEqual(report["verdict"], "settled")
        self.assertLess(report["samples"], 500)

    def test_truth(self) -> None:
        labels = [["left", "right"][group] for group in TRUTH]
        labels[2] = "right"
        self.write("truth.csv", table(list(zip(NAMES, labels))[1:], ["name", "label"]))
        run = self.detect(table(BITS), "--truth", "truth.csv", "--json")
        self.assertEqual((run.json["scored"], run.json["misplaced"]), (7, 1))
        self.assertIn("1 of 7 misplaced: carol", run.err)
        self.assertIn('found no group for the name "alpha"', run.err)
        self.write("truth.csv", table(list(zip(NAMES, [*labels[:-1], "right."])), None))
        self.assertIn('kept "right" and "right." apart', self.detect(table(BITS), "--truth", "truth.csv").err)
        self.write(
            "truth.csv", table([[label.upper(), name] for name, label in zip(NAMES, labels)], ["group", "name"], ";")
        )
        self.assertIn("1 of 8 misplaced: carol", self.detect(table(BITS), "--truth", "truth.csv").err)
        self.refused(table(BITS, None), "truth.csv: no row names a channel", "--truth", "truth.csv")


class Standing(CommandTest):
    def test_firm_channels_are_counted_and_the_others_named(self) -> None:
        self.assertIn("\n  8 of 8 firm\n", self.detect(table(BITS)).err)
        rng = random.Random(3)
        torn = table([[*row, row[rng.getrandbits(1)]] for row in samples(3000)], [*NAMES, "torn"])
        run = self.detect(torn, "--json")
        self.assertRegex(run.err, r"8 of 9 firm; not settled, because the others .*\n  not firm, by margin: torn \(")
        self.assertEqual([channel["firm"] for channel in run.json["channels"]], [True] * 8 + [False])
        self.assertEqual((run.json["firm"], run.json["obstacle"]), (8, "unsure channels"))

    def test_three_groups_do_not_settle_as_two(self) -> None:
        run = self.detect(table(samples(5000, [0, 1, 2] * 8, noise=0.02), None), "--json")
        self.assertEqual((run.json["verdict"], run.json["obstacle"]), ("tentative", "more groups"))
        self.assertIn("not settled, because the data hold more groups", run.err)

    def test_one_group_among_unrelated_channels(self) -> None:
        text = table(samples(2000, [0] * 6 + list(range(1, 13))), None)
        run = self.detect(text, "--groups", "auto")
        self.assertRegex(run.err, "^settled: 1 group among 18")
        self.assertEqual(run.column("note"), [""] * 6 + ["follows no group"] * 12)
        self.assertIn("support only 1 of the 2 groups", self.detect(text).err)

    def test_wild_values_are_set_aside_and_reported(self) -> None:
        rows = readings(1000)
        rows[0][:3] = rows[500][:3] = [-999] * 3
        rows[700][1] = 65535
        run = self.detect(table(rows), "--json")
        self.assertEqual(run.json["verdict"], "settled")
        self.assertEqual([channel["wild_values"] for channel in run.json["channels"]], [2, 3, 2, 0, 0, 0, 0, 0])
        self.assertIn("set aside 7 wild values, far from all other readings: 3 in bravo, 2 in alpha", run.err)
        self.assertEqual(self.detect(table(rows)).split, PLANTED)
        self.assertEqual(self.detect(table(rows), "--keep-wild", "--json").json["wild_values"], 0)


class Awkward(CommandTest):
    def test_rank_one(self) -> None:
        text = table([[1, 1, -1, -1], [-1, -1, 1, 1]] * 20, "abcd")
        for options in [], ["--groups", 3], ["--method", "sdp"]:
            run = self.detect(text, *options)
            self.assertEqual(run.split, split_of("abcd", "0011"))
            self.assertNotRegex(run.out + run.err, r"\b(nan|inf)\b")
            self.assertEqual("support only 2 of the 3" in run.err, 3 in options)

    def test_constant_and_absent_channels(self) -> None:
        run = self.detect(table([[*row, 0, ""] for row in BITS], [*NAMES, "stuck", "gone"]))
        self.assertEqual(run.split, PLANTED)
        self.assertEqual(run.column("note")[-2:], ["never changes", "not present"])

    def test_too_little_to_go_on(self) -> None:
        for rows in BITS[:1], BITS[:2], [[1] * 8] * 50, [[row[0]] * 8 for row in BITS]:
            run = self.detect(table(rows), "--plot", "p.svg")
            self.assertRegex(run.err, "^none")
            self.assertNotRegex(run.out + self.read("p.svg").decode(), r"\b(nan|inf)\b")

    def test_more_samples_than_a_float_counts(self) -> None:
        run = self.bitflock("detect", "-", "--channels", 8, stdin=packed(samples(1024)) * (2**14 + 1))
        self.assertIn("16,778,240 samples", run.err)
        self.assertEqual(run.split, split_of("12345678", TRUTH))


class UsersText(CommandTest):
    HOSTILE: ClassVar = ["=1+1", "<script>", "\x1b[31mred", "@SUM(A1)", "+x&y", "\u009b2J\u202eabc", "-2+3", "-7"]
    SHOWN: ClassVar = ["=1+1", "<script>", "\\x1b[31mred", "@SUM(A1)", "+x&y", "\\u009b2J\\u202eabc", "-2+3", "-7"]

    def test_names_stay_text(self) -> None:
        text = table(BITS, self.HOSTILE)
        run = self.detect(text, "--plot", "p.svg")
        self.assertEqual(run.column("name"), ["'" * (name[0] in "=+-@" and name != "-7") + name for name in self.SHOWN])
        as_json = self.detect(text, "--json")
        self.assertEqual([channel["name"] for channel in as_json.json["channels"]], self.HOSTILE)
        self.assertNotIn("<", as_json.out)
        picture = ElementTree.fromstring(self.read("p.svg"))
        self.assertLessEqual(set(self.SHOWN), {element.text for element in picture.iter()})
        self.assertFalse([element for element in picture.iter() if "script" in element.tag])
        fault = self.detect(text + "1,1,\x1b]0;x\x07,1,1,1,1,1\n", status=1)
        for output in run.out, run.err, as_json.out, fault.err, self.read("p.svg").decode():
            self.assertNotRegex(output, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


class Plots(CommandTest):
    def test_names_are_in_the_order_of_their_groups(self) -> None:
        self.detect(table(BITS), "--plot", "p.svg")
        picture = self.read("p.svg").decode()
        groups = [TRUTH[NAMES.index(word)] for word in re.findall(r">(\w+)</text>", picture) if word in NAMES]
        self.assertEqual(groups, [0] * 4 + [1] * 4)
        eigenvalues = [float(value) for value in re.findall(r"<title>(.*?)</title>", picture)]
        self.assertEqual(sum(value > 1 for value in eigenvalues), 1)

    def test_a_thousand_channels_make_a_small_file(self) -> None:
        self.detect(packed(samples(100, [0, 1] * 500)), "--channels", 1000, "--plot", "p.svg", name="a.bits")
        ElementTree.fromstring(self.read("p.svg"))
        self.assertLess(len(self.read("p.svg")), 600_000)

"""What detect tells of the groups besides their members, against the standard library's statistics."""

import csv
import random
from statistics import correlation, mean

from harness import CommandTest, packed, table

STRENGTHS = [0.9, 0.5, 0.8, 0.7, 0.6, 0.85, 0.4, 0.75, 0.65, 0.55]
NAMES = ["=first", *(f"s{index}" for index in range(1, len(STRENGTHS)))]


def draw(count: int) -> tuple[list[list[float]], list[list[float]]]:
    """Two signals, and channels that follow them in turn."""
    rng = random.Random(1)
    signals = [[rng.gauss(0, 1), rng.gauss(0, 1)] for _ in range(count)]
    return signals, [
        [s * pair[index % 2] + (1 - s * s) ** 0.5 * rng.gauss(0, 1) for index, s in enumerate(STRENGTHS)]
        for pair in signals
    ]


SIGNALS, ROWS = draw(3000)


class Uses(CommandTest):
    def cells(self, name: str) -> list[list[str]]:
        return list(csv.reader((self.folder / name).read_text().splitlines()))

    def test_strengths_representatives_and_correlations(self) -> None:
        report = self.detect(table(ROWS, NAMES), "--json", "--correlations", "r.csv").json
        for channel, strength in zip(report["channels"], STRENGTHS):
            self.assertAlmostEqual(channel["strength"], strength, delta=0.05)
        self.assertEqual(
            report["representatives"],
            [{"group": 0, "names": ["=first", "s2", "s8"]}, {"group": 1, "names": ["s5", "s7", "s3"]}],
        )
        head, *rows = self.cells("r.csv")
        self.assertEqual((head[1:], [row[0] for row in rows]), (["'=first", *NAMES[1:]],) * 2)
        columns = list(zip(*ROWS))
        for one, row in zip(columns, rows):
            for other, cell in zip(columns, row[1:]):
                self.assertAlmostEqual(float(cell), correlation(one, other), delta=0.002)

    def test_signals_of_numbers_and_of_bits(self) -> None:
        bits = [[int(value > 0) for value in row] for row in ROWS]
        far = [[1000 + value for value in row] for row in ROWS]
        gaps = [["", *row[1:]] if index % 7 == 3 else row for index, row in enumerate(bits)]
        for content, options, least in [
            (table(far, NAMES), [], 0.92),
            (table(bits, NAMES), [], 0.82),
            (table(gaps, NAMES), [], 0.8),
            (packed(bits), ["--format", "bits", "--channels", len(NAMES)], 0.82),
        ]:
            self.detect(content, "--signals", "z.csv", *options)
            head, *rows = self.cells("z.csv")
            self.assertEqual((head, len(rows)), (["group 0", "group 1"], len(ROWS)))
            for found, truth in zip(zip(*rows), zip(*SIGNALS)):
                self.assertGreater(correlation(list(map(float, found)), truth), least)
                self.assertAlmostEqual(mean(map(float, found)), 0, delta=0.03)

    def test_what_cannot_give_signals(self) -> None:
        text = table(ROWS, NAMES)
        self.assertIn("must be a file", self.bitflock("detect", "-", "--signals", "z.csv", stdin=text, status=2).err)
        path = self.write("in.csv", text)
        for options, cause in [
            (["--signals", "z.csv", "--detrend", 50], "--detrend"),
            (["--signals", "z.csv", "--correlations", "z.csv"], "the same file"),
            (["--correlations", "-"], "needs a file"),
        ]:
            self.assertIn(cause, self.bitflock("detect", path, *options, status=2).err)
        rng = random.Random(2)
        noise = table([[rng.random() for _ in NAMES] for _ in range(300)], NAMES)
        self.assertIn("file of signals is empty", self.detect(noise, "--signals", "z.csv").err)
        self.assertEqual(self.cells("z.csv"), [])

"""Edge lists and matrices in each of their forms, and the sdp subcommand."""

import itertools
import math
import random
from typing import Any

from harness import CommandTest, Rows, npy, split_of, table

TRIANGLES = "a b\nb c\nc a\nd e\ne f\nf d\n"
NODES = 24
NUMBERS = [str(i + 1) for i in range(NODES)]


def planted(weighted: bool) -> list[list[int]]:
    rng = random.Random(8)
    matrix = [[0] * NODES for _ in range(NODES)]
    for i, j in itertools.combinations(range(NODES), 2):
        if rng.random() < (0.8 if i % 2 == j % 2 else 0.05):
            matrix[i][j] = matrix[j][i] = rng.randint(2, 4) if weighted else 1
    return matrix


def entries(matrix: Rows, both: bool = False) -> list[list[Any]]:
    return [[i + 1, j + 1, x] for i, row in enumerate(matrix) for j, x in enumerate(row) if x and (both or j <= i)]


def market(rows: Rows, kind: str = "coordinate real symmetric", size: int = NODES) -> str:
    shape = f"{size} {size}" + (f" {len(rows)}" if "coordinate" in kind.lower() else "")
    return f"%%MatrixMarket matrix {kind}\n% a comment\n\n{shape}\n" + table(rows, None, " ")


class EdgeLists(CommandTest):
    def test_negative_weights_are_ordinary(self) -> None:
        run = self.detect("a b 1\nc d 1\na c -1\na d -1\nb c -1\nb d -1\n", name="g.edges")
        self.assertEqual(run.split, split_of("abcd", "0011"))

    def test_two_triangles_and_a_lone_node(self) -> None:
        self.assertEqual(self.detect(TRIANGLES, name="g.edges").split, split_of("abcdef", "000111"))
        run = self.detect(TRIANGLES + "z\n", name="g.edges")
        self.assertEqual(run.split, split_of("abcdef", "000111"))
        self.assertEqual(run.rows[-1], {"name": "z", "group": "", "guess": "", "margin": "", "note": "no edges"})

    def test_repeats_loops_and_conflicts(self) -> None:
        run = self.detect(TRIANGLES + "b a\na b 1\nc c 5\n", name="g.edges")
        self.assert_same(run, self.detect(TRIANGLES, name="g.edges"))
        self.assertRegex(run.err, "ignored 1 self-loop\n.*ignored 2 repeats")
        self.refused(
            TRIANGLES + "\n# later\nc b 2\n", "conflicting weights: .* 1 on line 2, .* 2 on line 9", name="g.edges"
        )

    def test_a_ring_is_never_settled_and_always_the_same(self) -> None:
        ring = "".join(f"{i} {(i + 1) % 12}\n" for i in range(12))
        runs = [self.detect(ring, "--json", name="g.edges") for _ in range(2)]
        self.assertEqual(runs[0].out, runs[1].out)
        self.assertNotEqual(runs[0].json["verdict"], "settled")

    def test_forms(self) -> None:
        rows = [[i, j, x / 2] for i, j, x in entries(planted(True))]
        reference = self.detect(table(rows, None, " "), name="g.edges")
        self.assertEqual(reference.split, split_of(NUMBERS, [0, 1] * 12))
        forms = [
            table(rows, None, "\t"),
            "\ufeff" + table(rows, ["Source", "Target", "Weight"], ",", "\r\n"),
            table(rows, None, ";").replace(".", ","),
            "# made today\n" + table(rows, None, " \t "),
            "My graph\n\n" + table(rows, None, " "),
            table([[f'"{x}"' for x in row] for row in rows], None, " "),
            table([[x, "Undirected", i, j] for i, j, x in rows], ["Weight", "Type", "Source", "Target"]),
            table(rows[:9], None, " ") + table(rows[9:], None, "\t"),
        ]
        for text in forms:
            with self.subTest(text[:30]):
                self.assert_same(self.bitflock("detect", "-", "--format", "edges", stdin=text), reference)
        spaced = self.detect(table([[f"node {i}", f"node {j}", x] for i, j, x in rows], None, "\t"), name="g.EDGES")
        self.assert_same(spaced, reference, names=False)
        self.refused(forms[1], "--format edges")

    def test_a_third_column_is_the_weight_if_it_holds_numbers(self) -> None:
        rows = entries(planted(True))
        run = self.detect(table(rows, ["from", "to", "trips"]), name="g.edges")
        self.assert_same(run, self.detect(table(rows, None), name="g.edges"))
        run = self.detect(
            table([[i, j, "Undirected"] for i, j, _ in rows], ["Source", "Target", "Type"]), name="g.edges"
        )
        self.assert_same(run, self.detect(table([row[:2] for row in rows], None), name="g.edges"))
        self.assertIn("with no weights", run.err)

    def test_doubtful_nodes_among_numbered_ones_are_pointed_out(self) -> None:
        text = table([row[:2] for row in entries(planted(False))], None)
        self.assertNotIn("note:", self.detect(text + "123456789012,2\n", name="g.edges").err)
        for name in "4.0", "4E+00", "004":
            self.assertIn(f'kept "4" and "{name}" apart', self.detect(f"{text}{name},2\n", name="g.edges").err)
        for name in "NaN", "n/a", "-", "\uff14":
            self.assertIn(f'kept the name "{name}", though', self.detect(f"{text}{name},2\n", name="g.edges").err)

    def test_faults(self) -> None:
        for line, message in (
            ("a d x", "not a number"),
            ("a d nan", "not finite"),
            ("a d 1e99", "not finite"),
            ("a d 1 2", "4 cells"),
            ("#N/A d", "spreadsheet's error"),
            ("a #REF!", "spreadsheet's error"),
        ):
            self.refused(TRIANGLES + line, f"line 7: .*{message}", name="g.edges")
        self.refused("", "no nodes", name="g.edges")
        rows = entries(planted(False))
        self.refused(table(rows, [NODES, len(rows)], " "), "count the nodes and edges; give --skip 1", name="g.edges")
        self.refused(TRIANGLES, "for streams", "--half-life", 5, name="g.edges", status=2)
        self.refused(TRIANGLES, "--columns .*does not apply", "--columns", "a", name="g.edges", status=2)


class Matrices(CommandTest):
    def test_every_form(self) -> None:
        for weighted in False, True:
            matrix = planted(weighted)
            lower = entries(matrix)
            reference = self.detect(market(lower), name="g.mtx")
            self.assertEqual(reference.split, split_of(NUMBERS, [0, 1] * 12))
            forms: list[str | bytes] = [
                market(lower, "coordinate integer symmetric").replace("\n", "\r\n"),
                market([[j, i, x] for i, j, x in lower], "COORDINATE Real Symmetric"),
                market(entries(matrix, True), "coordinate real general"),
                market([*lower, [3, 3, 9]]),
                market([[x] for row in matrix for x in row], "array real general"),
                market([[x] for j, row in enumerate(matrix) for x in row[j:]], "array integer symmetric"),
                npy(matrix, "<f4"),
                npy(matrix, "|u1", fortran=True),
                table([[name, *row] for name, row in zip(NUMBERS, matrix)], ["", *NUMBERS]),
                *(market([[i, j, x * scale] for i, j, x in lower]) for scale in (1e-20, 1e20)),
            ]
            if not weighted:
                forms.append(market([row[:2] for row in lower], "coordinate pattern symmetric"))
                forms.append(market([row[:2] for row in entries(matrix, True)], "coordinate pattern general"))
            for content in forms:
                with self.subTest(content[:60]):
                    self.assert_same(self.bitflock("detect", "-", stdin=content), reference)
            self.assert_same(self.detect(table(matrix, None), "--layout", "matrix"), reference)
            self.assert_same(
                self.detect(market(lower, "coordinate real general"), "--undirected", name="g.mtx"), reference
            )

    def test_a_matrix_in_a_table_is_never_read_as_samples(self) -> None:
        matrix = planted(True)
        names = [f"node {number}" for number in NUMBERS]
        rows = [[name, *row] for name, row in zip(names, matrix)]
        reference = self.detect(table(rows, ["", *names]))
        self.assertIn("24 nodes", reference.err)
        for text in (
            table(rows, ["name", *(name.upper().replace(" ", "\u00a0") for name in names)]),
            table([[*row[1:], row[0]] for row in rows], [*names, "name"]),
            table(rows[::-1], ["", *names]),
            table(matrix, names),
        ):
            self.assert_same(self.detect(text), reference)
        self.refused(table(rows, ["", "nod 1", *names[1:]]), 'line 2: row "node 1" has no column')
        self.refused(table([*rows[:-1], rows[0]], ["", *names]), 'line 25: row "node 1" has no column of its own')
        self.refused(table([[*row[:3], "3 kg", *row[4:]] for row in rows], ["", *names]), 'text such as "3 kg"')

    def test_faults_name_the_place(self) -> None:
        general = "coordinate real general"
        for text, message in [
            (
                market([[2, 1, 1], [1, 2, 3]], general),
                r"not symmetric: \(2, 1\) is 1 on line 5, but \(1, 2\) is 3 on line 6",
            ),
            (market([[2, 1, 1]], general), r"not symmetric: \(2, 1\).*--undirected"),
            (market([[2, 1, 1], [2, 1, 1]]), "listed twice: .* line 5, .* line 6"),
            (market([[2, 1, "nan"]]), "line 5: .*not finite"),
            (market([[2, 1, "-inf"]]), "line 5: .*not finite"),
            (market([[25, 1, 1]]), "line 5: the index 25"),
            (market([[0, 1, 1]]), "line 5: the index 0"),
            (market([[2, 1]]), "line 5: expected a row, a column and a value"),
            (market([[2, 1, 1]]) + "3 1 1\n", "line 6: more entries"),
            (market([[2, 1, 1], [3, 1, 1]])[:-6], "ends after 1 of 2"),
            (market([], "coordinate complex hermitian"), '"complex" is not one of'),
            (market([], "coordinate real skew-symmetric"), '"skew-symmetric" is not one of'),
            (market([], general).replace("24 24", "24 9"), "not square"),
            ("1 2 3\n", "line 1: expected a banner"),
        ]:
            with self.subTest(message):
                self.refused(text, message, name="g.mtx")
        self.refused(
            npy([[0, 1, 2], [1, 0, math.nan], [2, 3, 0]]), "row 2, column 3", "--layout", "matrix", name="g.npy"
        )


class Sdp(CommandTest):
    # A quarter of the Laplacian of a ring of five, whose optimum is the classic (25 + 5 sqrt 5) / 8.
    PENTAGON = market(
        [[i + 1, i + 1, 0.5] for i in range(5)] + [[(i + 1) % 5 + 1, i + 1, -0.25] for i in range(5)], size=5
    )

    def assert_solves(self, text: str, optimum: float, *options: Any) -> None:
        report = self.bitflock("sdp", self.write("c.mtx", text), "--json", *options).json
        self.assertTrue(report["certified"])
        self.assertAlmostEqual(report["objective"], optimum, delta=1.2e-4 * abs(optimum))
        self.assertTrue(optimum - 1e-9 <= report["upper_bound"] <= optimum + 1.2e-4 * abs(optimum), report)

    def test_known_optima(self) -> None:
        self.assert_solves(self.PENTAGON, (25 + 5 * math.sqrt(5)) / 8)
        self.assert_solves(self.PENTAGON, (25 + 5 * math.sqrt(5)) / 8, "--random-start")
        # Over balanced V, all ones adds nothing, and two blocks of four give 2 x 16.
        blocks = market(entries([[1 + (i % 2 == j % 2) for j in range(8)] for i in range(8)]), size=8)
        self.assert_solves(blocks, 96)
        self.assert_solves(blocks, 32, "--balanced")
        run = self.bitflock("sdp", "c.mtx", "--balanced")
        self.assertEqual(split_of(run.column("name"), run.column("group")), split_of("12345678", [0, 1] * 4))

    def test_stopped_early_it_gives_a_valid_bound_and_no_certificate(self) -> None:
        rng = random.Random(9)
        self.write("c.mtx", market([[i + 1, j + 1, rng.gauss(0, 1)] for i in range(60) for j in range(i)], size=60))
        run = self.bitflock("sdp", "c.mtx", "--json", "--max-sweeps", 2, status=1)
        self.assertRegex(run.err, "^not converged")
        self.assertFalse(run.json["certified"])
        self.assertGreaterEqual(run.json["upper_bound"], self.bitflock("sdp", "c.mtx", "--json").json["objective"])

    def test_without_a_proof_there_is_no_bound(self) -> None:
        run = self.bitflock("sdp", "-", "--json", "--no-proof", stdin=self.PENTAGON)
        self.assertIsNone(run.json["upper_bound"])
        self.assertIn("no proved bound", run.err)

"""Probabilities as printf saves them, and accents as editors do."""

import json
import math
import random
import struct
import unittest
from fractions import Fraction

from program import ProgramTest

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


def float32(x):
    return struct.unpack("f", struct.pack("f", x))[0]


class Probabilities(ProgramTest):
    def first_shares(self, rows, status=0):
        """Each row is a state's distribution, and only its first outcome pays."""
        lines = [
            f"{s},{-1 - k},{p},{int(k == 0)},1\n"
            for s, x in enumerate(rows)
            for k, p in enumerate(x)
        ]
        header = "state,next_state,probability,reward,terminated\n"
        command = ["solve", self.write("model.csv", header + "".join(lines)), "--gamma", 0]
        if status != 0:
            return self.run_program(*command, status=status).stderr
        return [Fraction(x) for x in self.run_json(*command, "--exact")["v"]["exact"][-len(rows) :]]

    def test_softmax_rows(self):
        draws = random.Random(0)
        rows = []
        for _ in range(1000):
            scale = draws.choice([1, 3, 10])
            weights = [float32(math.exp(draws.gauss(0, scale))) for _ in range(draws.randint(2, 4))]
            rows.append([float32(weight / float32(sum(weights))) for weight in weights])
        for form in ("%g", "%.7g", "%.8g", "%.9g", "%.12g", "%.17g", "%.6f", "%.9f", "%.8e"):
            with self.subTest(form):
                shares = self.first_shares([[form % p for p in row] for row in rows])
                errors = [abs(share - row[0]) for share, row in zip(shares, rows, strict=True)]
                self.assertLess(max(errors), 3e-6 if form in ("%g", "%.6f") else 3e-7)

    def test_thirds_in_float32(self):
        self.assertEqual(self.first_shares([["0.333333343"] * 3]), [Fraction(1, 3)])

    def test_rows_that_are_off(self):
        sound = ["0.123457", "0.876543"]
        for row in (
            ["0.33333"] * 3,
            ["0.5", "0.49999"],
            ["1", "1e-05"],
            ["1/2", "1/2", "1e-07"],
            ["0.333333492"] * 3,  # a float32, five steps too high
            ["0.333333353"] * 3,  # no float32
            ["0.5", "0.49999900"],
        ):
            with self.subTest(row):
                self.assertIn("line 4", self.first_shares([sound, row], status=2))


class Accents(ProgramTest):
    def test_a_json_model_keeps_its_labels_and_either_spelling_finds_them(self):
        model = {"outcomes": [[DECOMPOSED, COMPOSED, DECOMPOSED, 1, 1]], "start": COMPOSED}
        path = self.write("model.json", json.dumps(model))
        policy = self.write("policy.json", json.dumps({COMPOSED: DECOMPOSED}))
        answer = self.run_json("solve", path, "--gamma", 0.5, "--policy", policy)
        self.assertEqual([answer["states"], answer["actions"]], [[DECOMPOSED], [COMPOSED]])
        self.assertEqual(answer["v"]["exact"], ["2"])

    def test_a_golden_file_keeps_its_labels(self):
        model = {"outcomes": [["one", "a", "two", 1, 1], ["two", "a", "end", 1, 2]]}
        path = self.write("model.json", json.dumps(model))
        text = self.run_program("golden", path, "--gamma", 1, "--out", "-").stdout
        text = text.replace('"one"', f'"{DECOMPOSED}"')
        self.run_program("verify", self.write("both.json", text.replace('"two"', f'"{COMPOSED}"')))
        rows = self.write("rows.csv", f"{COMPOSED}\n" + "3\n" * 100)
        self.run_program("check", self.write("golden.json", text), rows, "--estimator", "return")


if __name__ == "__main__":
    unittest.main()

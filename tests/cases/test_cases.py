import csv
import json
import unittest
from fractions import Fraction

from program import ProgramTest


def by_label(solved):
    """A table orders its states and actions by first appearance."""
    return {
        (state, action): q
        for state, row in zip(solved["states"], solved["q"]["float"], strict=True)
        for action, q in zip(solved["actions"], row, strict=True)
    }


class CasesCommand(ProgramTest):
    def test_the_list_names_cases_that_can_be_shown(self):
        listed = self.run_json("cases")["cases"]
        self.assertIn("six-cell", [case["name"] for case in listed])
        for case in listed:
            self.assertIn(case["source"], self.run_program("cases", case["name"]).stdout)

    def test_both_exports_hold_the_same_outcomes(self):
        for name in ("loop.csv", "loop.json"):
            self.run_program("cases", "loop", "--out", self.folder / name)
        rows = list(csv.reader((self.folder / "loop.csv").read_text().splitlines()))[1:]
        outcomes = json.loads((self.folder / "loop.json").read_text())["outcomes"]
        self.assertEqual(len(rows), 12)
        self.assertEqual([[*row[:5], row[5] == "1"] for row in rows], outcomes)

    def test_every_export_reads_back_as_the_case(self):
        for case in self.run_json("cases")["cases"]:
            if case["name"] in ("car-rental", "random-walk-1000"):  # too long for a test
                continue
            asked = ("--policy=optimal", "--gamma=1/2", "--horizon=3", "--digits=20", "--show=q")
            wanted = by_label(self.run_json("solve", case["name"], *asked))
            for path in (self.folder / "case.csv", self.folder / "case.json"):
                with self.subTest(case["name"], format=path.suffix):
                    self.run_program("cases", case["name"], "--out", path)
                    self.assertEqual(by_label(self.run_json("solve", path, *asked)), wanted)

    def test_formulas_can_be_exported_as_fractions(self):
        formulas = self.run_json("cases", "growth")["outcomes"]
        fractions = self.run_json("cases", "growth", "--digits", 25)["outcomes"]
        self.assertIn("2^(1/2)", [row[4] for row in formulas])
        for stock, stored, _, _, utility, _ in fractions:
            eaten = int(stock) - int(stored)
            self.assertLessEqual(abs(Fraction(utility) ** 2 - eaten), Fraction(2 * eaten, 10**25))

    def test_a_map_reads_alike_however_it_is_saved(self):
        wanted = self.run_json("cases", "gridworld:map=S.#/H.G")
        self.assertEqual(wanted["grid"], [["r0c0", "r0c1", None], ["r1c0", "r1c1", "r1c2"]])
        for text in ("S.#\nH.G", "\ufeffs . #\r\n\r\nh\tF\tg\r\n"):
            read = self.run_json("cases", f"gridworld:map={self.write('map.txt', text)}")
            self.assertEqual(read["outcomes"], wanted["outcomes"])

    def test_bad_settings_name_their_cause(self):
        ragged = self.write("ragged.txt", "S..\n\n.G\n")
        for name, cause in {
            f"gridworld:map={ragged}": "ragged.txt, line 3",
            "gridworld:map=absent.txt": "names no file",
            "gridworld:map=..G": "no start",
            "gridworld:map=S.G,seed=3": "not both",
            "gridworld:walls=0.8,holes=0.3": "at most 1",
            "garnet:states=2": "may not exceed",
            "garnet:states=1e6,actions=1000": "at most",
            "gambler:p=0.4,p=0.5": "twice",
            "gambler:goal=2.5": "whole",
            "windy-gridworld:moves=5": "4, 8 or 9",
        }.items():
            self.assertIn(cause, self.run_program("cases", name, status=2).stderr)

    def test_a_random_map_has_a_way_to_its_goal(self):
        for seed in range(20):
            name = f"gridworld:rows=4,columns=7,walls=0.5,holes=0.5,seed={seed}"
            solved = self.run_json("solve", name, "--policy=optimal", "--gamma=1/2", "--show=J")
            self.assertEqual(solved["J"]["exact"], "1/256")  # nine moves

    def test_standard_output_can_be_named_as_a_file(self):
        export = ("cases", "loop", "--export", "csv")
        named = self.run_program(*export, "--out", "/dev/stdout")
        self.assertEqual(named.stdout, self.run_program(*export).stdout)

    def test_a_refusal_leaves_the_old_file(self):
        old = self.write("old.csv", "old")
        self.assertIn("loop", self.run_program("cases", "lop", "--out", old, status=2).stderr)
        self.assertEqual(list(self.folder.iterdir()), [old])
        self.assertEqual(old.read_text(), "old")


if __name__ == "__main__":
    unittest.main()

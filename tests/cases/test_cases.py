import csv
import json
import unittest

from program import ProgramTest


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

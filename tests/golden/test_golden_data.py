"""The stored files, and the command that writes files."""

import json
import unittest
from fractions import Fraction
from pathlib import Path

import jsonschema
from program import ProgramTest

DATA = Path("golden/data/v1")
SCHEMA = json.loads(Path("golden/schema/v1.schema.json").read_text())
REMEDY = f"run: tools/run golden --all-cases --out {DATA}"
EVERYTHING = "v,q,advantage,occupancy,J,gradient,natural_gradient"


def files_below(folder):
    return sorted(path.relative_to(folder) for path in folder.glob("*/*.json"))


def flat(cells):
    return [x for cell in cells for x in flat(cell)] if isinstance(cells, list) else [cells]


class StoredFiles(ProgramTest):
    def test_all_verify_and_fit_the_schema(self):
        paths = [DATA / name for name in files_below(DATA)]
        report = self.run_json("verify", *paths)
        self.assertEqual([file["verdict"] for file in report["files"]], ["pass"] * len(paths))
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        for path in paths:
            jsonschema.Draft202012Validator(SCHEMA).validate(json.loads(path.read_text()))

    def test_regenerating_changes_nothing_at_any_thread_count(self):
        for threads in (1, 3):
            fresh = self.folder / str(threads)
            self.run_program("golden", "--all-cases", "--out", fresh, "--threads", threads)
            self.assertEqual(files_below(fresh), files_below(DATA), REMEDY)
            for name in files_below(DATA):
                with self.subTest(name):
                    self.compare(DATA / name, fresh / name)

    def compare(self, stored, fresh):
        old, new = json.loads(stored.read_text()), json.loads(fresh.read_text())
        if not old.get("digits"):
            self.assertTrue(stored.read_bytes() == fresh.read_bytes(), REMEDY)
            return
        self.run_program("verify", fresh)
        self.assertEqual((old["model"], old["question"]), (new["model"], new["question"]))
        for key in ("v", "q", "gradient"):
            for low, high in ((old, new), (new, old)):
                for a, b in zip(flat(low[key]["lower"]), flat(high[key]["upper"]), strict=True):
                    self.assertTrue(a is None or Fraction(a) <= Fraction(b))

    def test_every_case_has_a_file(self):
        cases = {case["name"] for case in self.run_json("cases")["cases"]}
        self.assertEqual({name.parent.name for name in files_below(DATA)}, cases, REMEDY)


class Writing(ProgramTest):
    def golden(self, *arguments):
        path = self.folder / "out.json"
        self.run_program("golden", *arguments, "--out", path)
        self.run_program("verify", path)
        golden = json.loads(path.read_text())
        jsonschema.validate(golden, SCHEMA)
        return golden

    def test_an_exact_file_has_the_keys_of_solve(self):
        for policy in ("uniform", "optimal"):
            arguments = ("loop", "--policy", policy, "--show", EVERYTHING)
            golden = self.golden(*arguments)
            solved = self.run_json("solve", *arguments)
            self.assertEqual({key: golden[key] for key in solved}, solved)
            self.assertNotIn("v", golden["certificate"])

    def test_each_quantity_can_stand_alone(self):
        for name in EVERYTHING.split(","):
            for more in ((), ("--digits", 12), ("--horizon", 7)):
                golden = self.golden("frozenlake-4x4", "--gamma", 1, "--show", name, *more)
                self.assertEqual([key for key in EVERYTHING.split(",") if key in golden], [name])

    def test_the_bandit_whose_baseline_raises_the_variance(self):
        rows = "state,action,next_state,probability,reward\ns,a,end,1,1\ns,b,end,1,0\n"
        moments = self.golden(
            self.write("bandit.csv", rows),
            "--gamma=1",
            "--policy",
            self.write("policy.csv", "state,action,probability\ns,a,0.9\ns,b,0.1\n"),
            "--start",
            self.write("start.csv", "state,probability\ns,1\n"),
        )["moments"]
        self.assertEqual(moments["reinforce"]["mean"]["exact"][0][0], "9/100")
        self.assertEqual(moments["reinforce"]["variance"]["exact"][0][0], "9/10000")
        self.assertEqual(moments["reinforce_baseline"]["variance"]["exact"][0][0], "36/625")

    def test_values_beyond_doubles_and_very_slow_chains(self):
        rows = (
            "state,action,next_state,probability,reward\n"
            "huge,a,end,1,1e400\ntiny,a,end,1,-1e-400\n"
            "slow,a,slow,0.999999999999999999,1\nslow,a,end,1e-18,0\n"
        )
        model = self.write("corners.csv", rows)
        for policy in ("uniform", "optimal"):
            for accuracy in ("--exact", "--digits=20"):
                golden = self.golden(model, "--gamma", 1, "--policy", policy, accuracy)
                self.assertIsNone(golden["v"]["float"][0])

    def test_a_refusal_leaves_the_old_file(self):
        old = self.write("old.json", "old")
        result = self.run_program(
            "golden", "loop", "--horizon", 10**6, "--exact", "--out", old, status=2
        )
        self.assertIn("horizon", result.stderr)
        self.assertEqual(old.read_text(), "old")

    def test_the_model_is_not_overwritten(self):
        model = self.write("m.csv", "state,next_state,probability,reward\na,b,1,1\n")
        self.run_program("golden", model, "--gamma", 1, "--out", model, status=2)
        self.assertIn("a,b,1,1", model.read_text())


if __name__ == "__main__":
    unittest.main()

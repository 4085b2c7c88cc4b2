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


def shortened(node):
    """The schema treats a list's entries alike, and validating them all would take long."""
    if isinstance(node, dict):
        return {key: shortened(child) for key, child in node.items()}
    return [shortened(child) for child in node[:12]] if isinstance(node, list) else node


class StoredFiles(ProgramTest):
    def test_all_verify_and_fit_the_schema(self):
        paths = [DATA / name for name in files_below(DATA)]
        self.assertLess(sum(path.stat().st_size for path in paths), 10_000_000)
        report = self.run_json("verify", *paths)
        self.assertEqual([file["verdict"] for file in report["files"]], ["pass"] * len(paths))
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        for path in paths:
            golden = shortened(json.loads(path.read_text()))
            jsonschema.Draft202012Validator(SCHEMA).validate(golden)

    def test_regenerating_changes_nothing(self):
        self.run_program("golden", "--all-cases", "--out", self.folder, "--threads", 3)
        self.assertEqual(files_below(self.folder), files_below(DATA), REMEDY)
        for name in files_below(DATA):
            with self.subTest(name):
                self.compare(DATA / name, self.folder / name)

    def test_one_thread_writes_the_same_bytes(self):
        for case, policy in (("taxi", "optimal"), ("dyna-maze", "uniform"), ("loop", "uniform")):
            stored = DATA / case / f"{policy}.json"
            shown = "v,q,gradient" if "gradient" in json.loads(stored.read_text()) else "v,q"
            arguments = (case, "--policy", policy, "--show", shown, "--threads", 1, "--out", "-")
            self.assertTrue(self.run_program("golden", *arguments).stdout == stored.read_text())

    def compare(self, stored, fresh):
        """Enclosures rest on proposals in floating point, which may differ between machines."""
        if stored.read_bytes() == fresh.read_bytes():
            return
        old, new = json.loads(stored.read_text()), json.loads(fresh.read_text())
        self.assertTrue(old.get("digits"), REMEDY)
        self.run_program("verify", fresh)
        self.assertEqual(old.keys(), new.keys(), REMEDY)
        self.assertTrue((old["model"], old["question"]) == (new["model"], new["question"]), REMEDY)
        for key in old.keys() & {"v", "q", "gradient", "gain"}:
            for low, high in ((old, new), (new, old)):
                for a, b in zip(flat(low[key]["lower"]), flat(high[key]["upper"]), strict=True):
                    self.assertTrue(a is None or Fraction(a) <= Fraction(b))


class StoredByName(ProgramTest):
    CASE = "garnet:states=60,actions=30,branching=56,seed=7"

    def setUp(self):
        super().setUp()
        written = self.run_program("golden", self.CASE, "--show", "v", "--digits", 9, "--out", "-")
        self.golden = json.loads(written.stdout)

    def verify(self, status, **model):
        text = json.dumps(self.golden | {"model": self.golden["model"] | model})
        result = self.run_program("verify", self.write("named.json", text), status=status)
        return result.stdout + result.stderr

    def test_a_huge_case_is_built_again(self):
        jsonschema.validate(self.golden, SCHEMA)
        settings = {"states": "60", "actions": "30", "branching": "56", "seed": "7"}
        self.assertEqual(self.golden["model"]["parameters"], settings)
        self.assertIn("60 numbers proven", self.verify(0))

    def test_another_table_is_refused(self):
        settings = self.golden["model"]["parameters"]
        self.assertIn("another table", self.verify(2, hash="crc64:" + "0" * 16))
        self.assertIn("another table", self.verify(2, parameters=settings | {"seed": "8"}))
        self.assertIn("from 1 to", self.verify(2, parameters=settings | {"states": "1e12"}))
        self.assertIn("no case named", self.verify(2, case="README.md"))
        self.assertIn("under parameters", self.verify(2, case="gridworld:map=README.md"))
        self.assertIn("not a setting", self.verify(2, case="gridworld", parameters={"map": "1"}))
        self.verify(2, outcomes=[])

    def test_a_right_hash_does_not_vouch_for_the_values(self):
        other = self.run_program("golden", self.CASE + "1", "--show", "J", "--out", "-")
        self.assertIn("FAIL", self.verify(1, **json.loads(other.stdout)["model"]))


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

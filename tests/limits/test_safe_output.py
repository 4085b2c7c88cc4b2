"""Old files outlive a failed write, and labels stay text in whatever is written."""

import csv
import io
import json
import os
import pty
import re
import resource
import subprocess
import time
import unittest

from program import ProgramTest

PROGRAM = os.environ["RLORACLE"]
WRITERS = [
    "solve loop",
    "golden loop",
    "cases loop --export csv",
    "sample loop --estimator return --rows 100",
    "sample loop --learner td0 --steps 100 --initial-out initial.csv --final-out final.csv",
    "episodes probe --estimator return",
    "linear boyan",
    "gaussian bandit --sample 100",
    "search --position x...o...x",
]
STATES = ["=1+1", "\x1b[2Jred", "@c\x9b1m"]
ACTIONS = ["-go,\x07", '+"x"\ry']
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class FailedWrites(ProgramTest):
    def run_within(self, kind, size, command):
        return subprocess.run(
            [PROGRAM, *command.split()],
            cwd=self.folder,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(kind, (size, size)),
        )

    def assert_old_file_alone(self, result, cause):
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn(cause, result.stderr)
        self.assertEqual({x.name: x.read_text() for x in self.folder.iterdir()}, {"out": "old"})

    def test_a_full_disk(self):
        self.write("out", "old")
        for command in WRITERS:
            with self.subTest(command):
                result = self.run_within(resource.RLIMIT_FSIZE, 10, command + " --out out")
                self.assert_old_file_alone(result, "cannot write")
        (self.folder / "out").rename(self.folder / "gae.json")
        result = self.run_within(resource.RLIMIT_FSIZE, 10, "vectors gae --out .")
        (self.folder / "gae.json").rename(self.folder / "out")
        self.assert_old_file_alone(result, "cannot write")
        error = self.run_program("golden", "loop", "--out", "/dev/full", status=2).stderr
        self.assertIn("No space left", error)

    def test_numbers_that_fill_the_memory(self):
        if self.run_within(resource.RLIMIT_AS, 100 << 20, "--version").returncode != 0:
            self.skipTest("a sanitizer needs more address space")
        self.write("out", "old")
        command = "iterate garnet:states=2000 --digits 100000 --threads 1"
        result = self.run_within(resource.RLIMIT_AS, 100 << 20, command)
        self.assert_old_file_alone(result, "out of memory")

    def test_a_kill(self):
        out = self.write("out", "old")
        command = "sample loop --estimator return --rows 1e11 --threads 1 --out out"
        with subprocess.Popen([PROGRAM, *command.split()], cwd=self.folder) as process:
            while (
                process.poll() is None and sum(x.stat().st_size for x in self.folder.iterdir()) < 9
            ):
                time.sleep(0.01)
            process.kill()
        self.assertEqual((process.returncode, out.read_text()), (-9, "old"))


class Labels(ProgramTest):
    def setUp(self):
        super().setUp()
        outcomes = [
            [state, action, STATES[(s + a + 1) % 3], "1/2", s + a, ends]
            for s, state in enumerate(STATES)
            for a, action in enumerate(ACTIONS)
            for ends in (False, True)
        ]
        model = {"name": STATES[1], "description": STATES[1], "discount": 0.5, "start": STATES[0]}
        self.model = self.write("model\x1b.json", json.dumps(model | {"outcomes": outcomes}))
        rows = "".join(f"{state},1,{s}\n" for s, state in enumerate(STATES))
        self.features = self.write("features.csv", "state,=f,\x1b[1mg\n" + rows)

    def output(self, command, *more):
        words = [self.model if word == "M" else word for word in command.split()]
        words = [self.features if word == "F" else word for word in words]
        result = subprocess.run([PROGRAM, *words, *more], capture_output=True, timeout=120)
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    def test_no_control_codes_in_reports(self):
        for command in [
            "solve M --policy optimal",
            "iterate M --improve",
            "plan M --estimator reinforce",
            "linear M --features F",
            "linear M --features F --plan",
            "derivatives M --features F",
            "trpo M --features F",
            "a2c M",
            "dqn M --loss squared",
        ]:
            for more in ([], ["--json"]):
                with self.subTest(command, more=more):
                    status, out, err = self.output(command, *more)
                    self.assertEqual(status, 0, err)
                    self.assertIsNone(CONTROL.search(out + err))
        self.assertEqual(json.loads(self.output("solve M --json")[1])["states"], STATES)

    def test_no_control_codes_in_errors(self):
        rows = self.write("rows.csv", "unknown\n1\n")
        for command in ("verify M", f"linear M --features F --check {rows}", "solve M --policy F"):
            status, _, err = self.output(command)
            self.assertEqual((status, CONTROL.search(err)), (2, None))

    def test_no_formulas_in_tables_which_are_read_back(self):
        for write, read in {
            "sample M --estimator reinforce --rows 5": "check M --estimator reinforce",
            "linear M --features F --sample 5": "linear M --features F --check",
            "derivatives M --features F --sample 5": "derivatives M --features F --check",
        }.items():
            with self.subTest(write):
                text = self.output(write)[1]
                header = next(csv.reader(io.StringIO(text, newline="")))
                self.assertEqual([cell for cell in header if cell[0] in "=+-@"], [])
                status, out, err = self.output(read, self.write("rows.csv", text))
                self.assertEqual((status, CONTROL.search(out)), (3, None), err)

    def test_a_table_on_a_terminal(self):
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        command = [PROGRAM, "sample", self.model, "--estimator", "return", "--rows", "1"]
        subprocess.run(command, stdout=terminal, stderr=subprocess.DEVNULL, check=True)
        shown = os.read(reader, 4096).decode().replace("\r\n", "\n")
        self.assertIn(r"\x1b[2Jred", shown)
        self.assertIsNone(CONTROL.search(shown))

    def test_one_long_label_lengthens_only_its_row(self):
        rows = "".join(f"{s},0,1,1\n" for s in ["x" * 10_000, *range(100)])
        model = self.write("long.csv", "state,next_state,probability,reward\n" + rows)
        text = self.run_program("solve", model, "--gamma", 0.5, "--show", "v").stdout
        self.assertLess(len(text), 15_000)


class OtherFiles(ProgramTest):
    def test_verify_and_check_say_what_a_file_is(self):
        self.run_program("linear", "boyan", "--out", self.folder / "boyan.json")
        self.run_program("vectors", "gae", "--out", self.folder)
        for name, kind in {"boyan.json": "method's data", "gae.json": "test vectors"}.items():
            path = self.folder / name
            for command in ("verify", "plan --estimator return"):
                self.assertIn(kind, self.run_program(*command.split(), path, status=2).stderr)
            self.assertIn("no model", self.run_program("solve", path, status=2).stderr)


if __name__ == "__main__":
    unittest.main()

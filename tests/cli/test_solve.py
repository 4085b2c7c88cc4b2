"""The solve and iterate commands, as a user's script sees them."""

import os
import pty
import select
import signal
import subprocess
import unittest
from fractions import Fraction

from program import ProgramTest

CORRIDOR = """state,action,next_state,probability,reward,terminated
Start,left,Start,1,-1,0
Start,right,Hall,1,-1,0
Hall,left,Start,1,-1,0
Hall,right,Goal,1,5,1
"""


class SolveTest(ProgramTest):
    def solve(self, *options):
        model = self.write("corridor.csv", CORRIDOR)
        return self.run_json("solve", model, "--gamma", "0.9", *options)

    def test_a_short_fraction_is_shown_among_long_ones(self):
        """By symmetry the middle of this walk is worth half the prize."""
        leans = [Fraction(k, 1009) for k in range(400, 440)]
        rights = [*leans, Fraction(1, 2), *(1 - p for p in reversed(leans))]
        rows = ["state,next_state,probability,reward"]
        for state, p in enumerate(rights, 1):
            prize = "-2/3" if state == len(rights) else 0
            rows += [f"{state},{state + 1},{p},{prize}", f"{state},{state - 1},{1 - p},0"]
        words = ("solve", self.write("walk.csv", "\n".join(rows)), "--gamma", 1, "--show", "v")
        shown = [line.split() for line in self.run_program(*words).stdout.splitlines()]
        cells = {int(line[0]): line[1:] for line in shown if line and line[0].isdigit()}
        self.assertEqual(cells.pop(41)[0], "-1/3")
        for state, value in enumerate(self.run_json(*words)["v"]["float"]):
            if state not in (0, 41, 82):
                self.assertEqual(cells[state][0], "≈")
                self.assertAlmostEqual(float(cells[state][1]) / value, 1, delta=1e-5)

    def test_json_has_the_documented_shape(self):
        # v(Hall) = 5 and v(Start) = -1 + 0.9 * 5; going left first gives -1 + 0.9 * 3.5.
        result = self.solve("--policy", "optimal")
        self.assertEqual(result["states"], ["Start", "Hall", "Goal"])
        self.assertEqual(result["v"], {"float": [3.5, 5.0, 0.0], "exact": ["7/2", "5", "0"]})
        self.assertEqual(result["q"]["exact"], [["43/20", "7/2"], ["43/20", "5"], [None, None]])
        self.assertEqual(result["optimal_actions"], [["right"], ["right"], []])
        self.assertEqual(result["policy"], ["right", "right", None])

    def test_printed_enclosures_hold_the_fraction_and_their_digits(self):
        exact = map(Fraction, self.solve("--policy", "uniform")["v"]["exact"])
        v = self.solve("--policy", "uniform", "--digits", 25)["v"]
        for truth, lower, upper, near in zip(
            exact, map(Fraction, v["lower"]), map(Fraction, v["upper"]), v["float"], strict=True
        ):
            self.assertTrue(lower <= truth <= upper <= lower + Fraction(1, 10**25))
            self.assertEqual(near, float((lower + upper) / 2))

    def test_a_value_past_the_range_of_doubles_has_no_float(self):
        model = self.write("big.csv", "state,next_state,probability,reward\na,a,1,1e400\n")
        v = self.run_json("solve", model, "--gamma", "1/2")["v"]
        self.assertEqual(v, {"float": [None], "exact": [str(2 * 10**400)]})

    def test_an_infinite_value_is_refused_with_its_states(self):
        policy = self.write("left.csv", "state,action\nStart,left\nHall,right\n")
        model = self.write("corridor.csv", CORRIDOR)
        result = self.run_program("solve", model, "--gamma", 1, "--policy", policy, status=2)
        self.assertIn("infinite (-inf) in 'Start'.", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_a_grid_shows_values_and_every_optimal_arrow(self):
        text = self.run_program("solve", "six-cell", "--policy", "optimal").stdout
        self.assertIn("| 3.500 | 5.000 | 0.000 |\n|     → |     → |       |\n", text)
        self.assertIn("| 2.150 | 3.500 | 5.000 |\n|    ↑→ |    ↑→ |     ↑ |\n", text)

    def test_numbered_actions_point_the_way_that_they_move(self):
        # Gymnasium's cliff: 0 is up and 1 is right, and the start can only go up.
        text = self.run_program("solve", "cliff-walking", "--policy", "optimal").stdout
        arrows = [line.split()[1] for line in text.splitlines() if line.startswith("|")][1::2]
        self.assertEqual(arrows, ["→↓", "→↓", "→", "↑"])


class TerminalTest(ProgramTest):
    def test_a_long_solve_shows_progress_and_ctrl_c_keeps_the_old_file(self):
        out = self.write("out.txt", "old")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        question = ["gridworld-5x5", "--gamma", "1", "--horizon", "100000000", "--digits", "500"]
        command = [os.environ["RLORACLE"], "solve", *question, "--policy", "optimal", "--out", out]
        with subprocess.Popen(
            command,
            stderr=terminal,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            self.addCleanup(process.kill)
            shown = select.select([screen], [], [], 60)[0] and os.read(screen, 1000)
            process.send_signal(signal.SIGINT)
        self.assertIn(b"%", shown)
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old"])


class IterateTest(ProgramTest):
    def test_a_sweep_in_place_sees_its_own_updates(self):
        # After one sweep only E has moved, to 1/2; the second gives D 1/4 and then E 5/8.
        result = self.run_json("iterate", "random-walk", "--steps", 2, "--in-place")
        self.assertEqual(result["status"], "iterate")
        self.assertEqual(result["v"]["exact"][:5], ["0", "0", "0", "1/4", "5/8"])

    def test_reaching_the_limit_is_a_status(self):
        result = self.run_json("iterate", "random-walk", "--limit", 5, status=3)
        self.assertEqual(result["status"], "limit_reached")
        error = max(abs(v - (i + 1) / 6) for i, v in enumerate(result["v"]["float"][:5]))
        self.assertTrue(error <= float(result["error_bound"]) <= 1.02 * error)


if __name__ == "__main__":
    unittest.main()

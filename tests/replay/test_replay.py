"""replay, transitions and accuracy, on the logs and tables of independent code."""

import itertools
import os
import struct
import subprocess
import unittest

import plain_learners as plain
from program import ProgramTest

SEEDS = int(os.environ.get("RLORACLE_SEEDS", "1"))
STEP = ["--step-size", plain.ALPHA]
TRACE = [*STEP, "--lambda", plain.LAMBDA]
# Each episode function's learner and settings, its tables, and the faults that it can be given.
LEARNERS = {
    plain.td0: (["td0", *STEP], ["v"], []),
    plain.td0_per_visit: (["td0", "--per-visit"], ["v"], []),
    plain.n_step_td: (["n-step-td", *STEP, "--n", plain.N], ["v"], ["nstep-bootstrap-discount"]),
    plain.td_lambda: (["td-lambda", *TRACE], ["v"], ["trace-not-reset"]),
    plain.off_policy_td_lambda: (
        ["td-lambda", *TRACE, "--policy", "target.csv", "--behaviour", "behaviour.csv"],
        ["v"],
        ["trace-ratio-twice"],
    ),
    plain.sarsa: (["sarsa", *STEP], ["q"], ["sarsa-next-action-redrawn"]),
    plain.expected_sarsa: (
        ["expected-sarsa", *STEP, "--epsilon", plain.EPSILON],
        ["q"],
        ["epsilon-excludes-greedy"],
    ),
    plain.fixed_expected_sarsa: (["expected-sarsa", *STEP, "--policy", "target.csv"], ["q"], []),
    plain.q_learning: (
        ["q-learning", *STEP],
        ["q"],
        ["max-over-illegal-actions", "autoreset-dummy-step"],
    ),
    plain.q_lambda: (["q-lambda", *TRACE], ["q"], ["watkins-cut-wrong-step"]),
    plain.double_q_learning: (["double-q-learning", *STEP], ["q", "q2"], ["double-q-collapsed"]),
    plain.actor_critic: (
        ["actor-critic", *STEP, "--actor-step-size", plain.ACTOR_ALPHA],
        ["v", "q2"],
        ["gamma-t-dropped", "baseline-not-detached"],
    ),
}
LOG_HEADER = "state,action,reward,next_state,terminated,truncated"


class LogTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        rows = [(*pair, *outcome) for pair, outcomes in plain.MODEL.items() for outcome in outcomes]
        self.table("model.csv", "state,action,next_state,probability,reward,terminated", rows)
        self.write("start.csv", "state,probability\n0,1\n")
        for name, policy in [("target.csv", plain.TARGET), ("behaviour.csv", plain.BEHAVIOUR)]:
            self.table(name, "state,action,probability", [(*p, x) for p, x in policy.items()])

    def table(self, name, header, rows, form="{}"):
        cells = [[form.format(x) if isinstance(x, float) else str(x) for x in row] for row in rows]
        return self.write(name, "\n".join([header, *map(",".join, cells)]) + "\n")

    def log(self, rows, without=None):
        names = [name for name in rows[0] if name != without]
        return self.table("log.csv", ",".join(names), [[row[k] for k in names] for row in rows])


class Replay(LogTest):
    def command(self, episode, run, form="{}", without=None):
        options, tables, _ = LEARNERS[episode]

        def save(moment):
            for prefix, name in zip(["--", "--second-"], tables, strict=False):
                by_state = name == "v"
                header = "state,value" if by_state else "state,action,value"
                rows = [(k, x) if by_state else (*k, x) for k, x in getattr(run, name).items()]
                yield from [prefix + moment, self.table(name + moment, header, rows, form)]

        files = [*save("initial")]
        while len(run.log) < 200:
            episode(run)
        files += save("final")
        log = self.log(run.log, without)
        return ["replay", "model.csv", log, "--gamma", plain.GAMMA, "--learner", *options, *files]

    def test_each_learner_passes_and_each_fault_is_named(self):
        for episode, (_, _, faults) in LEARNERS.items():
            with self.subTest(episode.__name__):
                self.run_program(*self.command(episode, plain.Run(0)))
            for fault in ["truncation-as-termination", *faults]:
                with self.subTest(episode.__name__, fault=fault):
                    command = self.command(episode, plain.Run(0, fault=fault))
                    report = self.run_json(*command, status=1)
                    self.assertEqual(report["cause"], fault)
                    self.run_program(
                        *command, "--convention", fault, status=0 if report["convention"] else 2
                    )

    def test_right_code_never_fails_even_with_random_tie_breaking(self):
        for episode, ties, seed in itertools.product(LEARNERS, [False, True], range(1, 1 + SEEDS)):
            command = self.command(episode, plain.Run(seed, ties=ties))
            arguments = [os.environ["RLORACLE"], *map(str, command)]
            status = subprocess.run(arguments, capture_output=True, check=False).returncode
            self.assertIn(status, (0, 3), (episode.__name__, ties, seed))

    def test_float32_passes_however_it_is_printed(self):
        for form in ["{:.6f}", "{:.4g}", "{}"]:
            command = self.command(plain.q_learning, plain.Run(0), form)
            self.run_program(*command)
        self.run_program(*command, "--precision", "float64", status=1)

    def test_a_log_without_truncation_passes_unless_the_task_has_a_time_limit(self):
        command = self.command(plain.q_learning, plain.Run(0, limit=0))
        self.assertIn("truncation-as-termination", self.run_json(*command)["cannot_show"])
        needs = self.run_json(*command, "--time-limit", 1000, status=3)["needs"]
        self.assertIn("a truncated step", needs[0])

    def test_a_missing_column_is_asked_for(self):
        redraws = plain.Run(0, fault="sarsa-next-action-redrawn")
        command = self.command(plain.sarsa, redraws, without="next_action")
        self.assertIn("next_action", self.run_json(*command, status=1)["needs"][0])
        report = self.run_json(*command, "--convention", redraws.fault, status=3)
        self.assertIn("next_action", report["needs"][0])
        self.run_program(*self.command(plain.sarsa, plain.Run(0, limit=0), without="next_action"))
        command = self.command(plain.double_q_learning, plain.Run(0), without="updated_table")
        self.assertIn("updated_table", self.run_program(*command, status=2).stderr)
        command = self.command(plain.td_lambda, plain.Run(0), without="truncated")
        self.assertIn("every reset marked", self.run_program(*command, status=2).stderr)

    def test_a_setting_is_never_guessed_or_ignored(self):
        command = self.command(plain.td_lambda, plain.Run(0))
        self.assertIn("does not apply", self.run_program(*command, "--n", 2, status=2).stderr)
        at = command.index("--lambda")
        result = self.run_program(*command[:at], *command[at + 2 :], status=2)
        self.assertIn("depend on --lambda", result.stderr)

    def test_a_step_that_the_model_lacks_is_refused(self):
        command = self.command(plain.q_learning, plain.Run(0))
        for row, message in [
            ("0,0,0,2,0,0", "no step"),
            ("0,0,0.1,1,1,0", "not terminate"),
            ("0,0,5,1,0,0", "reward is 5"),
            ("1,1,0,2,0,0", "no action"),
        ]:
            self.write("log.csv", f"{LOG_HEADER}\n{row}\n")
            self.assertRegex(self.run_program(*command, status=2).stderr, f"line 2.*{message}")

    def test_a_sampled_run_replays_on_the_probe(self):
        for learner in ["td0", "sarsa", "double-q-learning", "actor-critic"]:
            outputs = ["--out", "log", "--initial-out", "q0", "--final-out", "q1"]
            inputs = ["log", "--final", "q1"]
            if "-" in learner:
                outputs += ["--second-initial-out", "b0", "--second-final-out", "b1"]
                inputs += ["--second-final", "b1"]
            for fault, status in [([], 0), (["--fault", "terminal-bootstrapped"], 1)]:
                self.run_program("sample", "probe", "--learner", learner, *fault, *outputs)
                self.run_program("replay", "probe", *inputs, "--learner", learner, status=status)


class CoarseTables(LogTest):
    """TD(0) with step 1/2 at γ = 1/2, once through a chain of three states."""

    def command(self, rewards, initial, final):
        steps = [(s, 0, r, s + 1, int(s == 2), 0) for s, r in enumerate(rewards)]
        model = [(s, a, z, 1, r, ends) for s, a, r, z, ends, _ in steps]
        self.table("chain.csv", "state,action,next_state,probability,reward,terminated", model)
        files = [self.table("log.csv", LOG_HEADER, steps)]
        for name, values in [("initial", initial), ("final", final)]:
            files += [f"--{name}", self.table(name, "state,value", enumerate(values))]
        learner = ["--learner", "td0", "--step-size", 0.5, "--gamma", 0.5]
        return ["replay", "chain.csv", *files, *learner]

    def judge(self, rewards, initial, final, status):
        return self.run_json(*self.command(rewards, initial, final), status=status)

    def test_a_failure_without_a_name_points_to_the_check_for_variants(self):
        task = [0.5, 0.25, 1], [0.81234, 0.93456, 0.75678]
        unnamed = self.run_program(*self.command(*task, [1.0, 0.9, 0.9]), status=1)
        self.assertIn("with accuracy", unnamed.stdout)
        undecided = self.run_program(*self.command(*task, [0.9, 0.8, 0.9]), status=3)
        self.assertNotIn("with accuracy", undecided.stdout)

    def test_a_table_printed_without_decimals_does_not_fail(self):
        task = [1001, 2003, 3007], [0, 0, 0]  # gives 500.5, 1001.5, 1503.5
        self.assertIn("decimals", self.judge(*task, [500, 1002, 1504], 3)["needs"][0])
        self.judge(*task, [500, 1005, 1504], 1)

    def test_a_coarse_final_table_neither_passes_nor_names_a_cause(self):
        task = [0.5, 0.25, 1], [0.81234, 0.93456, 0.75678]  # gives 0.88981, 0.781475, 0.87839
        self.assertIn("narrower", self.judge(*task, [0.9, 0.8, 0.9], 3)["needs"][0])
        self.assertIsNone(self.judge(*task, [1.0, 0.9, 0.9], 1)["cause"])

    def test_a_short_initial_table_that_may_be_rounded_does_not_fail(self):
        task = [0.5, 0.25, 1], [0.81, 0.93, 0.76]
        report = self.judge(*task, [0.88981, 0.781475, 0.87839], 3)
        self.assertIn("initial table in full", report["needs"][0])
        self.judge(*task, [0.88981, 0.761475, 0.87839], 1)

    def test_a_table_in_float16_does_not_fail(self):
        task = [0.5, 0.25, 1], [0.81234, 0.93456, 0.75678]
        halves = struct.unpack("3e", struct.pack("3e", 0.88981, 0.781475, 0.87839))
        self.assertIn("16-bit", self.judge(*task, halves, 3)["needs"][0])
        self.judge(*task, [x + 1e-7 for x in halves], 1)


class Transitions(LogTest):
    def steps(self, count):
        run = plain.Run(0)
        while len(run.log) < count:
            plain.td0(run)
        return run.log

    def judge(self, rows, *options, status=0):
        command = ["transitions", "model.csv", self.log(rows), "--start", "start.csv"]
        return self.run_json(*command, "--tolerance", 0.1, *options, status=status)

    def test_a_right_environment_passes_once_the_log_is_long_enough(self):
        self.assertIn("more steps", self.judge(self.steps(500), status=3)["needs"][0])
        self.assertEqual(self.judge(self.steps(15000))["pairs_shown"], len(plain.MODEL))

    def test_a_wrong_frequency_and_an_impossible_step_fail(self):
        rows = self.steps(3000)
        thinned = [row for i, row in enumerate(rows) if row["reward"] != 2 or i % 3 == 0]
        self.assertIn("action '1'", self.judge(thinned, status=1)["worst"]["outcome"])
        rows[40]["reward"] = 77
        self.assertEqual(self.judge(rows, status=1)["impossible"]["transition"], 41)

    def test_a_wrong_start_fails_unless_it_is_left_out(self):
        rows = self.steps(15000)
        self.write("start.csv", "state,probability\n0,0.9\n2,0.1\n")
        self.assertIn("a start in", self.judge(rows, status=1)["worst"]["outcome"])
        self.judge(rows, "--no-start")
        self.assertIn("start", self.judge(rows[::-1], status=3)["needs"][0])


class LoggedRewards(LogTest):
    def judge(self, model, logged, status):
        outcomes = [(0, 0, 0, f"1/{len(model)}", reward) for reward in model]
        self.table("one.csv", "state,action,next_state,probability,reward", outcomes)
        log = self.table("log.csv", LOG_HEADER, [(0, 0, r, 0, 0, 0) for r in logged] * 500)
        return self.run_json("transitions", "one.csv", log, "--tolerance", 0.2, status=status)

    def test_another_reward_does_not_pass_as_a_rounding(self):
        self.assertIn("0.3 for the model's 0.25", self.judge([0.25], [0.3], 3)["needs"][0])
        self.judge([-0.001], [0], 3)
        self.judge(["1/3"], [0.3333], 0)

    def test_outcomes_that_printing_merges_do_not_fail(self):
        self.judge([0.001, 0.002], [0], 3)

    def test_a_reward_computed_in_floats_passes(self):
        self.judge([0, 1], [0.1 + 0.2 - 0.3, 1], 0)
        self.judge([0.01], [0.009999990463256836], 0)  # 1 - 0.99 in float32


class Accuracy(LogTest):
    """One state pays 1 and ends with chance 1/2: v = 1 / (1 - 0.45), or 1 if each step is cut."""

    def judge(self, values, *options, status=0, unit=""):
        outcomes = [(0, state, "1/2", f"1{unit}") for state in (0, 1)]
        self.table("coin.csv", "state,next_state,probability,reward", outcomes)
        rows = self.table("rows.csv", "0", [[f"{x}{unit}"] for x in values])
        task = ["--gamma", 0.9, "--policy", "uniform", "--start", "start.csv", "--time-limit", 1]
        return self.run_json(
            "accuracy",
            "coin.csv",
            rows,
            *task,
            "--tolerance",
            f"0.05{unit}",
            *options,
            status=status,
        )

    def test_few_runs_allow_little_confidence(self):
        report = self.judge([1.8, 1.82, 1.83, 1.81, 1.79], status=3)
        self.assertAlmostEqual(report["confidence"], 31 / 32)
        self.assertEqual(report["more_runs"], 2)
        self.judge([1.8] * 7)
        self.judge([1.8] * 7, "--share", 0.9, status=3)

    def test_the_scale_of_the_rewards_changes_nothing(self):
        for unit in ["e-20", "e-9", "e9"]:
            self.judge([1.8] * 7, unit=unit)
            report = self.judge([1] * 7, status=1, unit=unit)
            self.assertEqual(report["cause"], "truncation-as-termination")

    def test_a_fault_is_named_only_where_the_runs_gather(self):
        fault = "truncation-as-termination"
        self.assertEqual(self.judge([1.01, 0.98] * 4, status=1)["cause"], fault)
        self.judge([1.01, 0.98] * 4, "--convention", fault)
        self.assertIsNone(self.judge([1.3] * 8, status=1)["cause"])
        self.assertIsNone(self.judge(["nan"] * 8, status=1)["cause"])


if __name__ == "__main__":
    unittest.main()

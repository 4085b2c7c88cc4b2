"""Replay against a DQN in float32 that shares no code with the reference."""

import random
import re
import struct
import unittest
from fractions import Fraction
from pathlib import Path

from program import ProgramTest

GAMMA, RATE, BATCH, EVERY = 0.8, 0.2, 8, 7


def single(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def train(rows, flaws, delta, tau, double, first):
    """Returns the initial table, the sampled transitions and the final table."""
    draws = random.Random(3)
    legal = {s: sorted({row[1] for row in rows if row[0] == s}) or [0, 1, 2] for s in range(4)}
    # Above the true values, so that the greedy action falls and gives way to another.
    online = {(s, a): single(draws.uniform(12, 13)) for s in range(4) for a in range(3)}
    initial, target, memory, log, state, age = dict(online), dict(online), [], [], 0, 0
    for update in range(120):
        action, age = draws.choice(legal[state]), age + 1
        options = [row for row in rows if row[:2] == [state, action]]
        row = draws.choices(options, [Fraction(row[3]) for row in options])[0]
        step = state, action, float(Fraction(row[4])), row[2], any(row[5:]), age == 4
        memory = [*memory[-39:], step]
        state, age = (0, 0) if step[4] or step[5] else (row[2], age)
        batch = draws.choices(memory, k=BATCH)
        log += batch
        values = online if flaws & {"online", "target-not-detached"} else target
        goals = []
        for s, _, reward, following, ends, cut in batch:
            if cut and not ends:
                following = 0 if "bootstrap-from-reset-observation" in flaws else following
                following = s if "bootstrap-from-current-state" in flaws else following
                stops = "truncation-as-termination" in flaws
            else:
                stops = ends and "terminal-bootstrapped" not in flaws
            actions = range(3) if "max-over-illegal-actions" in flaws else legal[following]
            chooser = online if double and "double-q-collapsed" not in flaws else values
            read = max(((following, a) for a in actions), key=chooser.get)
            weight = 0 if stops else 0.73 if "wrong-discount" in flaws else GAMMA
            goals.append((single(reward + single(weight * values[read])), read, weight))
        pairs = list(zip(batch, goals, strict=True))
        if "samples-cross-paired" in flaws:
            pairs = [(sample, goal) for sample in batch for goal in goals]
        gradient = dict.fromkeys(online, 0.0)
        for sample, (goal, read, weight) in pairs:
            error = single(online[sample[:2]] - goal)
            slope = max(-delta, min(delta, error)) if delta else 2 * error
            slope /= 2 if "half-squared-error" in flaws else delta if "smooth-l1" in flaws else 1
            slope = single(slope / (1 if "summed-loss" in flaws else len(pairs)))
            gradient[sample[:2]] = single(gradient[sample[:2]] + slope)
            gradient[read] -= weight * slope * ("target-not-detached" in flaws)
        rate = RATE / 4 if "summed-loss" in flaws else RATE
        online = {key: single(x - single(rate * gradient[key])) for key, x in online.items()}
        if (update + 1 - first) % EVERY == 0 and "never" not in flaws:
            target = {key: single(x + tau * single(online[key] - x)) for key, x in target.items()}
    return initial, log, online


class Replay(ProgramTest):
    def table(self, name, table):
        lines = "".join(f"{s},{a},{x!r}\n" for (s, a), x in table.items())
        return self.write(name, "state,action,value\n" + lines)

    def command(self, *flaws, delta=None, tau=1, double=False, first=EVERY):
        model = self.run_json("cases", "probe-replay", "--export", "json")
        rows = [[*map(int, row[:3]), *row[3:]] for row in model["outcomes"]]
        initial, log, final = train(rows, set(flaws), delta, tau, double, first)
        lines = "".join(",".join(map(str, step)) + "\n" for step in log)
        path = self.write(
            "log.csv", "state,action,reward,next_state,terminated,truncated\n" + lines
        )
        return [
            *("replay", "probe-replay", path, "--learner", "double-dqn" if double else "dqn"),
            *("--initial", self.table("q0.csv", initial), "--final", self.table("q1.csv", final)),
            *("--step-size", RATE / 4 if "summed-loss" in flaws else RATE, "--polyak", tau),
            *(("--loss", "huber", "--delta", delta) if delta else ("--loss", "squared")),
            *("--target-every", EVERY, "--batch-size", BATCH),
        ]

    def test_right_code_passes(self):
        for delta in None, 1, 2.5:
            for tau, double, first in (1, False, EVERY), (0.3, True, 1), (1, True, 4):
                self.run_program(*self.command(delta=delta, tau=tau, double=double, first=first))

    def test_faults_are_named(self):
        for flaw in (
            "online",
            "never",
            "double-q-collapsed",
            "terminal-bootstrapped",
            "truncation-as-termination",
            "bootstrap-from-reset-observation",
            "bootstrap-from-current-state",
            "max-over-illegal-actions",
            "samples-cross-paired",
            "target-not-detached",
            "wrong-discount",
        ):
            for delta in None, 2.5:
                with self.subTest(flaw=flaw, delta=delta):
                    command = self.command(flaw, delta=delta, double=flaw == "double-q-collapsed")
                    name = "target-copy-wrong" if flaw in ("online", "never") else flaw
                    self.assertEqual(self.run_json(*command, status=1)["cause"], name)

    def test_conventions_are_recognised_and_pass_when_declared(self):
        for flaws, delta, declared in (
            (["half-squared-error"], None, "half-squared-error"),
            (["summed-loss"], None, "summed-loss"),
            (["summed-loss"], 1, "summed-loss"),
            (["summed-loss", "half-squared-error"], None, "summed-loss:halved"),
            (["smooth-l1"], 2.5, "smooth-l1"),
        ):
            command = self.command(*flaws, delta=delta)
            self.assertEqual(self.run_json(*command, status=1)["cause"], flaws[0])
            self.run_program(*command, "--convention", declared)

    def test_a_stated_first_refresh_is_held_to(self):
        command = self.command(first=3)
        self.run_program(*command, "--first-refresh", 3)
        self.run_program(*command, "--first-refresh", 4, status=1)

    def test_the_manual_prints_the_lines_that_train_the_library(self):
        source = Path("tools/libraries/train_sb3_dqn.py").read_text()
        blocks = re.findall(r"^```py\n(.*?)^```", Path("docs/dqn.md").read_text(), re.M | re.S)
        self.assertEqual([block in source for block in blocks], [True, True])

    def test_refusals(self):
        command = self.command()
        for arguments, words in (
            (command[:-2], "depend on --batch-size"),
            ([*command[:-1], 7], "no multiple of the batch size"),
            ([*command, "--first-refresh", 8], "from 1 to --target-every"),
            ([*command[:-3], 10**6, *command[-2:]], "--first-refresh"),
        ):
            self.assertIn(words, self.run_program(*arguments, status=2).stderr)


if __name__ == "__main__":
    unittest.main()

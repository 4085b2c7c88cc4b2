"""Learners written from the textbook in float32. They share no code with the reference."""

import math
import random
import struct

GAMMA, ALPHA, LAMBDA, EPSILON, N, ACTOR_ALPHA = 0.9, 0.2, 0.6, 0.25, 4, 0.05
# (state, action): [(next state, probability, reward, terminated)]
MODEL = {
    (0, 0): [(1, 0.5, 0.1, 0), (0, 0.5, -1, 0)],
    (0, 1): [(2, 0.75, 2, 0), (1, 0.25, 0.7, 0)],
    (1, 0): [(2, 0.75, -0.3, 0), (3, 0.25, 5, 1)],
    (2, 0): [(0, 0.5, 1, 0), (1, 0.5, -2, 0)],
    (2, 1): [(2, 0.75, 0.4, 0), (3, 0.25, 3, 1)],
}
ACTIONS = {0: [0, 1], 1: [0], 2: [0, 1], 3: [0, 1]}
TARGET = {(0, 0): 0.3, (0, 1): 0.7, (1, 0): 1, (2, 0): 0.8, (2, 1): 0.2}
BEHAVIOUR = {(0, 0): 0.6, (0, 1): 0.4, (1, 0): 1, (2, 0): 0.5, (2, 1): 0.5}


def f32(x):
    return struct.unpack("f", struct.pack("f", x))[0]


class Run:
    """An environment that logs its steps, and a learner's tables."""

    def __init__(self, seed, limit=6, fault=None, ties=False):
        self.rng, self.limit, self.fault, self.log = random.Random(seed), limit, fault, []
        self.v = {s: f32(self.rng.uniform(1, 4)) for s in ACTIONS}
        self.q, self.q2 = (
            {(s, a): 1.0 if ties else f32(self.rng.uniform(1, 4)) for s in ACTIONS for a in (0, 1)}
            for _ in range(2)
        )
        self.q[1, 1] = 20.0  # unavailable

    def reset(self):
        self.age = 0
        return 0

    def step(self, s, a):
        first, second = MODEL[s, a]
        s2, _, r, terminated = first if self.rng.random() < first[1] else second
        self.age += 1
        truncated = int(self.age == self.limit)
        self.log.append(
            {"state": s, "action": a, "reward": f32(r), "next_state": s2}
            | {"terminated": terminated, "truncated": truncated}
        )
        if self.fault == "truncation-as-termination":
            terminated = terminated or truncated
        return s2, f32(r), terminated, terminated or truncated

    def draw(self, s, policy):
        return self.rng.choices(ACTIONS[s], [policy[s, a] for a in ACTIONS[s]])[0]

    def greedy(self, s, q):
        best = max(q[s, a] for a in ACTIONS[s])
        return self.rng.choice([a for a in ACTIONS[s] if q[s, a] == best])

    def explore(self, s):
        if self.rng.random() < EPSILON:
            return self.rng.choice(ACTIONS[s])
        return self.greedy(s, self.q)

    def walk(self, choose):
        s, done = self.reset(), False
        while not done:
            a = choose(s)
            s2, r, terminated, done = self.step(s, a)
            yield s, a, r, s2, terminated
            s = s2


def blend(old, r, later, terminated, alpha=ALPHA):
    target = f32(r + f32(f32(GAMMA) * later) * (not terminated))
    return f32(f32(f32(1 - alpha) * old) + f32(f32(alpha) * target))


def td0(run):
    for s, _, r, s2, terminated in run.walk(lambda s: run.draw(s, BEHAVIOUR)):
        run.v[s] = blend(run.v[s], r, run.v[s2], terminated)


def td0_per_visit(run):
    visits = run.__dict__.setdefault("visits", dict.fromkeys(ACTIONS, 0))
    for s, _, r, s2, terminated in run.walk(lambda s: run.draw(s, BEHAVIOUR)):
        visits[s] += 1
        run.v[s] = blend(run.v[s], r, run.v[s2], terminated, 1 / visits[s])


def n_step_td(run):
    states, rewards, end, t, terminated = [run.reset()], [0], math.inf, 0, False
    while t - N + 1 < end:
        if t < end:
            s2, r, terminated, done = run.step(states[t], run.draw(states[t], BEHAVIOUR))
            states.append(s2)
            rewards.append(r)
            end = t + 1 if done else end
        tau = t - N + 1
        if tau >= 0:
            last = min(tau + N, end)
            g = sum(f32(GAMMA ** (i - tau - 1) * rewards[i]) for i in range(tau + 1, last + 1))
            if not (terminated and last == end):
                power = 1 if run.fault == "nstep-bootstrap-discount" else last - tau
                g += f32(GAMMA**power * run.v[states[last]])
            s = states[tau]
            run.v[s] = f32(run.v[s] + f32(ALPHA * f32(g - run.v[s])))
        t += 1


def td_lambda(run, target=BEHAVIOUR):
    if run.fault != "trace-not-reset" or not run.log:
        run.z = dict.fromkeys(ACTIONS, 0.0)
    for s, a, r, s2, terminated in run.walk(lambda s: run.draw(s, BEHAVIOUR)):
        rho = f32(math.exp(f32(math.log(target[s, a])) - f32(math.log(BEHAVIOUR[s, a]))))
        delta = f32(r + (0 if terminated else f32(GAMMA * run.v[s2])) - run.v[s])
        twice = run.fault == "trace-ratio-twice"
        for x in ACTIONS:
            run.z[x] = f32(rho * f32(GAMMA * LAMBDA) * run.z[x] + (x == s) * (1 if twice else rho))
            run.v[x] = f32(run.v[x] + ALPHA * f32(delta * run.z[x]) * (rho if twice else 1))


def off_policy_td_lambda(run):
    td_lambda(run, TARGET)


def sarsa(run):
    s, done = run.reset(), False
    a = run.explore(s)
    while not done:
        s2, r, terminated, done = run.step(s, a)
        a2 = run.log[-1]["next_action"] = run.explore(s2)
        run.q[s, a] = blend(run.q[s, a], r, run.q[s2, a2], terminated)
        s, a = s2, run.explore(s2) if run.fault == "sarsa-next-action-redrawn" else a2


def expected_sarsa(run):
    for s, a, r, s2, terminated in run.walk(run.explore):
        count, best = len(ACTIONS[s2]), run.greedy(s2, run.q)
        if run.fault == "epsilon-excludes-greedy" and count > 1:
            count -= 1
        shares = {b: f32(EPSILON / count) for b in ACTIONS[s2] if b != best}
        shares[best] = f32(1 - sum(shares.values()))
        mean = f32(sum(f32(p * run.q[s2, b]) for b, p in shares.items()))
        run.q[s, a] = blend(run.q[s, a], r, mean, terminated)


def fixed_expected_sarsa(run):
    for s, a, r, s2, terminated in run.walk(run.explore):
        mean = f32(sum(f32(TARGET.get((s2, b), 0) * run.q[s2, b]) for b in ACTIONS[s2]))
        run.q[s, a] = blend(run.q[s, a], r, mean, terminated)


def q_learning(run):
    for s, a, r, s2, terminated in run.walk(run.explore):
        actions = (0, 1) if run.fault == "max-over-illegal-actions" else ACTIONS[s2]
        run.q[s, a] = blend(run.q[s, a], r, max(run.q[s2, b] for b in actions), terminated)
    if run.fault == "autoreset-dummy-step" and len(run.log) < 200:
        a = run.greedy(s2, run.q)
        run.q[s2, a] = blend(run.q[s2, a], 0, max(run.q[0, 0], run.q[0, 1]), False)


def q_lambda(run):
    s, done, z = run.reset(), False, dict.fromkeys(MODEL, 0.0)
    a = run.explore(s)
    while not done:
        s2, r, terminated, done = run.step(s, a)
        a2, best = run.explore(s2), run.greedy(s2, run.q)
        keeps = a2 == best
        if run.fault == "watkins-cut-wrong-step":
            keeps = a == run.greedy(s, run.q)
        delta = f32(r + (0 if terminated else f32(GAMMA * run.q[s2, best])) - run.q[s, a])
        z[s, a] += 1
        for pair in MODEL:
            run.q[pair] = f32(run.q[pair] + f32(ALPHA * delta) * z[pair])
            z[pair] = f32(GAMMA * LAMBDA * z[pair]) * keeps
        s, a = s2, a2


def double_q_learning(run):
    for s, a, r, s2, terminated in run.walk(run.explore):
        run.log[-1]["updated_table"] = name = run.rng.choice(["Q1", "Q2"])
        own, other = (run.q, run.q2) if name == "Q1" else (run.q2, run.q)
        best = run.greedy(s2, other if run.fault == "double-q-collapsed" else own)
        own[s, a] = blend(own[s, a], r, other[s2, best], terminated)


def actor_critic(run):
    def policy(s):
        total = f32(math.log(sum(f32(math.exp(run.q2[s, a])) for a in ACTIONS[s])))
        return {(s, a): f32(math.exp(f32(run.q2[s, a] - total))) for a in ACTIONS[s]}

    for t, (s, a, r, s2, terminated) in enumerate(run.walk(lambda s: run.draw(s, policy(s)))):
        pi, weight = policy(s), 1 if run.fault == "gamma-t-dropped" else f32(GAMMA**t)
        delta = f32(r + (0 if terminated else f32(GAMMA * run.v[s2])) - run.v[s])
        leak = weight * math.log(pi[s, a]) if run.fault == "baseline-not-detached" else 0
        run.v[s] = f32(run.v[s] + f32(ALPHA * (delta - leak)))
        for b in ACTIONS[s]:
            gradient = f32(weight * delta * f32((a == b) - pi[s, b]))
            run.q2[s, b] = f32(run.q2[s, b] + f32(ACTOR_ALPHA * gradient))

"""Learners as users write them, for check_learner. They can be sent to other processes."""

import numpy as np


def draw(chances, rng):
    return int(np.searchsorted(np.cumsum(chances), rng.random() * chances.sum(), side="right"))


def explore(q, mask, epsilon, rng):
    if rng.random() < epsilon:
        return draw(mask, rng)
    return int(np.where(mask, q, -np.inf).argmax())


def q_learning(env, seed, fault=None, dtype=np.float64, extra_steps=0):
    rng, q = np.random.default_rng(seed), env.initial.astype(dtype)
    if fault == "zeros":
        q[:] = 0
    gamma = 0.9 if fault == "wrong-discount" else env.gamma
    step_size = env.step_size * (1.01 if fault == "step-size" else 1)
    state, info = env.reset(seed=seed)
    for t in range(env.steps + extra_steps):
        action = explore(q[state], info["action_mask"], env.epsilon, rng)
        after, reward, terminated, truncated, info = env.step(action)
        mask = info["action_mask"] | (fault == "max-over-illegal-actions")
        stops = terminated or (truncated and fault == "truncation-as-termination")
        target = reward if stops else reward + gamma * q[after][mask > 0].max()
        if t < env.steps:
            q[state, action] += step_size * (target - q[state, action])
        state, info = env.reset() if terminated or truncated else (after, info)
    return q


def sarsa(env, seed, notes=True):
    rng, q, done = np.random.default_rng(seed), env.initial, True
    for _ in range(env.steps):
        if done:
            state, info = env.reset()
            action = explore(q[state], info["action_mask"], env.epsilon, rng)
        after, reward, terminated, truncated, info = env.step(action)
        following = 0 if terminated else explore(q[after], info["action_mask"], env.epsilon, rng)
        if notes:
            env.note_next_action(following)
        target = reward + env.gamma * q[after, following] * (not terminated)
        q[state, action] += env.step_size * (target - q[state, action])
        state, action, done = after, following, terminated or truncated
    return q


def double_q_learning(env, seed, notes=True):
    rng, tables = np.random.default_rng(seed), (env.initial, env.second_initial)
    state, info = env.reset()
    for _ in range(env.steps):
        action, which = draw(info["action_mask"], rng), int(rng.integers(2))
        after, reward, terminated, truncated, info = env.step(action)
        if notes:
            env.note_updated_table(which)
        q, other = tables[which], tables[1 - which]
        best = explore(q[after], info["action_mask"], 0, rng)
        target = reward + env.gamma * other[after, best] * (not terminated)
        q[state, action] += env.step_size * (target - q[state, action])
        state, info = env.reset() if terminated or truncated else (after, info)
    return tables


def actor_critic(env, seed):
    rng, v, logits, done = np.random.default_rng(seed), env.initial, env.second_initial, True
    for _ in range(env.steps):
        if done:
            (state, _), weight = env.reset(), 1
        chances = np.exp(logits[state]) * env.action_masks()
        action = draw(chances, rng)
        after, reward, terminated, truncated, _ = env.step(action)
        error = reward + env.gamma * v[after] * (not terminated) - v[state]
        score = np.eye(env.action_count)[action] - chances / chances.sum()
        v[state] += env.step_size * error
        logits[state] += env.actor_step_size * weight * error * score
        state, weight, done = after, weight * env.gamma, terminated or truncated
    return v, logits


def td0(env, seed, fault=None, extra_steps=0):
    rng = np.random.default_rng({"no-seed": 0, "few-seeds": seed % 10}.get(fault, seed))
    v = [0.0 if fault == "zeros" else x for x in env.initial.tolist()]
    gamma = 0.9 if fault == "wrong-discount" else env.gamma
    first = (env.policy[:, 0] + 0.2 * (fault == "other-policy")).tolist()
    state, _ = env.reset(seed=seed)
    for t, chance in enumerate(rng.random(env.steps + extra_steps).tolist()):
        after, reward, terminated, truncated, _ = env.step(int(chance >= first[state]))
        stops = terminated or (truncated and fault == "truncation-as-termination")
        v[state] += env.step_size * (reward + gamma * v[after] * (not stops) - v[state])
        state = after
        if terminated or truncated or (fault == "own-limit" and t % 2):
            state, _ = env.reset(seed=seed)  # harmless: a check's environment is never reseeded
    return v


def episode(env, rng, state=None):
    state, _ = env.reset(options=None if state is None else {"state": state})
    steps, done = [], False
    while not done:
        action = draw(env.behaviour[state], rng)
        after, reward, terminated, truncated, _ = env.step(action)
        steps.append((state, action, reward))
        state, done = after, terminated or truncated
    return steps


def gradient(steps, policy, gamma, weight):
    total = np.zeros_like(policy)
    for t, (state, action, _) in enumerate(steps):
        score = np.eye(policy.shape[1])[action] - policy[state]
        total[state] += weight**t * score * sum(gamma**k * s[2] for k, s in enumerate(steps[t:]))
    return total


def reinforce(env, seed):
    steps = episode(env, np.random.default_rng(seed))
    return gradient(steps, env.policy, env.gamma, env.gamma)


def returns(env, seed):
    rng, values = np.random.default_rng(seed), np.zeros(env.state_count)
    for state in np.flatnonzero(env.model.available.any(axis=1)):
        values[state] = sum(env.gamma**t * s[2] for t, s in enumerate(episode(env, rng, state)))
    return values

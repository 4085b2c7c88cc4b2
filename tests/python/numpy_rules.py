"""The rules as libraries write them. Each works in the type of its arrays.

`wrong` seeds a fault or a convention. Arguments that a function does not use go to `_`.
"""

import math

import numpy as np


def backwards(terms, factors):
    sums = np.zeros_like(terms)
    later = 0
    for t in reversed(range(len(terms))):
        sums[t] = later = terms[t] + factors[t] * later
    return sums


def gae(rewards, values, next_values, terminated, truncated, gamma, lam, wrong=""):
    ends = terminated | truncated
    if wrong == "truncation-as-termination":
        terminated = ends
    if wrong == "terminal-bootstrapped":
        terminated = np.zeros_like(ends)
    if wrong == "done-flag-off-by-one":
        terminated, ends = (np.concatenate([x[1:], x[-1:]]) for x in (terminated, ends))
    if wrong == "bootstrap-from-reset-observation":
        next_values = np.concatenate([values[1:], next_values[-1:]])
    if wrong == "bootstrap-from-current-state":
        next_values = np.where(truncated, values, next_values)
    if wrong == "return-crosses-episode":
        ends = terminated
    if wrong == "reward-shifted":
        rewards = np.roll(rewards, 1, axis=0)
    if wrong == "wrong-discount":
        gamma = 0.99
    errors = rewards.astype(values.dtype) + gamma * next_values * ~terminated - values
    factors = gamma * lam * (~ends).astype(values.dtype)
    if wrong == "reduced-over-wrong-axis":
        return backwards(errors.T, factors.T).T
    sums = backwards(errors, factors)
    return sums.astype(rewards.dtype) if wrong == "integer-rewards" else sums


def lambda_returns(rewards, next_values, terminated, truncated, gamma, lam, wrong="", **_):
    stops = terminated | (truncated & (wrong != "return-crosses-episode"))
    stops[-1] = True
    mix = lam * (~stops).astype(next_values.dtype)
    own = rewards.astype(mix.dtype) + gamma * (1 - mix) * next_values * ~terminated
    return backwards(own, gamma * mix)


def discounted_returns(rewards, next_values, terminated, truncated, gamma, wrong=""):
    return lambda_returns(rewards, next_values, terminated, truncated, gamma, 1.0, wrong)


def n_step_targets(rewards, next_values, terminated, truncated, gamma, n, wrong=""):
    stops = terminated | truncated
    stops[-1] = True
    first = rewards.astype(next_values.dtype)
    paid, bootstrap = first, gamma * next_values * ~terminated
    if wrong == "nstep-first-flag":
        bootstrap = gamma * next_values
    for _ in range(n - 1):
        paid = first + np.where(stops, 0, gamma * np.roll(paid, -1, axis=0))
        factor = 1 if wrong == "nstep-bootstrap-discount" else gamma
        bootstrap = np.where(stops, bootstrap, factor * np.roll(bootstrap, -1, axis=0))
    return paid + bootstrap * ~terminated


def masked_gae(rewards, values, mask, gamma, lam, wrong=""):
    advantages = np.zeros_like(values)
    next_value = later = np.zeros_like(values[:, 0])
    for k in reversed(range(mask.shape[1])):
        real = mask[:, k] | (wrong == "masked-step-in-recursion")
        error = rewards[:, k].astype(values.dtype) + gamma * next_value - values[:, k]
        advantages[:, k] = later = np.where(real, error + gamma * lam * later, later)
        next_value = np.where(real, values[:, k], next_value)
    return advantages * mask


def autoreset_td_loss(wrong="", **given):
    real = np.roll(~(given["terminated"] | given["truncated"]), 1, axis=0)
    real[0] = True
    return np.mean(gae(lam=0.0, **given)[real | (wrong == "autoreset-dummy-step")] ** 2)


def vtrace(target_probs, behaviour_probs, lam, rho_bar, c_bar, wrong="", **steps):
    log_ratios = np.log(target_probs) - np.log(behaviour_probs)
    ratios = np.exp(-log_ratios if wrong == "ratio-inverted" else log_ratios)
    ends = steps["terminated"] | (steps["truncated"] & (wrong != "return-crosses-episode"))
    traces = steps["gamma"] * lam * np.minimum(ratios, c_bar) * ~ends
    weights = ratios if wrong == "ratio-not-clipped" else np.minimum(ratios, rho_bar)
    return steps["values"] + backwards(weights * gae(lam=0.0, **steps), traces)


def vtrace_advantages(target_probs, behaviour_probs, rho_bar, c_bar, wrong="", **steps):
    targets = vtrace(target_probs, behaviour_probs, 1.0, rho_bar, c_bar, **steps)
    later = np.concatenate([targets[1:], steps["next_values"][-1:]])
    steps["next_values"] = np.where(steps["truncated"], steps["next_values"], later)
    return np.minimum(target_probs / behaviour_probs, rho_bar) * gae(lam=0.0, **steps)


def taken(table, actions):
    return np.take_along_axis(table, actions[..., None], -1)[..., 0]


def retrace(
    q, next_q, actions, target_probs, next_target_probs, behaviour_probs, lam, wrong="", **steps
):
    cuts = lam * np.minimum(1, taken(target_probs, actions) / behaviour_probs)
    if wrong != "retrace-ratio-wrong-step":
        cuts = np.roll(cuts, -1, axis=0)
    own, expected = taken(q, actions), (next_q * next_target_probs).sum(-1)
    errors = gae(values=own, next_values=expected, lam=0.0, **steps)
    return own + backwards(
        errors, steps["gamma"] * cuts * ~(steps["terminated"] | steps["truncated"])
    )


def td_target(rewards, terminated, next_values, gamma, truncated=False, wrong="", **_):
    if wrong == "truncation-as-termination":
        terminated = terminated | truncated
    if wrong == "terminal-bootstrapped":
        terminated = np.False_
    return rewards.astype(next_values.dtype) + gamma * next_values * ~terminated


def sarsa_target(next_q, next_actions, **step):
    return td_target(next_values=taken(next_q, next_actions), **step)


def greedy(q, legal, wrong):
    return np.where(legal | (wrong == "max-over-illegal-actions"), q, -np.inf).argmax(-1)


def expected_sarsa_target(next_q, next_legal, epsilon, wrong="", **step):
    legal = next_legal.astype(next_q.dtype)
    best = np.eye(legal.shape[1], dtype=legal.dtype)[greedy(next_q, next_legal, "")]
    explored = legal
    if wrong == "epsilon-excludes-greedy":
        explored = np.where(legal.sum(-1, keepdims=True) > 1, legal - best, legal)
    policy = (1 - epsilon) * best + epsilon * explored / explored.sum(-1, keepdims=True)
    return td_target(next_values=(policy * next_q).sum(-1), **step)


def q_target(next_q, next_legal, next_actions, wrong="", **step):
    best = next_actions if wrong == "sarsa-target" else greedy(next_q, next_legal, wrong)
    return sarsa_target(next_q, best, wrong=wrong, **step)


def double_q_target(next_q_online, next_q_target, next_legal=True, wrong="", **step):
    selecting = next_q_target if wrong == "double-q-collapsed" else next_q_online
    evaluating = next_q_online if wrong == "target-copy-wrong" else next_q_target
    return sarsa_target(evaluating, greedy(selecting, next_legal, wrong), wrong=wrong, **step)


masked_double_q_target = double_q_target


def reduced(losses, slopes, wrong):
    share = (0.5 if "half-squared-error" in wrong else 1) / (
        1 if wrong == "summed-loss" else len(losses)
    )
    return share * losses.sum(), share * slopes


def squared_loss(predictions, targets, wrong=""):
    if wrong == "samples-cross-paired":
        errors = predictions[:, None] - targets
        return np.mean(errors**2), 2 * errors.sum(1) / errors.size
    return reduced((predictions - targets) ** 2, 2 * (predictions - targets), wrong)


def huber_loss(predictions, targets, delta, wrong=""):
    size = np.abs(predictions - targets)
    inner = np.minimum(size, delta)
    factor = 1 / delta if wrong == "smooth-l1" else 1
    losses = inner**2 / 2 + delta * (size - inner)
    return reduced(factor * losses, factor * inner * np.sign(predictions - targets), wrong)


def td_loss(values, wrong="", **step):
    loss, gradient = squared_loss(values, td_target(**step), wrong)
    leak = -step["gamma"] * gradient * ~step["terminated"]
    return loss, gradient, leak * (wrong == "target-not-detached")


def value_clip_loss(values, old_values, returns, clip, wrong=""):
    kept = old_values + np.clip(values - old_values, -clip, clip) - returns
    plain = values - returns
    uses_kept = (kept**2 > plain**2) | ("clipped-value-only" in wrong)
    slopes = np.where(uses_kept, 2 * kept * (np.abs(values - old_values) < clip), 2 * plain)
    return reduced(np.where(uses_kept, kept, plain) ** 2, slopes, wrong)


def log_softmax(logits, wrong=""):
    axis = 0 if wrong == "reduced-over-wrong-axis" else -1
    return logits - np.logaddexp.reduce(logits, axis=axis, keepdims=True)


def softmax_log_prob(logits, actions, wrong=""):
    return taken(log_softmax(logits, wrong), actions)


def softmax_entropy(logits, wrong=""):
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    p = powers / powers.sum(-1, keepdims=True)
    return (p * np.log(p)).sum(-1) * (1 if wrong == "entropy-sign" else -1)


def softmax_kl(logits, other_logits, wrong=""):
    p, q = log_softmax(logits), log_softmax(other_logits)
    p, q = (q, p) if wrong == "kl-reversed" else (p, q)
    return (np.exp(p) * (p - q)).sum(-1)


def policy_gradient_loss(logits, actions, returns, values, entropy_coef, wrong=""):
    # The coefficient is negative by design, and the term is added.
    coefficient = entropy_coef if wrong == "entropy-sign" else -entropy_coef
    log_p, entropy = log_softmax(logits), softmax_entropy(logits)
    p, weights = np.exp(log_p), returns - values
    if wrong == "samples-cross-paired":
        weights = np.full_like(weights, weights.mean())
    score = np.eye(p.shape[1], dtype=p.dtype)[actions] - p
    slopes = -weights[:, None] * score - coefficient * p * (log_p + entropy[:, None])
    own = taken(log_p, actions)
    leak = own / len(own) * (wrong == "baseline-not-detached")
    return *reduced(-weights * own + coefficient * entropy, slopes, wrong), leak


def reinforce_loss(log_probs, rewards, gamma, wrong=""):
    discounts = np.full_like(log_probs, gamma)
    weights = backwards(rewards.astype(log_probs.dtype), discounts)
    if wrong == "whole-episode-return":
        weights[:] = weights[0]
    elif wrong != "gamma-t-dropped":
        weights[1:] *= np.cumprod(discounts[1:])
    if wrong == "data-dependent-scaling:length":
        weights /= len(weights)
    return -weights @ log_probs, -weights


def ppo_clip(ratios, advantages, clip, wrong=""):
    kept = np.clip(ratios, 1 - clip, 1.28 if wrong == "asymmetric-clip:0.28" else 1 + clip)
    if wrong == "ppo-min-before-advantage":
        return advantages * np.minimum(ratios, kept)
    objective = -np.maximum(-advantages * ratios, -advantages * kept)  # the max of a negated loss
    if wrong.startswith("dual-clip"):
        floor = float(wrong.partition(":")[2]) * advantages
        return np.where(advantages < 0, np.maximum(objective, floor), objective)
    return objective


def ppo_loss(log_probs, old_log_probs, advantages, clip, wrong=""):
    surprise, old_surprise = -log_probs, -old_log_probs
    sign = -1 if wrong == "ratio-inverted" else 1
    ratios = np.exp(sign * (old_surprise - surprise))
    objective = ppo_clip(ratios, advantages, clip, wrong)
    return reduced(-objective, -sign * objective * (objective == ratios * advantages), wrong)


def sampled_kl(log_probs, other_log_probs, wrong=""):
    log_r = other_log_probs - log_probs
    return -log_r if wrong == "kl-estimator:log-ratio" else np.expm1(log_r) - log_r


def kl_penalty(log_probs, other_log_probs, wrong=""):
    log_r = other_log_probs - log_probs
    slopes = 1 - np.exp(log_r) if wrong == "kl-value-differentiated" else -log_r
    return reduced(sampled_kl(log_probs, other_log_probs), slopes, wrong)


def standardised(x, epsilon, axis, wrong):
    if (x.size if axis is None else x.shape[axis]) == 1 and wrong != "one-sample-batch":
        return x if wrong == "lone-sample-unchanged" else np.zeros_like(x)
    std = x.std(axis, ddof=0 if "population-deviation" in wrong else 1, keepdims=True)
    divisor = np.maximum(std, epsilon) if "epsilon-placement:floor" in wrong else std + epsilon
    return (x - x.mean(axis, keepdims=True)) / (1 if wrong == "no-deviation" else divisor)


def normalize_advantages(advantages, epsilon, wrong=""):
    return standardised(
        advantages, epsilon, 0 if wrong == "reduced-over-wrong-axis" else None, wrong
    )


def group_advantages(rewards, mask, epsilon, wrong=""):
    rewards = rewards.astype(np.result_type(rewards, np.float32))
    advantages = standardised(rewards, epsilon, 1, wrong)
    return advantages[..., None] * (mask | (wrong == "token-mask-ignored"))


def leave_one_out_advantages(rewards, mask, wrong=""):
    k = rewards.shape[1]
    advantages = rewards - rewards.mean(1, keepdims=True)
    if wrong != "data-dependent-scaling:own-return":
        advantages = advantages * k / (k - 1) if k > 1 else rewards * (wrong != "one-sample-batch")
    return advantages[..., None] * mask


def gaussian_log_prob(actions, means, log_stds, wrong=""):
    variances = np.exp(log_stds) ** (1 if wrong == "std-as-variance" else 2)
    terms = -0.5 * ((actions - means) ** 2 / variances + np.log(2 * math.pi * variances))
    if wrong == "tanh-correction-wrong":
        terms -= np.log(1 - np.tanh(actions) ** 2 + 1e-6)
    if wrong == "log-density-floored:-100":
        return np.maximum(terms, -100).sum(-1)
    if wrong == "log-density-floored:-10000":
        return np.maximum(terms.sum(-1), -1e4)
    return terms.sum(-1)


def tanh_gaussian_log_prob(pre_tanh, means, log_stds, scale, wrong=""):
    u = np.tanh(pre_tanh) if wrong == "tanh-correction-wrong" else pre_tanh
    correction = 2 * (math.log(2) - u - np.logaddexp(0, -2 * u))
    if wrong == "tanh-epsilon:after-scale":
        correction = np.log(scale * (1 - np.tanh(u) ** 2) + 1e-6)
    elif wrong == "tanh-epsilon:float32-eps":
        correction = np.log(1 - np.tanh(u) ** 2 + 2.0**-23) + math.log(scale)
    elif wrong != "tanh-scale-dropped":
        correction += math.log(scale)
    return gaussian_log_prob(pre_tanh, means, log_stds) - correction.sum(-1)


def gaussian_entropy(log_stds, wrong=""):
    variances = np.exp(log_stds) ** (1 if wrong == "std-as-variance" else 2)
    return 0.5 * np.log(2 * math.pi * math.e * variances).sum(-1)


def gaussian_kl(means, log_stds, other_means, other_log_stds, wrong=""):
    spread = (np.exp(2 * log_stds) + (means - other_means) ** 2) / (2 * np.exp(2 * other_log_stds))
    return (other_log_stds - log_stds + spread - 0.5).sum(-1)


def puct_select(priors, visits, value_sums, legal, parent_values, c_puct, wrong=""):
    n = visits.astype(priors.dtype)
    total = n.sum(-1, keepdims=True)
    q = value_sums if wrong == "puct-total-for-mean" else value_sums / np.maximum(n, 1)
    if wrong == "mcts-child-perspective":
        q = -q
    parent = parent_values[:, None]
    unvisited = {
        "puct-unvisited:parent-value": parent,
        "puct-unvisited:parent-mean": (parent + value_sums.sum(-1, keepdims=True)) / (total + 1),
        "puct-unvisited:loss": -1,
        "puct-unvisited:infinite": np.inf,
    }.get(wrong, 0)
    if wrong == "puct-growing-constant":
        c_puct = c_puct + np.log((total + 19652 + 1) / 19652)
    root = np.sqrt(total + (wrong == "puct-parent-plus-one"))
    scores = np.where(n > 0, q, unvisited) + c_puct * priors * root / (1 + n)
    return np.where(legal | (wrong == "max-over-illegal-actions"), scores, -np.inf).argmax(-1)


def mcts_backup(rewards, players, leaf_values, leaf_players, gamma, wrong=""):
    returns = np.zeros(rewards.shape, leaf_values.dtype)
    value = -leaf_values if wrong == "mcts-wrong-perspective:leaf" else leaf_values
    next_players = leaf_players
    for t in reversed(range(len(rewards))):
        passes = (players[t] != next_players) | (wrong == "mcts-wrong-perspective:always-flipped")
        passes &= wrong != "mcts-wrong-perspective:never-flipped"
        value = rewards[t].astype(returns.dtype) + gamma * np.where(passes, -value, value)
        returns[t] = np.where(passes & (wrong == "mcts-child-perspective"), -value, value)
        next_players = players[t]
    if wrong == "mcts-wrong-perspective:rewards-keep-sign":
        of_leaf = mcts_backup(0 * rewards, players, leaf_values, leaf_players, gamma)
        return of_leaf + backwards(rewards.astype(returns.dtype), [gamma] * len(rewards))
    if wrong == "mcts-wrong-perspective:root-player":
        return np.where(players == players[0], returns, -returns)
    return returns

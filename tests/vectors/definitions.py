"""The rules as their papers define them: direct sums in 60-digit decimals, with no recursion.

Gradients are central differences of the losses. Each function returns its rule's outputs.
"""

import functools
from decimal import Decimal, getcontext

getcontext().prec = 60
ZERO, ONE = Decimal(0), Decimal(1)
PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494")
STEP = Decimal("1e-25")


def mean(terms):
    terms = list(terms)
    return sum(terms) / len(terms)


def by_column(rule):
    """Lifts a rule on one sequence to [time, batch] arguments."""

    @functools.wraps(rule)
    def lifted(**given):
        columns = [
            rule(
                **{k: [row[b] for row in v] if isinstance(v, list) else v for k, v in given.items()}
            )
            for b in range(len(given["rewards"][0]))
        ]
        return [[list(row) for row in zip(*columns, strict=True)]]

    return lifted


def by_row(rule):
    """Lifts a rule on one sample to a batch."""

    @functools.wraps(rule)
    def lifted(**given):
        count = len(next(iter(given.values())))
        return [
            [
                rule(**{k: v[i] if isinstance(v, list) else v for k, v in given.items()})
                for i in range(count)
            ]
        ]

    return lifted


def window(t, terminated, truncated):
    """The steps from t to the end of its episode, or of the data."""
    for k in range(t, len(terminated)):
        yield k
        if terminated[k] or truncated[k]:
            return


def one_step(reward, next_value, terminated, gamma):
    return reward if terminated else reward + gamma * next_value


def partial_returns(t, rewards, next_values, terminated, truncated, gamma):
    """The 1-step return, the 2-step return, and so on."""
    total, weight, returns = ZERO, ONE, []
    for k in window(t, terminated, truncated):
        total += weight * rewards[k]
        weight *= gamma
        returns.append(total if terminated[k] else total + weight * next_values[k])
    return returns


@by_column
def discounted_returns(values, **steps):
    return [partial_returns(t, **steps)[-1] for t in range(len(values))]


@by_column
def n_step_targets(values, n, **steps):
    return [partial_returns(t, **steps)[:n][-1] for t in range(len(values))]


def mixed_returns(values, lam, **steps):
    """Sutton and Barto, eq. 12.9: the n-step returns, weighted by (1 - lam) lam^(n-1)."""
    results = []
    for t in range(len(values)):
        *shorter, longest = partial_returns(t, **steps)
        total, weight = ZERO, ONE
        for partial in shorter:
            total += (1 - lam) * weight * partial
            weight *= lam
        results.append(total + weight * longest)
    return results


lambda_returns = by_column(mixed_returns)


def mixed_advantages(values, **more):
    return [g - v for g, v in zip(mixed_returns(values, **more), values, strict=True)]


gae = by_column(mixed_advantages)


@by_row
def masked_gae(rewards, values, mask, gamma, lam):
    real = [k for k, flag in enumerate(mask) if flag]
    kept = [values[k] for k in real]
    found = mixed_advantages(
        kept,
        rewards=[rewards[k] for k in real],
        next_values=[*kept[1:], None],
        terminated=[k == real[-1] for k in real],
        truncated=[False] * len(real),
        gamma=gamma,
        lam=lam,
    )
    by_place = dict(zip(real, found, strict=True))
    return [by_place.get(k, ZERO) for k in range(len(mask))]


def autoreset_td_loss(rewards, values, next_values, terminated, truncated, gamma):
    return [
        mean(
            (one_step(rewards[t][b], next_values[t][b], terminated[t][b], gamma) - values[t][b])
            ** 2
            for t in range(len(rewards))
            for b in range(len(rewards[0]))
            if t == 0 or not (terminated[t - 1][b] or truncated[t - 1][b])
        )
    ]


def vtrace_targets(
    rewards,
    values,
    next_values,
    terminated,
    truncated,
    target_probs,
    behaviour_probs,
    gamma,
    lam,
    rho_bar,
    c_bar,
):
    ratios = [p / q for p, q in zip(target_probs, behaviour_probs, strict=True)]
    targets = []
    for t, total in enumerate(values):
        weight = ONE
        for k in window(t, terminated, truncated):
            error = one_step(rewards[k], next_values[k], terminated[k], gamma) - values[k]
            total += weight * min(rho_bar, ratios[k]) * error
            weight *= gamma * lam * min(c_bar, ratios[k])
        targets.append(total)
    return targets


vtrace = by_column(vtrace_targets)


@by_column
def vtrace_advantages(**given):
    targets = vtrace_targets(lam=ONE, **given)
    advantages = []
    for t, value in enumerate(given["values"]):
        stops = given["truncated"][t] or t + 1 == len(targets)
        later = given["next_values"][t] if stops else targets[t + 1]
        target = one_step(given["rewards"][t], later, given["terminated"][t], given["gamma"])
        ratio = given["target_probs"][t] / given["behaviour_probs"][t]
        advantages.append(min(given["rho_bar"], ratio) * (target - value))
    return advantages


def dot(first, second):
    return sum(x * y for x, y in zip(first, second, strict=True))


@by_column
def retrace(
    rewards,
    q,
    next_q,
    actions,
    terminated,
    truncated,
    target_probs,
    next_target_probs,
    behaviour_probs,
    gamma,
    lam,
):
    errors = [
        one_step(rewards[k], dot(next_target_probs[k], next_q[k]), terminated[k], gamma) - q[k][a]
        for k, a in enumerate(actions)
    ]
    cuts = [lam * min(ONE, target_probs[k][a] / behaviour_probs[k]) for k, a in enumerate(actions)]
    targets = []
    for t, action in enumerate(actions):
        total, weight = q[t][action], ONE
        for k in window(t, terminated, truncated):
            if k > t:
                weight *= gamma * cuts[k]
            total += weight * errors[k]
        targets.append(total)
    return targets


@by_row
def td_target(rewards, terminated, next_values, gamma, **_):
    return one_step(rewards, next_values, terminated, gamma)


@by_row
def sarsa_target(rewards, terminated, next_q, next_actions, gamma, **_):
    return one_step(rewards, next_q[next_actions], terminated, gamma)


@by_row
def expected_sarsa_target(rewards, terminated, next_q, next_legal, gamma, epsilon, **_):
    q = [x for x, legal in zip(next_q, next_legal, strict=True) if legal]
    policy = [epsilon / len(q) + (1 - epsilon) * (x == max(q)) / q.count(max(q)) for x in q]
    return one_step(rewards, dot(policy, q), terminated, gamma)


@by_row
def q_target(rewards, terminated, next_q, next_legal, gamma, **_):
    best = max(x for x, legal in zip(next_q, next_legal, strict=True) if legal)
    return one_step(rewards, best, terminated, gamma)


@by_row
def double_q_target(rewards, terminated, next_q_online, next_q_target, gamma, next_legal=None, **_):
    actions = [a for a in range(len(next_q_online)) if next_legal is None or next_legal[a]]
    best = max(next_q_online[a] for a in actions)
    (value,) = {next_q_target[a] for a in actions if next_q_online[a] == best}  # under any tie rule
    return one_step(rewards, value, terminated, gamma)


masked_double_q_target = double_q_target


def slope(function, x):
    if isinstance(x, list):
        return [
            slope(lambda y, a=a: function([*x[:a], y, *x[a + 1 :]]), x[a]) for a in range(len(x))
        ]
    return (function(x + STEP) - function(x - STEP)) / (2 * STEP)


def mean_loss(loss, *columns):
    """The mean of loss(*row), and its gradient in the first column."""
    rows = list(zip(*columns, strict=True))
    return [
        mean(loss(*row) for row in rows),
        [slope(lambda x, row=row: loss(x, *row[1:]) / len(rows), row[0]) for row in rows],
    ]


def clamp(x, low, high):
    return min(max(x, low), high)


def squared_loss(predictions, targets):
    return mean_loss(lambda p, t: (p - t) ** 2, predictions, targets)


def huber_loss(predictions, targets, delta):
    def huber(p, t):
        return (p - t) ** 2 / 2 if abs(p - t) <= delta else delta * (abs(p - t) - delta / 2)

    return mean_loss(huber, predictions, targets)


def td_loss(values, **step):
    return [*squared_loss(values, *td_target(**step)), [ZERO] * len(values)]


def value_clip_loss(values, old_values, returns, clip):
    def loss(v, old, g):
        return max((v - g) ** 2, (clamp(v, old - clip, old + clip) - g) ** 2)

    return mean_loss(loss, values, old_values, returns)


def softmax(logits):
    powers = [x.exp() for x in logits]
    return [x / sum(powers) for x in powers]


def entropy(logits):
    return -sum(p * p.ln() for p in softmax(logits))


def policy_gradient_loss(logits, actions, returns, values, entropy_coef):
    def loss(row, action, g, v):
        return -(g - v) * softmax(row)[action].ln() - entropy_coef * entropy(row)

    return [*mean_loss(loss, logits, actions, returns, values), [ZERO] * len(values)]


def reinforce_loss(log_probs, rewards, gamma):
    paid = [reward * (gamma**t if t else 1) for t, reward in enumerate(rewards)]
    gradient = [-sum(paid[t:]) for t in range(len(paid))]
    return [dot(gradient, log_probs), gradient]


def clipped_objective(ratios, advantages, clip):
    return min(ratios * advantages, clamp(ratios, 1 - clip, 1 + clip) * advantages)


ppo_clip = by_row(clipped_objective)


def ppo_loss(log_probs, old_log_probs, advantages, clip):
    def loss(new, old, advantage):
        return -clipped_objective(new.exp() / old.exp(), advantage, clip)

    return mean_loss(loss, log_probs, old_log_probs, advantages)


def kl_estimate(log_probs, other_log_probs):
    r = other_log_probs.exp() / log_probs.exp()
    return r - 1 - r.ln()


sampled_kl = by_row(kl_estimate)


def kl_penalty(log_probs, other_log_probs):
    """The importance weight makes this the derivative of a mean under the policy itself."""

    def weighted(new, drawn, other):
        return (new - drawn).exp() * kl_estimate(new, other)

    return mean_loss(weighted, log_probs, log_probs, other_log_probs)


def standard_score(x, samples, epsilon):
    if len(samples) == 1:
        return ZERO
    centre = mean(samples)
    return (x - centre) / (deviation(tuple(samples), centre) + epsilon)


@functools.cache
def deviation(samples, centre):
    return (sum((y - centre) ** 2 for y in samples) / (len(samples) - 1)).sqrt()


def normalize_advantages(advantages, epsilon):
    samples = [x for row in advantages for x in row]
    return [[[standard_score(x, samples, epsilon) for x in row] for row in advantages]]


@by_row
def leave_one_out_advantages(rewards, mask):
    return [
        [(own - mean(rewards[:i] + rewards[i + 1 :] or [ZERO])) * real for real in mask[i]]
        for i, own in enumerate(rewards)
    ]


@by_row
def group_advantages(rewards, mask, epsilon):
    return [
        [standard_score(own, rewards, epsilon) * real for real in mask[i]]
        for i, own in enumerate(rewards)
    ]


@by_row
def softmax_log_prob(logits, actions):
    return softmax(logits)[actions].ln()


softmax_entropy = by_row(entropy)


@by_row
def softmax_kl(logits, other_logits):
    return sum(
        p * (p / q).ln() for p, q in zip(softmax(logits), softmax(other_logits), strict=True)
    )


def log_density(actions, means, log_stds):
    density = ONE
    for x, centre, log_std in zip(actions, means, log_stds, strict=True):
        variance = log_std.exp() ** 2
        density *= (-((x - centre) ** 2) / (2 * variance)).exp() / (2 * PI * variance).sqrt()
    return density.ln()


gaussian_log_prob = by_row(log_density)


@by_row
def tanh_gaussian_log_prob(pre_tanh, means, log_stds, scale):
    def squashed(u):
        return scale * (u.exp() - (-u).exp()) / (u.exp() + (-u).exp())

    return log_density(pre_tanh, means, log_stds) - sum(slope(squashed, u).ln() for u in pre_tanh)


def gaussian_mean(function, centre, log_std):
    """The two-point Gauss rule, which is exact for the quadratics that log densities are."""
    return mean(function(centre + sign * log_std.exp()) for sign in (-1, 1))


@by_row
def gaussian_entropy(log_stds):
    return -sum(
        gaussian_mean(lambda x, s=s: log_density([x], [ZERO], [s]), ZERO, s) for s in log_stds
    )


@by_row
def gaussian_kl(means, log_stds, other_means, other_log_stds):
    def divergence(m, s, other_m, other_s):
        return gaussian_mean(
            lambda x: log_density([x], [m], [s]) - log_density([x], [other_m], [other_s]), m, s
        )

    return sum(map(divergence, means, log_stds, other_means, other_log_stds))


@by_row
def puct_select(priors, visits, value_sums, legal, parent_values, c_puct):
    def score(a):
        q = value_sums[a] / visits[a] if visits[a] else ZERO
        return q + c_puct * priors[a] * Decimal(sum(visits)).sqrt() / (1 + visits[a])

    return Decimal(max((a for a, allowed in enumerate(legal) if allowed), key=score))


def mcts_backup(rewards, players, leaf_values, leaf_players, gamma):
    """What a move's player gets from then on, less what the other gets."""

    def balance(t, b):
        paid = [(rewards[k][b], players[k][b]) for k in range(t, len(rewards))]
        total, weight = ZERO, ONE
        for amount, receiver in [*paid, (leaf_values[b], leaf_players[b])]:
            total += weight * (amount if receiver == players[t][b] else -amount)
            weight *= gamma
        return total

    return [[[balance(t, b) for b in range(len(leaf_values))] for t in range(len(rewards))]]

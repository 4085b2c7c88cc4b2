"""rlax: pure functions of one sequence or one transition.

Termination is a discount of 0, and a time limit is a λ of 0. Where rlax gives only a TD error, the
prediction is 0, which makes the error the target.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import rlax
from adapter import Array, Check, by_column

warnings.filterwarnings("ignore", "Rlax .* will be deprecated")


def compiled(function: Callable[..., Any], *static: str) -> Callable[..., Any]:
    """Under jit, as users run it, and in JAX's 64-bit mode only for float64 arrays."""
    jitted = jax.jit(function, static_argnames=static)

    def call(**given: Any) -> Any:
        with jax.enable_x64(any(np.ndim(x) and x.dtype == np.float64 for x in given.values())):
            return jitted(**given)

    return call


def unless(flags: Array, parameter: float) -> Any:
    return jnp.where(flags, 0.0, parameter)


def on_stream(function: Callable[..., Any]) -> Callable[..., Array]:
    """For functions that take a step's next value from the following row.

    As in dm_env, an episode's last state gets a row of its own, whose result is dropped.
    """

    def one_sequence(**given: Any) -> Any:
        ended = given["terminated"] | given["truncated"]
        rows = np.repeat(np.arange(len(ended)), 1 + ended)
        added = np.diff(rows, prepend=-1) == 0
        stream = {name: x[rows] if np.ndim(x) else x for name, x in given.items()}
        stream["values"] = np.where(added, stream["next_values"], stream["values"])
        stream["terminated"] |= added
        return np.asarray(function(**stream))[~added]

    return by_column(one_sequence)


def discounted_returns(
    rewards: Array, next_values: Array, terminated: Array, gamma: float, **_: Array
) -> Any:
    return rlax.discounted_returns(rewards, unless(terminated, gamma), next_values)


def n_step_targets(
    rewards: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    n: int,
    **_: Array,
) -> Any:
    return rlax.n_step_bootstrapped_returns(
        rewards, unless(terminated, gamma), next_values, n, unless(truncated, 1.0)
    )


def lambda_returns(
    rewards: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    lam: float,
    **_: Array,
) -> Any:
    return rlax.lambda_returns(
        rewards, unless(terminated, gamma), next_values, unless(truncated, lam)
    )


def gae(
    rewards: Array,
    values: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    lam: float,
) -> Any:
    all_values = jnp.append(values, next_values[-1])
    return rlax.truncated_generalized_advantage_estimation(
        rewards, unless(terminated, gamma), unless(truncated, lam), all_values
    )


def vtrace_arguments(given: dict[str, Any], lam: float) -> dict[str, Any]:
    return {
        "v_tm1": given["values"],
        "v_t": given["next_values"],
        "r_t": given["rewards"],
        "discount_t": unless(given["terminated"], given["gamma"]),
        "rho_tm1": given["target_probs"] / given["behaviour_probs"],
        "lambda_": unless(given["truncated"], lam),
        "clip_rho_threshold": given["rho_bar"],
    }


def vtrace(**given: Any) -> Any:
    return given["values"] + rlax.vtrace(**vtrace_arguments(given, given["lam"]))


def vtrace_advantages(**given: Any) -> Any:
    return rlax.vtrace_td_error_and_advantage(
        **vtrace_arguments(given, 1.0), clip_pg_rho_threshold=given["rho_bar"]
    ).pg_advantage


def retrace(**given: Any) -> Any:
    return rlax.retrace(
        q_tm1=jnp.zeros_like(given["q"]),
        q_t=given["next_q"],
        a_tm1=given["actions"],
        a_t=jnp.roll(given["actions"], -1),
        r_t=given["rewards"],
        discount_t=unless(given["terminated"], given["gamma"]),
        pi_t=given["next_target_probs"],
        mu_t=jnp.roll(given["behaviour_probs"], -1),
        lambda_=unless(given["truncated"], given["lam"]),
        eps=0.0,
    )


def td_target(rewards: Array, terminated: Array, next_values: Array, gamma: float, **_: Any) -> Any:
    return jax.vmap(rlax.td_learning)(0 * rewards, rewards, unless(terminated, gamma), next_values)


def action_target(td_error: Callable[..., Any], *names: str) -> Callable[..., Any]:
    """The target of a TD error of action values, whose last arguments have these names."""

    def target(rewards: Array, terminated: Array, gamma: float, **given: Array) -> Any:
        rest = [given[name] for name in names]
        first_action = jnp.zeros(len(rewards), int)
        return jax.vmap(td_error)(
            jnp.zeros_like(rest[0]), first_action, rewards, unless(terminated, gamma), *rest
        )

    return target


def expected_sarsa_target(next_q: Array, epsilon: float, **given: Any) -> Any:
    probs = rlax.epsilon_greedy(epsilon).probs(next_q)
    return action_target(rlax.expected_sarsa, "q", "probs")(q=next_q, probs=probs, **given)


def with_gradients(loss: Callable[..., Any], *names: str) -> Callable[..., Any]:
    """The loss, followed by its gradient in each of the named arguments."""

    def differentiated(**given: Any) -> tuple[Any, ...]:
        varied = {name: given.pop(name) for name in names}
        value, gradients = jax.value_and_grad(lambda x: loss(**x, **given))(varied)
        return value, *(gradients[name] for name in names)

    return compiled(differentiated)


def squared_loss(predictions: Array, targets: Array) -> Any:
    return rlax.l2_loss(predictions, targets).mean()


def huber_loss(predictions: Array, targets: Array, delta: float) -> Any:
    return rlax.huber_loss(predictions - targets, delta).mean()


def td_loss(
    values: Array, rewards: Array, terminated: Array, next_values: Array, gamma: float
) -> Any:
    errors = jax.vmap(rlax.td_learning)(values, rewards, unless(terminated, gamma), next_values)
    return rlax.l2_loss(errors).mean()


def policy_gradient_loss(
    logits: Array, actions: Array, returns: Array, values: Array, entropy_coef: float
) -> Any:
    weights = jnp.ones_like(returns)
    loss = rlax.policy_gradient_loss(logits, actions, returns - values, weights)
    return loss + entropy_coef * rlax.entropy_loss(logits, weights)


def ppo_clip(ratios: Array, advantages: Array, clip: float) -> Any:
    each = jax.vmap(partial(rlax.clipped_surrogate_pg_loss, epsilon=clip))
    return -each(ratios[:, None], advantages[:, None])


def ppo_loss(log_probs: Array, old_log_probs: Array, advantages: Array, clip: float) -> Any:
    return rlax.clipped_surrogate_pg_loss(jnp.exp(log_probs - old_log_probs), advantages, clip)


def gaussian_log_prob(actions: Array, means: Array, log_stds: Array) -> Any:
    return rlax.gaussian_diagonal().logprob(actions, means, jnp.exp(log_stds))


def gaussian_entropy(log_stds: Array) -> Any:
    return rlax.gaussian_diagonal().entropy(0 * log_stds, jnp.exp(log_stds))


def gaussian_kl(means: Array, log_stds: Array, other_means: Array, other_log_stds: Array) -> Any:
    return rlax.gaussian_diagonal().kl(
        means, jnp.exp(log_stds), other_means, jnp.exp(other_log_stds)
    )


NO_MASK = {"next_legal": 1}
HALVED = "follows half-squared-error"

CHECKS = [
    Check(
        "discounted_returns",
        "`discounted_returns`",
        by_column(compiled(discounted_returns)),
        fixed={"truncated": 0},
    ),
    Check(
        "n_step_targets", "`n_step_bootstrapped_returns`", by_column(compiled(n_step_targets, "n"))
    ),
    Check("lambda_returns", "`lambda_returns`", by_column(compiled(lambda_returns))),
    Check("gae", "`truncated_generalized_advantage_estimation`", on_stream(compiled(gae))),
    Check("vtrace", "`vtrace`", by_column(compiled(vtrace)), fixed={"c_bar": 1}),
    Check(
        "vtrace_advantages",
        "`vtrace_td_error_and_advantage`",
        on_stream(compiled(vtrace_advantages)),
        fixed={"c_bar": 1},
    ),
    Check("retrace", "`retrace(eps=0)`", by_column(compiled(retrace))),
    Check("td_target", "`td_learning`", compiled(td_target)),
    Check("sarsa_target", "`sarsa`", compiled(action_target(rlax.sarsa, "next_q", "next_actions"))),
    Check(
        "expected_sarsa_target",
        "`expected_sarsa`, `epsilon_greedy`",
        compiled(expected_sarsa_target),
        fixed=NO_MASK,
    ),
    Check(
        "q_target",
        "`q_learning`",
        compiled(action_target(rlax.q_learning, "next_q")),
        fixed=NO_MASK,
    ),
    Check(
        "double_q_target",
        "`double_q_learning`",
        compiled(action_target(rlax.double_q_learning, "next_q_target", "next_q_online")),
    ),
    Check("squared_loss", "`l2_loss`", with_gradients(squared_loss, "predictions"), HALVED),
    Check("huber_loss", "`huber_loss`", with_gradients(huber_loss, "predictions")),
    Check(
        "td_loss",
        "`td_learning`, `l2_loss`",
        with_gradients(td_loss, "values", "next_values"),
        HALVED,
    ),
    Check(
        "policy_gradient_loss",
        "`policy_gradient_loss`, `entropy_loss`",
        with_gradients(policy_gradient_loss, "logits", "values"),
    ),
    Check("ppo_clip", "`clipped_surrogate_pg_loss`", compiled(ppo_clip)),
    Check("ppo_loss", "`clipped_surrogate_pg_loss`", with_gradients(ppo_loss, "log_probs")),
    Check(
        "softmax_log_prob",
        "`softmax`",
        compiled(lambda logits, actions: rlax.softmax().logprob(actions, logits)),
    ),
    Check("softmax_entropy", "`softmax`", compiled(lambda logits: rlax.softmax().entropy(logits))),
    Check(
        "softmax_kl",
        "`softmax`",
        compiled(lambda logits, other_logits: rlax.softmax().kl(logits, other_logits)),
    ),
    Check("gaussian_log_prob", "`gaussian_diagonal`", compiled(gaussian_log_prob)),
    Check("gaussian_entropy", "`gaussian_diagonal`", compiled(gaussian_entropy)),
    Check("gaussian_kl", "`gaussian_diagonal`", compiled(gaussian_kl)),
]

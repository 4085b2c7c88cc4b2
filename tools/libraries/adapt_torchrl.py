"""TorchRL: value functions take [batch, time, 1] tensors, and loss modules take a TensorDict.

The loss modules run whole. Their networks are stubs, or give back what the TensorDict holds.
"""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import torch
from adapter import SINGLE, Array, Check
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import Tensor
from torch_stubs import advantages_used, distribution_with, giving, gradient, leaf
from torchrl.data.postprocs import MultiStep
from torchrl.modules import IndependentNormal, MaskedCategorical, QValueActor, TanhNormal
from torchrl.objectives import A2CLoss, ClipPPOLoss, DQNLoss, distance_loss
from torchrl.objectives import dqn as dqn_module
from torchrl.objectives.llm import GRPOLoss, MCAdvantage
from torchrl.objectives.value import TD0Estimator, functional

warnings.filterwarnings("ignore", "No target network updater")


def in_default_dtype(function: Callable[..., object], **given: Any) -> object:
    """TorchRL keeps γ and its thresholds in PyTorch's default type, so that follows the arrays."""
    double = any(np.ndim(x) and x.dtype == np.float64 for x in given.values())
    torch.set_default_dtype(torch.float64 if double else torch.float32)
    try:
        return function(**given)
    finally:
        torch.set_default_dtype(torch.float32)


def laid_out(x: Array) -> Tensor:
    """[time, batch] becomes [batch, time, 1], and [batch] becomes [batch, 1]."""
    return torch.tensor(x.T.copy())[..., None]


def outcomes(rewards: Array, terminated: Array, truncated: Array | bool = False) -> Any:
    entries = {"reward": rewards, "terminated": terminated, "done": terminated | truncated}
    return TensorDict({name: laid_out(x) for name, x in entries.items()}, rewards.T.shape)


def window(
    rewards: Array, next_values: Array, terminated: Array, truncated: Array, gamma: float
) -> dict[str, Any]:
    """The arguments that the value functions share."""
    steps = outcomes(rewards, terminated, truncated)
    return {"gamma": gamma, "next_state_value": laid_out(next_values), **steps}


def returns(estimate: Any, values: Array, lam: float | None = None, **steps: Any) -> Tensor:
    mixing = {} if lam is None else {"lmbda": lam}
    return estimate(**window(**steps), **mixing)[..., 0].T


def rewards_to_go(estimate: Any, values: Array, **steps: Any) -> Tensor:
    """The function takes no values, so the last reward of each sum gets its bootstrap here."""
    given = window(**steps)
    stops = given["done"].index_fill(1, torch.tensor(len(values) - 1), True)
    tails = given["gamma"] * given["next_state_value"] * (stops & ~given["terminated"])
    return estimate(given["reward"] + tails, given["done"], given["gamma"])[..., 0].T


def gae(estimate: Any, values: Array, lam: float, **steps: Any) -> Tensor:
    return estimate(**window(**steps), lmbda=lam, state_value=laid_out(values))[0][..., 0].T


def vtrace(result: int, lam: float = 1, **given: Any) -> Tensor:
    results = functional.vtrace_advantage_estimate(
        log_pi=laid_out(given.pop("target_probs")).log(),
        log_mu=laid_out(given.pop("behaviour_probs")).log(),
        rho_thresh=given.pop("rho_bar"),
        c_thresh=given.pop("c_bar"),
        state_value=laid_out(given.pop("values")),
        **window(**given),
    )
    return results[result][..., 0].T


def n_step_targets(
    rewards: Array,
    next_values: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    n: int,
    **_: Array,
) -> Tensor:
    """What a DQN learns from when its collector has `postproc=MultiStep(...)`."""
    steps = outcomes(rewards, terminated, truncated).set("state_value", laid_out(next_values))
    batch = MultiStep(gamma, n)(TensorDict(next=steps, batch_size=steps.shape))
    return TD0Estimator(gamma=gamma, value_network=None).value_estimate(batch)[..., 0].T


def td_target(**steps: Any) -> Tensor:
    return functional.td0_return_estimate(**window(**steps))[:, 0]


def dqn_step(
    tables: Tensor,
    next_tables: Tensor,
    next_legal: Array,
    gamma: float,
    double: bool,
    space: str = "categorical",
    **steps: Any,
) -> tuple[Tensor, Tensor]:
    """Gives targets and loss. An observation is [online, target] values; a parameter picks one."""
    picker = torch.nn.Linear(2, 1, bias=False)
    actor = QValueActor(
        torch.nn.Sequential(picker, torch.nn.Flatten(-2)),
        action_space=space,
        action_mask_key="legal",
    )
    loss = DQNLoss(actor, action_space=space, double_dqn=double)
    loss.make_value_estimator(gamma=gamma)
    for k, parameters in enumerate([loss.value_network_params, loss.target_value_network_params]):
        (weight,) = parameters.values(include_nested=True, leaves_only=True)
        weight.data.copy_(torch.eye(2)[k])
    legal = torch.tensor(next_legal)
    first = torch.zeros(len(legal), dtype=torch.long)
    batch = TensorDict(
        observation=tables,
        legal=torch.ones_like(legal),
        action=first if space == "categorical" else torch.eye(legal.shape[1])[first],
        next=outcomes(**steps).update({"observation": next_tables, "legal": legal}),
        batch_size=[len(legal)],
    )
    with mock.patch.object(dqn_module, "distance_loss", wraps=distance_loss) as watched:
        value = loss(batch)["loss"]
    return watched.call_args.args[1], value


def double_q_target(
    next_q_online: Array, next_q_target: Array, double: bool = True, **given: Any
) -> Tensor:
    tables = torch.tensor(np.stack([next_q_online, next_q_target], -1))
    given.setdefault("next_legal", np.ones(next_q_online.shape, bool))
    return dqn_step(0 * tables, tables, double=double, **given)[0]


def q_target(next_q: Array, next_actions: Array, **given: Any) -> Tensor:
    return double_q_target(-next_q, next_q, double=False, **given)


def td_loss(values: Array, next_values: Array, **given: Any) -> tuple[Tensor, Tensor]:
    """The next values come from frozen parameters, so their gradient is not asked for."""
    q = leaf(values)
    tables, next_tables = (
        x[:, None, None].expand(-1, 1, 2) for x in (q, torch.tensor(next_values))
    )
    legal = np.ones((len(values), 1), bool)
    _, loss = dqn_step(tables, next_tables, legal, double=False, **given)
    return differentiated(loss, q)


def differentiated(loss: Tensor, varied: Tensor) -> tuple[Tensor, Tensor]:
    loss.backward()
    return loss, gradient(varied)


def distance(
    kind: str, predictions: Array, targets: Array, delta: float = 1
) -> tuple[Tensor, Tensor]:
    varied = leaf(predictions)
    return differentiated(distance_loss(varied, torch.tensor(targets), kind).mean(), varied)


def losses(kind: Any, policy: Any, values: Tensor, given: dict[str, Array], **settings: Any) -> Any:
    """Runs an actor-critic loss on a batch in which what is not given is 0."""
    actor = TensorDictModule(giving(None), ["observation"], ["action"])
    actor.get_dist = lambda _: policy
    actor.log_prob_keys, actor.dist_sample_keys = ["log_prob"], ["action"]
    critic = TensorDictModule(giving(values[:, None]), ["observation"], ["state_value"])
    batch = TensorDict(batch_size=[len(values)])
    for name in ("observation", "action", "log_prob", "advantage", "state_value", "value_target"):
        entry = torch.tensor(given[name]) if name in given else torch.zeros_like(values)
        batch[name] = entry if name in ("action", "log_prob") else entry[:, None]
    return kind(actor, critic, functional=False, loss_critic_type="l2", **settings)(batch)


def ppo_losses(log_probs: Tensor, given: dict[str, Array], **settings: Any) -> Any:
    values = torch.zeros_like(log_probs)
    return losses(ClipPPOLoss, distribution_with(log_probs), values, given, **settings)


def ppo_loss(
    log_probs: Array,
    old_log_probs: Array,
    advantages: Array,
    clip: float,
    upper_clip: float | None = None,
    **settings: object,
) -> tuple[Tensor, Tensor]:
    varied, given = leaf(log_probs), {"log_prob": old_log_probs, "advantage": advantages}
    band = clip if upper_clip is None else (clip, upper_clip)
    results = ppo_losses(varied, given, clip_epsilon=band, **settings)
    return differentiated(results["loss_objective"], varied)


def sampled_kl(log_probs: Array, other_log_probs: Array) -> Tensor:
    """Only the mean is given, so each sample is a batch. The old policy drew the actions."""
    pairs = zip(torch.tensor(other_log_probs)[:, None], log_probs[:, None], strict=True)
    return torch.stack([ppo_losses(new, {"log_prob": old})["kl_approx"] for new, old in pairs])


def value_clip_loss(
    values: Array, old_values: Array, returns: Array, clip: float
) -> tuple[Tensor, Tensor]:
    varied, given = leaf(values), {"state_value": old_values, "value_target": returns}
    policy = distribution_with(torch.zeros_like(varied))
    results = losses(ClipPPOLoss, policy, varied, given, clip_value=clip)
    return differentiated(results["loss_critic"], varied)


def policy_gradient_loss(
    logits: Array, actions: Array, returns: Array, values: Array, entropy_coef: float
) -> tuple[Tensor, Tensor]:
    varied, given = leaf(logits), {"action": actions, "advantage": returns - values}
    policy = torch.distributions.Categorical(logits=varied)
    results = losses(A2CLoss, policy, torch.tensor(values), given, entropy_coeff=entropy_coef)
    return differentiated(results["loss_objective"] + results.get("loss_entropy", 0), varied)


def kl_penalty(log_probs: Array, other_log_probs: Array) -> tuple[Tensor, Tensor]:
    varied = leaf(log_probs)
    batch = TensorDict(_cur_log_prob=varied)
    loss, _ = GRPOLoss(giving(None))._kl_to_ref(
        batch, ref_log_prob=torch.tensor(other_log_probs), coeff=1.0
    )
    return differentiated(loss, varied)


def group_advantages(rewards: Array, mask: Array, epsilon: float) -> Array:
    """A sample is a trajectory of its real tokens, and the last of them has the reward."""
    advantages = np.zeros(mask.shape, rewards.dtype)
    if rewards.shape[1] == 1:  # MCAdvantage refuses this size, and says why
        return advantages
    transform = MCAdvantage(rewards.shape[1], prompt_key="group", trajectory_return="sum")
    for group, real in enumerate(mask):
        last = np.concatenate([np.arange(length) == length - 1 for length in real.sum(1)])
        steps = outcomes(np.repeat(rewards[group], real.sum(1)) * last, last)
        batch = TensorDict(group=torch.full(steps.shape, group), next=steps, batch_size=steps.shape)
        advantages[group][real] = transform.inv(batch)["advantage"][:, 0]
    return advantages


def categorical(logits: Array) -> Any:
    return MaskedCategorical(torch.tensor(logits), mask=torch.ones(logits.shape, dtype=torch.bool))


def gaussian(means: Array, log_stds: Array) -> Any:
    return IndependentNormal(torch.tensor(means), torch.tensor(log_stds).exp())


def tanh_gaussian_log_prob(pre_tanh: Array, means: Array, log_stds: Array, scale: float) -> Tensor:
    """As for an action that the policy drew, the transforms remember what they squashed."""
    policy = TanhNormal(torch.tensor(means), torch.tensor(log_stds).exp(), low=-scale, high=scale)
    with mock.patch.object(torch.distributions.Normal, "rsample") as draw:
        draw.return_value = torch.tensor(pre_tanh)
        return policy.log_prob(policy.rsample())


def of(rule: str, adapt: Callable[..., object], name: str, *rest: Any, **options: Any) -> Check:
    """The check of a function of `objectives.value.functional`."""
    return Check(rule, f"`{name}`", partial(adapt, getattr(functional, name)), *rest, **options)


def vectorised(rule: str, adapt: Callable[..., object], name: str, **usual: float) -> list[Check]:
    """These fail at γλ = 0, so a second row avoids it. They drop weights below 1e-7."""
    return [
        of(rule, adapt, name, "differs: IndexError", precisions=SINGLE),
        of(rule, adapt, name, fixed=usual, precisions=SINGLE),
    ]


def in_both_spaces(rule: str, subject: str, target: Callable[..., object]) -> list[Check]:
    """With one-hot actions, the values of tied actions are added up."""
    one_hot = partial(target, space="one-hot")
    return [
        Check(rule, f"{subject}, categorical", target),
        Check(rule, f"{subject}, one-hot", one_hot, "differs: wrong values"),
    ]


PPO = "`ClipPPOLoss`"
N_STEP = "`MultiStep`, `TD0Estimator`"

ROWS = [
    of("discounted_returns", returns, "td1_return_estimate"),
    *vectorised("discounted_returns", returns, "vec_td1_return_estimate", gamma=0.99),
    *vectorised("discounted_returns", rewards_to_go, "reward2go", gamma=0.99),
    Check("n_step_targets", N_STEP, n_step_targets, "differs: nstep-first-flag", {"gamma": 0.9}),
    Check("n_step_targets", N_STEP, n_step_targets, fixed={"gamma": 0.9, "terminated": 0}),
    of("lambda_returns", returns, "td_lambda_return_estimate"),
    *vectorised("lambda_returns", returns, "vec_td_lambda_return_estimate", gamma=0.99, lam=0.95),
    of("gae", gae, "generalized_advantage_estimate"),
    *vectorised("gae", gae, "vec_generalized_advantage_estimate", gamma=0.99, lam=0.95),
    Check("vtrace", "`vtrace_advantage_estimate`", partial(vtrace, 1), fixed={"lam": 1}),
    Check("vtrace_advantages", "`vtrace_advantage_estimate`", partial(vtrace, 0)),
    Check("td_target", "`td0_return_estimate`", td_target),
    *in_both_spaces("q_target", "`DQNLoss`", q_target),
    *in_both_spaces("double_q_target", "`DQNLoss(double_dqn=True)`", double_q_target),
    *in_both_spaces("masked_double_q_target", "`DQNLoss(double_dqn=True)`", double_q_target),
    Check("squared_loss", "`distance_loss`", partial(distance, "l2")),
    Check("huber_loss", "`distance_loss`", partial(distance, "smooth_l1"), fixed={"delta": 1}),
    Check("td_loss", "`DQNLoss`", td_loss, outputs=("loss", "values_gradient")),
    Check("value_clip_loss", PPO, value_clip_loss, fixed={"clip": 0.2}),
    Check(
        "policy_gradient_loss",
        "`A2CLoss`",
        policy_gradient_loss,
        outputs=("loss", "logits_gradient"),
    ),
    Check("ppo_loss", PPO, ppo_loss),
    Check(
        "ppo_loss",
        "`ClipPPOLoss(clip_epsilon=(0.2, 0.28))`",
        partial(ppo_loss, upper_clip=0.28),
        "follows asymmetric-clip:0.28",
        {"clip": 0.2},
    ),
    Check("kl_penalty", "`GRPOLoss`", kl_penalty, "follows kl-value-differentiated"),
    Check(
        "normalize_advantages",
        PPO,
        lambda advantages, epsilon: advantages_used(ppo_loss, advantages, normalize_advantage=True),
        "follows epsilon-placement:floor, lone-sample-unchanged",
        {"epsilon": 1e-6},
    ),
    Check(
        "group_advantages",
        "`MCAdvantage`",
        group_advantages,
        "follows epsilon-placement:floor",
        {"epsilon": 1e-6},
        limit="groups of two or more",
    ),
    Check("sampled_kl", PPO, sampled_kl, "follows kl-estimator:log-ratio"),
    Check(
        "softmax_log_prob",
        "`MaskedCategorical`",
        lambda logits, actions: categorical(logits).log_prob(torch.tensor(actions)),
    ),
    Check("softmax_entropy", "`MaskedCategorical`", lambda logits: categorical(logits).entropy()),
    Check(
        "gaussian_log_prob",
        "`IndependentNormal`",
        lambda actions, means, log_stds: gaussian(means, log_stds).log_prob(torch.tensor(actions)),
    ),
    Check(
        "gaussian_entropy",
        "`IndependentNormal`",
        lambda log_stds: gaussian(0 * log_stds, log_stds).entropy(),
    ),
    Check("tanh_gaussian_log_prob", "`TanhNormal`", tanh_gaussian_log_prob),
]

CHECKS = [replace(row, function=partial(in_default_dtype, row.function)) for row in ROWS]

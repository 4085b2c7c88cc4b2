"""A small PyTorch network's gradient: by autograd from ours, and sampled by REINFORCE."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import rloracle
import torch
from method_trial import Trial, outcome
from rloracle.envs import Env

MODEL, GAMMA, STEPS = "loop", 0.5, 8


def _network() -> torch.nn.Module:
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 2))


def _flat(gradients: Any) -> torch.Tensor:
    return torch.cat([gradient.ravel() for gradient in gradients])


def _described(net: torch.nn.Module) -> dict[str, Any]:
    logits, weights = net(torch.eye(3)), list(net.parameters())
    rows = [_flat(torch.autograd.grad(x, weights, retain_graph=True)) for x in logits.ravel()]
    jacobian = torch.stack(rows).reshape(3, 2, -1)
    return dict(gamma=GAMMA, policy=logits.softmax(1).detach().numpy(), jacobian=jacobian.numpy())


def _chained(name: str) -> str:
    net = _network()
    truth = rloracle.derivatives(MODEL, **_described(net))
    logits = net(torch.eye(3))
    outputs = logits if name == "by_logit" else logits.softmax(1)
    outputs.backward(torch.tensor(getattr(truth, name)))
    gradient = _flat(weight.grad for weight in net.parameters())
    return "pass" if np.allclose(gradient, truth.by_parameter, rtol=0, atol=1e-6) else "fail"


def _sampled(drops_discount: bool) -> str:
    net, batch = _network(), 500
    model = rloracle.Model(MODEL)
    env, rows = Env(model, time_limit=STEPS), []
    chances, random = _described(net)["policy"][:, 1].tolist(), np.random.default_rng(0)
    env.reset(seed=0)
    given: dict[str, Any] = _described(net) | dict(batch=batch, time_limit=STEPS)
    for _ in range(rloracle.plan_derivatives(model, **given).rows):
        steps = []
        for _ in range(batch):
            (state, _), episode, ended = env.reset(), [], False
            while not ended:
                action = int(random.random() < chances[state])
                after, reward, terminated, truncated, _ = env.step(action)
                episode.append((state, action, float(reward)))
                state, ended = after, terminated or truncated
            future = 0.0
            for t, (state, action, reward) in reversed(list(enumerate(episode))):
                future = reward + GAMMA * future
                steps.append((state, action, future * (1 if drops_discount else GAMMA**t)))
        states, actions, weights = (torch.tensor(column) for column in zip(*steps, strict=True))
        policy = torch.distributions.Categorical(logits=net(torch.eye(3)[states]))
        objective = (weights * policy.log_prob(actions)).sum() / batch
        rows.append(_flat(torch.autograd.grad(objective, list(net.parameters()))).numpy())
    return outcome(rloracle.check_derivatives(model, np.array(rows), **given))


def trials() -> Iterator[Trial]:
    subject = "PyTorch, a tanh network of 26 parameters"
    for name in ("by_logit", "by_probability"):
        yield Trial(subject, f"`{name}` through autograd", partial(_chained, name))
    yield Trial(f"{subject}: REINFORCE", "mean test", partial(_sampled, False))
    yield Trial(
        f"{subject}: REINFORCE without γᵗ",
        "mean test",
        partial(_sampled, True),
        "fail: gamma-t-dropped",
    )

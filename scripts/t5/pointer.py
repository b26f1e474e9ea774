"""The pointer head as a linear probe over the frozen encoder's states."""

import torch
from torch import Tensor

PENALTY = 0.25
STEP_COUNT = 25


def compute_pointer_loss(logits: Tensor, example: dict) -> Tensor:
    """The end token stands for "no answer". Any of the example's spans is correct."""
    starts, ends = (logits[[*example[side], -1], column].log_softmax(0) for column, side in enumerate(("first", "last")))
    if example["kind"] == "none":
        return -starts[-1] - ends[-1]
    first, after = torch.tensor(example["spans"]).T
    return -(starts[first] + ends[after - 1]).logsumexp(0)


def fit_pointer(examples: list[dict]) -> Tensor:
    examples = [example for example in examples if example["spans"] or example["kind"] == "none"]
    scale = torch.cat([example["states"] for example in examples[:50]]).std(0)
    weights = torch.zeros(2, len(scale), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=STEP_COUNT, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        losses = [compute_pointer_loss(example["states"] @ (weights / scale).T, example) for example in examples]
        loss = torch.stack(losses).mean() + PENALTY * weights.square().sum()
        loss.backward()
        return loss

    optimiser.step(evaluate)
    return weights.detach() / scale

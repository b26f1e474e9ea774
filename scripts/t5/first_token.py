"""What the decoder's first token says: whether there is an answer, and yes or no. The ids start each word, in lower case and capitalised."""

import torch
import torch.nn.functional as F
from model import MASKED_LOGIT
from torch import Tensor

UNANSWERABLE_IDS, YES_IDS, NO_IDS = [73, 597], [4273, 2163], [150, 465]


def forbid_refusal(logits: Tensor) -> Tensor:
    return logits.index_fill(-1, torch.tensor(UNANSWERABLE_IDS, device=logits.device), MASKED_LOGIT)


def compute_log_odds(logits: Tensor) -> Tensor:
    """For each row of first-token logits, the log-odds of "unanswerable", and of "yes" against "no"."""
    unanswerable = logits[:, UNANSWERABLE_IDS].logsumexp(1) - forbid_refusal(logits).logsumexp(1)
    return torch.stack([unanswerable, logits[:, YES_IDS].logsumexp(1) - logits[:, NO_IDS].logsumexp(1)], 1)


def compute_first_token_loss(logits: Tensor, batch: list[dict]) -> Tensor:
    targets = torch.tensor([[example["kind"] == "none", example.get("text") == "Yes"] for example in batch]).to(logits)
    weights = torch.tensor([[True, example["kind"] == "yes-no"] for example in batch]).to(logits)
    return F.binary_cross_entropy_with_logits(compute_log_odds(logits), targets, weights, reduction="sum") / len(batch)

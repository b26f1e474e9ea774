"""The reader's outputs for many requests at once, in the form of the encoders' `generateAnswer`."""

import torch
from batches import EOS_ID, MAX_ANSWER_TOKENS, UNKNOWN_ID, create_batches, pad_rows
from first_token import compute_log_odds, forbid_refusal
from model import MASKED_LOGIT, Reader
from tokenizers import Tokenizer

BATCH_TOKENS = 160_000
MAX_UNANSWERABLE_PROBABILITY = 0.98
PRECISE_LOGIT_RANGE = 5


@torch.no_grad()
def predict(reader: Reader, requests: list[dict], tokenizer: Tokenizer, device: str) -> list[dict]:
    outputs = []
    for batch in create_batches(requests, BATCH_TOKENS):
        ids = pad_rows([request["ids"] for request in batch], device, multiple=16)
        states, padding = reader.encode(ids)
        memories = reader.project_memories(states)
        prefix = torch.zeros(len(batch), 1, dtype=torch.long, device=device)
        odds = compute_log_odds(reader.compute_token_logits(reader.decode(prefix, memories, padding)[:, 0]))
        steps = generate(reader, memories, padding, should_generate(odds))
        logits = (states.float() @ reader.pointer.T).cpu()
        for request, row, log_odds, tokens in zip(batch, logits, odds.cpu(), steps):
            outputs.append(create_output(request, row, log_odds, tokens, tokenizer))
    return outputs


def should_generate(log_odds: torch.Tensor) -> torch.Tensor:
    return log_odds[:, 0].sigmoid() <= MAX_UNANSWERABLE_PROBABILITY


def create_output(request: dict, logits: torch.Tensor, log_odds: torch.Tensor, tokens: list[tuple[int, float]], tokenizer: Tokenizer) -> dict:
    dropped = [MASKED_LOGIT] * (len(request["words"]) - len(request["first"]))
    value = {
        "starts": round_logits(logits[request["first"], 0].tolist()) + dropped,
        "ends": round_logits(logits[request["last"], 1].tolist()) + dropped,
        "none": logits[len(request["ids"]) - 1].sum().item(),
        **dict(zip(("unanswerable", "yes"), log_odds.sigmoid().tolist())),
        "text": tokenizer.decode([token for token, _ in tokens if token > UNKNOWN_ID]),
        "logProbability": sum(log_probability for _, log_probability in tokens),
        "minLogProbability": min((log_probability for _, log_probability in tokens), default=0),
    }
    return {"key": request["key"], "value": value}


def round_logits(logits: list[float]) -> list[float]:
    """Logits far below the maximum barely affect a feature, and compress better as integers."""
    threshold = max(logits) - PRECISE_LOGIT_RANGE
    return [round(logit, 1) if logit > threshold else round(logit) for logit in logits]


def generate(reader: Reader, memories: list, padding: torch.Tensor, is_active: torch.Tensor) -> list[list[tuple[int, float]]]:
    """Greedy decoding. Returns each row's tokens with their log-probabilities."""
    steps = [[] for _ in is_active]
    rows = torch.arange(len(steps), device=padding.device)
    prefix = torch.zeros_like(rows)[:, None]
    for position in range(MAX_ANSWER_TOKENS):
        active_count = int(is_active.sum())
        if active_count == 0:
            break
        # Copying the memories is costly, so finished rows are removed only when they are the majority.
        if active_count <= len(rows) // 2:
            memories = [(keys[is_active], values[is_active]) for keys, values in memories]
            rows, prefix, padding, is_active = (tensor[is_active] for tensor in (rows, prefix, padding, is_active))
        logits = reader.compute_token_logits(reader.decode(prefix, memories, padding)[:, -1])
        log_probabilities, tokens = (logits if position else forbid_refusal(logits)).log_softmax(-1).max(-1)
        for row, token, log_probability in zip(*(tensor[is_active].tolist() for tensor in (rows, tokens, log_probabilities))):
            steps[row].append((token, log_probability))
        prefix = torch.cat([prefix, tokens[:, None]], 1)
        is_active = is_active & (tokens != EOS_ID)
    return steps

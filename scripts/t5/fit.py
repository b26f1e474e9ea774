"""Fits the T5 reader's adapter and pointer head on a GPU, then answers the requests that the fusion head is fitted on."""

import argparse
import gzip
import json
import random
import time
from pathlib import Path

import torch
import torch.nn.functional as F
from batches import create_batches, pad_rows, read_examples, select_complete
from first_token import compute_first_token_loss, forbid_refusal
from model import MASKED_LOGIT, Reader
from predict import predict
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

WARM_UP_SHARE = 0.04
# The encoder's final states are small, so the pointer head, which starts at zero, needs a larger rate.
HEAD_RATE_FACTOR = 10
POINTER_WEIGHT = 0.5
MAX_SPANS = 8


def compute_losses(reader: Reader, batch: list[dict], device: str) -> torch.Tensor:
    """Returns the mean losses of the first token, the text and the pointer."""
    ids = pad_rows([example["ids"] for example in batch], device, multiple=16)
    targets = pad_rows([example["target"] for example in batch], device, -100, multiple=16)
    # The end token stands for "no answer". An example without spans, and of another kind, has no pointer loss.
    edges = [
        [(len(example["ids"]) - 1,) * 2] if example["kind"] == "none" else [(example["first"][start], example["last"][end - 1]) for start, end in example["spans"][:MAX_SPANS]]
        for example in batch
    ]
    spans = torch.stack([pad_rows([[edge[side] for edge in row] for row in edges], device, -1) for side in (0, 1)], -1)
    words = torch.stack([pad_rows([[len(example["ids"]) - 1, *example[side]] for example in batch], device) for side in ("first", "last")], -1)

    states, padding = reader.encode(ids)
    decoded = reader.decode(F.pad(targets[:, :-1], (1, 0)).clamp(min=0), reader.project_memories(states), padding)
    token_logits = reader.compute_token_logits(decoded)
    first_token_loss = compute_first_token_loss(token_logits[:, 0], batch)
    token_logits = torch.cat([forbid_refusal(token_logits[:, :1]), token_logits[:, 1:]], 1)
    token_losses = F.cross_entropy(token_logits.flatten(0, 1), targets.flatten(), reduction="none")
    text_loss = (token_losses.view(targets.shape).sum(1) / (targets >= 0).sum(1).clamp(min=1).sqrt()).mean()
    logits = states.float() @ reader.pointer.T
    log_probabilities = (logits + torch.full_like(logits, MASKED_LOGIT).scatter(1, words, 0.0)).log_softmax(1)
    span_scores = log_probabilities.gather(1, spans.clamp(min=0)).sum(-1).masked_fill(spans[..., 0] < 0, MASKED_LOGIT)
    pointer_loss = -(span_scores.logsumexp(1) * (spans[:, 0, 0] >= 0)).mean()
    return torch.stack([first_token_loss, text_loss, POINTER_WEIGHT * pointer_loss])


def fit(reader: Reader, examples: list[dict], options: argparse.Namespace) -> None:
    batches = []
    for _ in range(options.epochs):
        epoch = create_batches(examples, options.batch_tokens, jitter=0.3)
        batches += random.sample(epoch, len(epoch))
    groups = [(reader.factors, options.rate), ([reader.pointer], HEAD_RATE_FACTOR * options.rate)]
    parameters = [list(group) for group, _ in groups]
    optimiser = torch.optim.AdamW([{"params": group} for group in parameters], betas=(0.9, 0.98), weight_decay=0, fused=True)
    start_time, recent_losses = time.monotonic(), []
    for index, batch in enumerate(batches, 1):
        progress = max(index / len(batches), (time.monotonic() - start_time) / options.seconds)
        if progress >= 1:
            break
        for group, (_, rate) in zip(optimiser.param_groups, groups):
            group["lr"] = rate * min(index / (WARM_UP_SHARE * len(batches)), 1 - progress)
        losses = compute_losses(reader, batch, options.device)
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(parameters[0] + parameters[1], 1)
        optimiser.step()
        optimiser.zero_grad()
        recent_losses.append(losses.detach())
        if index % options.log_interval == 0:
            means = " ".join(f"{loss:.3f}" for loss in torch.stack(recent_losses).mean(0).tolist())
            print(f"step {index}/{len(batches)}, {time.monotonic() - start_time:.0f} s: {means}", flush=True)
            recent_losses.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the directory of model.safetensors and tokenizer.json")
    parser.add_argument("data", type=Path, help="the directory of t5-examples.jsonl and t5-requests.jsonl")
    parser.add_argument("output", type=Path, help="the directory for t5-adapter.safetensors and t5-outputs.jsonl.gz")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=1.5e-3)
    parser.add_argument("--dropout", type=float, default=0.05)
    parser.add_argument("--batch-tokens", type=int, default=16_000)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="the rate decays to 0 within this time")
    parser.add_argument("--log-interval", type=int, default=50)
    options = parser.parse_args()

    random.seed(0)
    torch.manual_seed(0)
    # cuDNN's attention compiles a plan for each new sequence length.
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.backends.mha.set_fastpath_enabled(False)
    tokenizer = Tokenizer.from_file(str(options.model / "tokenizer.json"))
    dtype = torch.bfloat16 if options.device == "cuda" else torch.float32
    reader = Reader(load_file(options.model / "model.safetensors"), options.device, dtype, options.dropout)
    fit(reader, select_complete(read_examples(options.data / "t5-examples.jsonl", tokenizer)), options)
    options.output.mkdir(parents=True, exist_ok=True)
    save_file(reader.export_adapter(), options.output / "t5-adapter.safetensors")

    requests = read_examples(options.data / "t5-requests.jsonl", tokenizer)
    outputs = predict(reader.eval(), requests, tokenizer, options.device)
    with gzip.open(options.output / "t5-outputs.jsonl.gz", "wt", compresslevel=6) as file:
        file.writelines(json.dumps(output, separators=(",", ":")) + "\n" for output in outputs)


if __name__ == "__main__":
    main()

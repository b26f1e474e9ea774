"""Fits the T5 reader's decoder adapter and pointer head on a CPU, over stored states of the frozen encoder.

Each fold of documents is answered by a fit on the other fold, so the fusion head can be fitted on the same questions.
The adapter is the mean of the folds' fits.
"""

import argparse
import gzip
import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
import torch.nn.functional as F
from batches import read_examples, select_complete
from first_token import compute_first_token_loss, compute_log_odds, forbid_refusal
from model import Reader
from packed_decoder import PackedDecoder
from pointer import fit_pointer
from predict import create_output, should_generate
from safetensors import safe_open
from safetensors.torch import save_file
from stored_states import FOLD_COUNT, attach_states
from tokenizers import Tokenizer
from torch import Tensor

BATCH_SIZE = 16
PREDICTION_BATCH_SIZE = 96
WARM_UP_STEPS = 4
# The first tokens of a long answer teach most of what it can, and the cost is per token.
MAX_TARGET_TOKENS = 20


def split_batches(examples: list[dict], size: int) -> list[list[dict]]:
    return [examples[start : start + size] for start in range(0, len(examples), size)]


def create_decoder(reader: Reader, batch: list[dict]) -> PackedDecoder:
    return PackedDecoder(reader, [example["states"] for example in batch])


def compute_losses(reader: Reader, batch: list[dict]) -> Tensor:
    """Returns the mean losses of the first token and of the text."""
    tokens = []
    for index, example in enumerate(batch):
        targets = example["target"][:MAX_TARGET_TOKENS] or [-100]
        inputs = [0, *targets]
        tokens += [(inputs[position], index, position, target, len(targets) ** -0.5) for position, target in enumerate(targets)]
    ids, indexes, positions, targets, weights = map(list, zip(*tokens))
    logits = reader.compute_token_logits(create_decoder(reader, batch).decode(ids, indexes, positions))
    is_first = torch.tensor(positions) == 0
    token_losses = F.cross_entropy(forbid_refusal(logits).where(is_first[:, None], logits), torch.tensor(targets), reduction="none")
    return torch.stack([compute_first_token_loss(logits[is_first], batch), token_losses @ torch.tensor(weights) / len(batch)])


def fit(reader: Reader, examples: list[dict], options: argparse.Namespace) -> None:
    reader.pointer.data = fit_pointer(examples)
    shuffler = random.Random(0)
    batches = [batch for _ in range(options.epochs) for batch in split_batches(shuffler.sample(examples, len(examples)), BATCH_SIZE)]
    optimiser = torch.optim.AdamW(reader.factors, betas=(0.9, 0.98), weight_decay=0, fused=True)
    recent_losses = []
    for index, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = options.rate * min((index + 1) / WARM_UP_STEPS, 1 - index / len(batches))
        losses = compute_losses(reader, batch)
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(reader.factors, 1)
        optimiser.step()
        optimiser.zero_grad()
        recent_losses.append(losses.detach())
        if len(recent_losses) == 8:
            print(f"step {index + 1}/{len(batches)}:", *(f"{loss:.3f}" for loss in torch.stack(recent_losses).mean(0)), flush=True)
            recent_losses.clear()


@torch.no_grad()
def predict(reader: Reader, requests: list[dict], tokenizer: Tokenizer) -> list[dict]:
    outputs = []
    for batch in split_batches(requests, PREDICTION_BATCH_SIZE):
        decoder = create_decoder(reader, batch)
        logits = decoder.decode_first()
        odds = compute_log_odds(logits)
        for request, log_odds, tokens in zip(batch, odds, decoder.generate(logits, should_generate(odds))):
            outputs.append(create_output(request, request["states"] @ reader.pointer.T, log_odds, tokens, tokenizer))
    return outputs


def average_adapters(adapters: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Concatenating the factors averages their products."""

    def average(name: str) -> Tensor:
        tensors = [adapter[name] for adapter in adapters]
        if name.endswith(".down"):
            return torch.cat(tensors)
        return (torch.cat(tensors, 1) if name.endswith(".up") else sum(tensors)) / len(adapters)

    return {name: average(name) for name in adapters[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the directory of model.safetensors and tokenizer.json")
    parser.add_argument("data", type=Path, help="the directory of t5-state-examples.jsonl and t5-states")
    parser.add_argument("output", type=Path, help="the directory for t5-adapter.safetensors and t5-outputs.jsonl.gz")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=2e-3)
    options = parser.parse_args()

    torch.manual_seed(0)
    tokenizer = Tokenizer.from_file(str(options.model / "tokenizer.json"))
    with safe_open(options.model / "model.safetensors", "pt") as file:
        weights = {name: file.get_tensor(name) for name in file.keys() if not name.startswith("encoder.")}
    requests = read_examples(options.data / "t5-state-examples.jsonl", tokenizer)
    attach_states(requests, options.data, weights["shared.weight"].shape[1])
    examples = select_complete([request for request in requests if "kind" in request])

    readers = [Reader(weights, "cpu", torch.float32, dropout=0) for _ in range(FOLD_COUNT)]

    def fit_fold(fold: int) -> list[dict]:
        fit(readers[fold], [example for example in examples if example["fold"] != fold], options)
        return predict(readers[fold], [request for request in requests if request["fold"] == fold], tokenizer)

    torch.set_num_threads(max(1, torch.get_num_threads() // FOLD_COUNT))
    with ThreadPoolExecutor() as executor:
        outputs = [output for fold_outputs in executor.map(fit_fold, range(FOLD_COUNT)) for output in fold_outputs]
    options.output.mkdir(parents=True, exist_ok=True)
    save_file(average_adapters([reader.export_adapter() for reader in readers]), options.output / "t5-adapter.safetensors")
    with gzip.open(options.output / "t5-outputs.jsonl.gz", "wt") as file:
        file.writelines(json.dumps(output, separators=(",", ":")) + "\n" for output in outputs)


if __name__ == "__main__":
    main()

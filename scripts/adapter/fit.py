"""Fits the text reader's low-rank adapter. It needs the packages in ../reference/requirements.txt."""

import argparse
import json
import random
from collections import defaultdict

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

RANK = 16
LEARNING_RATE = 7e-4
WARMUP_STEPS = 20
TOKENS_PER_BATCH = 2500
# A passage is truncated to this many tokens around its answer, because the cost is per token.
MAX_PASSAGE_TOKENS = 130
# Softens the reader's earlier logits, so that its uncertainty is preserved too.
TEMPERATURE = 2
MASKED_LOGIT = -1e4


class PackedLinear(torch.autograd.Function):
    """A frozen linear layer on FBGEMM's prepacked float16 weights, which on a CPU is 1.6 times as fast as MKL."""

    @staticmethod
    def forward(context, x: torch.Tensor, packed, packed_transpose) -> torch.Tensor:
        context.packed_transpose = packed_transpose
        return torch.ops.quantized.linear_dynamic_fp16(x, packed)

    @staticmethod
    def backward(context, gradient: torch.Tensor) -> tuple:
        return torch.ops.quantized.linear_dynamic_fp16(gradient, context.packed_transpose), None, None


class LoraLinear(torch.nn.Module):
    enabled = True

    def __init__(self, linear: torch.nn.Linear):
        super().__init__()
        self.linear = linear
        pack = torch.ops.quantized.linear_prepack_fp16
        self.packed = linear.weight.is_cpu and (pack(linear.weight, linear.bias), pack(linear.weight.T.contiguous()))
        self.down = torch.nn.Parameter(torch.randn(RANK, linear.in_features) * linear.in_features**-0.5)
        self.up = torch.nn.Parameter(torch.zeros(linear.out_features, RANK))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        base = PackedLinear.apply(x, *self.packed) if self.packed else self.linear(x)
        return base + x @ self.down.T @ self.up.T if LoraLinear.enabled else base


def add_adapters(model: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    model.requires_grad_(False)
    for name, module in list(model.named_modules()):
        if isinstance(module, torch.nn.Linear) and ".encoder." in name:
            model.set_submodule(name, LoraLinear(module))
    return {name: value for name, value in model.named_parameters() if value.requires_grad}


def encode_example(record: dict, tokenizer) -> dict:
    """Token ids as the engine makes them, and the rows of each answer's first word and last word."""
    words = [word if index == 0 else f" {word}" for index, word in enumerate(record["words"])]
    pieces = tokenizer(words, add_special_tokens=False).input_ids
    answers = [(span["from"], span["to"]) for span in record.get("answers", [])]
    first, last = 0, len(words)
    required_range = answers[0] if answers else (len(words) // 2, len(words) // 2)
    while not record.get("whole") and sum(map(len, pieces[first:last])) > MAX_PASSAGE_TOKENS and (first, last) != required_range:
        if random.random() * (required_range[0] - first + last - required_range[1]) < required_range[0] - first:
            first += 1
        else:
            last -= 1
    ids = tokenizer(record["question"]).input_ids + [tokenizer.sep_token_id]
    context, rows = len(ids), {}
    for word in range(first, last):
        rows[word] = slice(len(ids), len(ids) + len(pieces[word]))
        ids += pieces[word]
    boundaries = [(rows[start], rows[end - 1]) for start, end in answers if start >= first and end <= last]
    none = (slice(0, 1), slice(0, 1))
    targets = (boundaries or [none]) if "answers" in record else None
    return {"set": record["set"], "ids": ids + [tokenizer.sep_token_id], "context": context, "targets": targets}


def create_batches(examples: list[dict]) -> list[list[dict]]:
    """A batch mixes sets, and holds texts of about one length so that little is padding."""
    batches = [[]]
    for example in sorted(examples, key=lambda example: len(example["ids"]) + 6 * random.random()):
        if sum(len(other["ids"]) for other in batches[-1]) >= TOKENS_PER_BATCH:
            batches.append([])
        batches[-1].append(example)
    random.shuffle(batches)
    return batches


def compute_logits(model: torch.nn.Module, batch: list[dict]) -> torch.Tensor:
    """[example, start or end, token], with only the first token and the passage's allowed."""
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(e["ids"]) for e in batch], batch_first=True, padding_value=1)
    output = model(ids, attention_mask=ids != 1)
    allowed = torch.zeros_like(ids, dtype=torch.bool)
    for row, example in enumerate(batch):
        allowed[row, 0] = allowed[row, example["context"] : len(example["ids"]) - 1] = True
    return torch.stack([output.start_logits, output.end_logits], 1).masked_fill(~allowed[:, None], MASKED_LOGIT)


def compute_losses(model: torch.nn.Module, batch: list[dict]) -> list[torch.Tensor]:
    unlabelled = [example for example in batch if example["targets"] is None]
    LoraLinear.enabled = False
    with torch.no_grad():
        base_logits = iter(compute_logits(model, unlabelled) if unlabelled else [])
    LoraLinear.enabled = True
    losses = []
    for example, logits in zip(batch, compute_logits(model, batch)):
        if example["targets"] is None:
            old, new = ((x[:, : len(example["ids"])] / TEMPERATURE).log_softmax(-1) for x in (next(base_logits), logits))
            losses.append(TEMPERATURE**2 * (old.exp() * (old - new)).sum())
        else:
            starts, ends = logits.log_softmax(-1)
            spans = [starts[first].logsumexp(0) + ends[last].logsumexp(0) for first, last in example["targets"]]
            losses.append(-torch.stack(spans).logsumexp(0))
    return losses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", help="a JSON Lines file")
    parser.add_argument("adapter", help="the safetensors file to write")
    parser.add_argument("--model", default="deepset/tinyroberta-squad2", help="a repository or a directory")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--initial-adapter", help="the safetensors file to start from")
    parser.add_argument("--frozen-layers", type=int, default=0, help="the lowest layers, which skip the backward pass")
    options = parser.parse_args()

    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.set_flush_denormal(True)
    random.seed(0)
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForQuestionAnswering.from_pretrained(options.model).float().eval()
    parameters = add_adapters(model)
    if options.initial_adapter:
        model.load_state_dict(load_file(options.initial_adapter), strict=False)
    model.roberta.encoder.layer[: options.frozen_layers].requires_grad_(False)
    batches = []
    for _ in range(options.epochs):
        # Each epoch crops the passages differently.
        examples = [encode_example(json.loads(line), tokenizer) for line in open(options.examples)]
        batches += create_batches([example for example in examples if len(example["ids"]) <= 384])
    optimiser = torch.optim.AdamW(parameters.values(), LEARNING_RATE, weight_decay=0)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda index: min((index + 1) / WARMUP_STEPS, 1 - index / len(batches))
    )
    losses_by_set = defaultdict(list)
    for index, batch in enumerate(batches, 1):
        losses = compute_losses(model, batch)
        torch.stack(losses).mean().backward()
        torch.nn.utils.clip_grad_norm_(parameters.values(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        for example, loss in zip(batch, losses):
            losses_by_set[example["set"]].append(loss.item())
        if index % 20 == 0:
            means = (f"{name} {sum(values) / len(values):.2f}" for name, values in sorted(losses_by_set.items()))
            print(f"{index}/{len(batches)}", *means, flush=True)
            losses_by_set.clear()
    save_file({name: value.detach().half().cpu() for name, value in parameters.items()}, options.adapter)


main()

"""Token ids, as packages/models builds them for the T5 reader, and batches of similar length."""

import json
import random
from collections import defaultdict
from functools import cache
from pathlib import Path

import torch
from first_token import UNANSWERABLE_IDS
from tokenizers import Tokenizer

INSTRUCTION = 'Please answer a question about this document. If the question is unanswerable, say "unanswerable".'
MAX_QUESTION_TOKENS = 96
MAX_TOKENS = 640
MAX_ANSWER_TOKENS = 48
EOS_ID = 1
UNKNOWN_ID = 2


def tokenise_examples(examples: list[dict], tokenizer: Tokenizer) -> None:
    """Adds `ids`, the `first` and `last` token index of each word that fits, and the `target` ids of a span or a list."""

    @cache
    def tokenise(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False).ids

    for example in examples:
        suffix = tokenise(INSTRUCTION) + tokenise(example["question"])[:MAX_QUESTION_TOKENS] + [EOS_ID]
        ids, first, last = [], [], []
        for word in example["words"]:
            tokens = tokenise(word) or [UNKNOWN_ID]
            if len(ids) + len(tokens) + len(suffix) > MAX_TOKENS:
                break
            first.append(len(ids))
            ids += tokens
            last.append(len(ids) - 1)
        target = tokenise(example["text"]) + [EOS_ID] if example.get("kind") in ("span", "list") else []
        if target and target[0] in UNANSWERABLE_IDS:
            target = []
        example.update(ids=ids + suffix, first=first, last=last, target=target[:MAX_ANSWER_TOKENS])


def read_examples(path: Path, tokenizer: Tokenizer) -> list[dict]:
    examples = [json.loads(line) for line in path.read_text().split("\n") if line]
    tokenise_examples(examples, tokenizer)
    return examples


def select_complete(examples: list[dict]) -> list[dict]:
    """Removes the spans that truncation cut off, and the examples that lose all of theirs."""
    complete, counts = [], defaultdict(int)
    for example in examples:
        spans = [span for span in example["spans"] if span[1] <= len(example["first"])]
        if spans or not example["spans"]:
            complete.append(example | {"spans": spans})
            counts[example["set"]] += 1
    print(dict(counts), flush=True)
    return complete


def create_batches(examples: list[dict], token_count: int, jitter: float = 0) -> list[list[dict]]:
    batches = [[]]
    for example in sorted(examples, key=lambda example: len(example["ids"]) * (1 + jitter * random.random())):
        # A short example still costs a full decoder pass.
        if len(batches[-1]) * max(len(example["ids"]), 200) >= token_count:
            batches.append([])
        batches[-1].append(example)
    return batches


def pad_rows(rows: list[list[int]], device: str, value: int = 0, multiple: int = 1) -> torch.Tensor:
    width = -(-max(1, *map(len, rows)) // multiple) * multiple
    return torch.tensor([row + [value] * (width - len(row)) for row in rows]).to(device)

"""Writes checkpoints of each head with torch.save, and what PyTorch computes from them, for the tests.

    python scripts/reference/heads.py

The published layouts are at full size, yet their files are small: every tensor is a strided view of one short
seeded storage.
"""

import json
import os
from pathlib import Path

import torch
from torch import nn

FIXTURES = Path(__file__).parents[2] / "packages/training/fixtures/heads"
torch.manual_seed(0)
torch.set_num_threads(1)
STORAGE = (torch.rand(5000) - 0.5) * 0.15


def create_wave(rows, width, step):
    """The tests create the same inputs."""
    return torch.sin(torch.arange(rows * width, dtype=torch.float64) ** 2 * step).float().reshape(rows, width)


def set_strided_weights(module):
    for index, (name, parameter) in enumerate(module.named_parameters()):
        if "norm" in name and "weight" in name:
            parameter.data = (STORAGE[:1] + 1).expand(parameter.shape)
        else:
            parameter.data = STORAGE.as_strided(parameter.shape, [1, 1, 2][-parameter.dim() :], 11 * index)
    return module.eval()


def save_checkpoint(value, name, **options):
    torch.save(value, FIXTURES / name, **options)


class Scorer(nn.Module):
    def __init__(self, width, layers, heads, pooling):
        super().__init__()
        self.pooling = pooling
        self.fc0, self.fc1, self.fc2 = nn.Linear(width, 256), nn.Linear(256, 64), nn.Linear(64, 1)
        layer = nn.TransformerEncoderLayer(width, heads, width, dropout=0.5, batch_first=True)
        self.enc = nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)
        if pooling == "cls":
            self.cls = nn.Parameter(torch.empty(1, 1, width))

    def forward(self, states):
        if self.pooling == "cls":
            states = torch.cat([self.cls[0], states])
        rows = self.enc(states[None])[0]
        pooled = rows.mean(0) if self.pooling == "mean" else rows[0]
        return self.fc2(self.fc1(self.fc0(nn.functional.leaky_relu(pooled))))


def create_mlp(inputs, hidden):
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, 128), nn.ReLU(), nn.Linear(128, 1))


class Trunk(nn.Module):
    def __init__(self, text, image, width):
        super().__init__()
        self.image_proj, self.text_proj = nn.Linear(image, width), nn.Linear(text, width)
        self.text_to_image_attn = nn.MultiheadAttention(width, 4, batch_first=True)
        self.image_to_text_attn = nn.MultiheadAttention(width, 4, batch_first=True)
        self.norm_text, self.norm_image = nn.LayerNorm(width), nn.LayerNorm(width)

    def fuse(self, question, pages):
        image = self.image_proj(pages)[:, None]
        text = self.text_proj(question)[:, None].expand_as(image)
        sides = [
            self.norm_text(text + self.text_to_image_attn(text, image, image)[0]),
            self.norm_image(image + self.image_to_text_attn(image, text, text)[0]),
        ]
        return torch.cat(sides, -1)[:, 0]


class CrossAttention(Trunk):
    def __init__(self):
        super().__init__(384, 1152, 256)
        self.classifier = create_mlp(512, 256)

    def forward(self, question, page):
        return self.classifier(self.fuse(question, page)).sigmoid()


class Concatenation(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = create_mlp(1536, 512)

    def forward(self, question, page):
        return self.net(torch.cat([page, question], -1)).sigmoid()


class Widened(Trunk):
    def __init__(self, features):
        super().__init__(384, 1152, 32)
        self.vectors, self.evidence, self.joined = nn.Linear(64, 32), nn.Linear(features, 64), nn.Linear(64, 32)
        self.candidate, self.summary, self.none = nn.Linear(32, 1), nn.Linear(64, 32), nn.Linear(32, 2)

    def forward(self, question, pages, evidence):
        hidden = (self.joined(self.evidence(evidence).relu()) + self.vectors(self.fuse(question, pages))).relu()
        candidates = self.candidate(hidden)[:, 0]
        summary = torch.cat([candidates.softmax(0) @ hidden, hidden.mean(0)])
        return torch.cat([candidates, self.none(self.summary(summary).relu())]).softmax(0)


class Ranking(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.hidden, self.score, self.direct = nn.Linear(features, 16), nn.Linear(16, 1), nn.Linear(features, 1)

    def forward(self, features):
        return self.score(self.hidden(features).relu()) + self.direct(features)


class CreatesDirectory:
    """Unpickling this in Python would create a directory."""

    def __reduce__(self):
        return os.mkdir, ("made-by-a-checkpoint",)


def run_adam_steps():
    weight = torch.tensor([0.5, -1.0, 2.0], requires_grad=True)
    optimiser = torch.optim.AdamW([weight], lr=0.1, betas=(0.9, 0.98), weight_decay=0.1)
    for _ in range(5):
        optimiser.zero_grad()
        (create_wave(4, 3, 1.0) @ weight).square().mean().backward()
        optimiser.step()
    return weight


def main():
    FIXTURES.mkdir(parents=True, exist_ok=True)
    question, pages, evidence = create_wave(1, 384, 0.3), create_wave(3, 1152, 0.7), 10 * create_wave(3, 5, 1.1)
    heads = {
        "cross-attention": (CrossAttention(), [(question, pages[:1])]),
        "concatenation": (Concatenation(), [(question, pages[:1])]),
        "widened": (Widened(5), [(question, pages, evidence)]),
        "ranking": (Ranking(5), [(evidence,)]),
    }
    for design in [(768, 1, 8, "first"), (32, 2, 4, "first"), (32, 1, 2, "mean"), (32, 2, 2, "cls")]:
        inputs = [(3 * create_wave(tokens, design[0], 0.9),) for tokens in (7, 4)]
        heads["scorer-" + "-".join(map(str, design))] = (Scorer(*design), inputs)

    expected = {"adam": run_adam_steps().tolist()}
    for name, (module, inputs) in heads.items():
        save_checkpoint(set_strided_weights(module).state_dict(), f"{name}.pt")
        expected[name] = torch.cat([module(*each).flatten() for each in inputs]).tolist()
    (FIXTURES / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")

    grid = torch.arange(6.0).reshape(2, 3)
    kinds = {
        "single": grid,
        "half": grid.half(),
        "brain": grid.bfloat16(),
        "double": grid.double(),
        "turned": grid.T.contiguous().T,
        "parameter": nn.Parameter(grid.clone()),
        "steps": torch.tensor(7),
        "code": CreatesDirectory(),
    }
    save_checkpoint(kinds, "kinds.pt")
    save_checkpoint(kinds, "kinds-legacy.pt", _use_new_zipfile_serialization=False)
    wrapped = {"epoch": 3, "loss": 0.5, "state_dict": {f"module.{name}": value for name, value in kinds.items()}}
    save_checkpoint(wrapped, "kinds-wrapped.pt", pickle_protocol=4)
    save_checkpoint(nn.Linear(2, 2), "whole-module.pt")
    save_checkpoint({"fc0.weight": torch.zeros(1).expand(100_000, 100_000)}, "vast.pt")


main()

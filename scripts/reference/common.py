"""Shared code of the reference scripts. Each writes Transformers' float32 outputs to packages/models/fixtures."""

import json
from pathlib import Path

import torch
from transformers import PreTrainedTokenizerFast

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "packages/models/fixtures"
FONT = ROOT / "node_modules/@expo-google-fonts/arimo/400Regular/Arimo_400Regular.ttf"

torch.set_grad_enabled(False)


def load_model(model_class: type, directory: Path) -> torch.nn.Module:
    model, report = model_class.from_pretrained(directory, dtype=torch.float32, output_loading_info=True)
    assert not report["missing_keys"], report
    return model.eval()


def load_tokenizer(directory: Path, **options: object) -> PreTrainedTokenizerFast:
    return PreTrainedTokenizerFast(tokenizer_file=str(directory / "tokenizer.json"), **options)


def round_values(values: object) -> list[float]:
    return [float(f"{value:.5g}") for value in torch.as_tensor(values).flatten().tolist()]


def sample_values(values: object, count: int = 128) -> dict:
    """Values at an odd stride, which visits every channel of a wide tensor."""
    flat = torch.as_tensor(values).flatten()
    stride = len(flat) // count | 1
    return {"length": len(flat), "stride": stride, "values": round_values(flat[::stride])}


def write_fixture(name: str, value: dict) -> None:
    (FIXTURES / f"{name}.json").write_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n")

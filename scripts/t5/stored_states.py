"""Requests with the frozen encoder's states, as state-writer.ts stores them."""

import zlib
from pathlib import Path

import torch

FOLD_COUNT = 2


def attach_states(requests: list[dict], directory: Path, width: int) -> list[dict]:
    """Adds each request's `states`, and the `fold` of its document."""
    for request in requests:
        content = bytearray((directory / "t5-states" / f"{request['key']}.bin").read_bytes())
        request["states"] = torch.frombuffer(content, dtype=torch.float16).view(-1, width).float()
        request["fold"] = zlib.crc32(request["document"].encode()) % FOLD_COUNT
    return requests

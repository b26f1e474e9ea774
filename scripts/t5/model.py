"""T5 with a low-rank adapter and a pointer head over the encoder."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

ENCODER_RANK = 8
DECODER_RANK = 4
ADAPTER_SCALE = 2
HEAD_WIDTH = 64
MASKED_LOGIT = -1e4


class Reader(torch.nn.Module):
    def __init__(self, weights: dict[str, Tensor], device: str, dtype: torch.dtype, dropout: float):
        super().__init__()
        self.weights = {name: value.to(device, dtype) for name, value in weights.items()}
        self.dtype, self.dropout = dtype, dropout
        self.layer_count = 1 + max(int(name.split(".")[2]) for name in weights if name.startswith("decoder.block."))
        self.adapter: dict[str, tuple[Tensor, Tensor]] = {}
        for name, value in weights.items():
            if ".block." in name and value.dim() == 2 and "relative_attention_bias" not in name:
                rank = ENCODER_RANK if name.startswith("encoder") else DECODER_RANK
                down = torch.randn(rank, value.shape[1], device=device) / math.sqrt(3 * value.shape[1])
                up = torch.zeros(value.shape[0], rank, device=device)
                self.adapter[name.removesuffix(".weight")] = (torch.nn.Parameter(down), torch.nn.Parameter(up))
        self.factors = torch.nn.ParameterList(factor for pair in self.adapter.values() for factor in pair)
        width = weights["shared.weight"].shape[1]
        self.pointer = torch.nn.Parameter(torch.zeros(2, width, device=device))

    def export_adapter(self) -> dict[str, Tensor]:
        tensors = {"pointer.weight": self.pointer}
        for name, (down, up) in self.adapter.items():
            if up.any():
                tensors |= {f"{name}.down": down, f"{name}.up": ADAPTER_SCALE * up}
        return {name: value.detach().half().cpu() for name, value in tensors.items()}

    def project(self, x: Tensor, name: str) -> Tensor:
        down, up = self.adapter[name]
        rows = x.flatten(0, -2)
        low_rank = F.linear(F.linear(rows, down.to(self.dtype)), up.to(self.dtype))
        return torch.addmm(low_rank, rows, self.weights[f"{name}.weight"].T, beta=ADAPTER_SCALE).unflatten(0, x.shape[:-1])

    def normalise(self, x: Tensor, name: str) -> Tensor:
        return F.rms_norm(x.to(self.dtype), x.shape[-1:], self.weights[f"{name}.weight"], 1e-6)

    def project_heads(self, x: Tensor, name: str) -> Tensor:
        return self.project(x, name).unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2)

    def project_memory(self, x: Tensor, name: str) -> tuple[Tensor, Tensor]:
        return self.project_heads(x, f"{name}.k"), self.project_heads(x, f"{name}.v")

    def attend(self, x: Tensor, layer: str, block: str, bias: Tensor, memory: tuple[Tensor, Tensor] | None = None) -> Tensor:
        name = f"{layer}.{block}"
        normalised = self.normalise(x, f"{layer}.layer_norm")
        keys, values = memory or self.project_memory(normalised, name)
        mixed = F.scaled_dot_product_attention(self.project_heads(normalised, f"{name}.q"), keys, values, bias, scale=1)
        return x + F.dropout(self.project(mixed.transpose(1, 2).flatten(2), f"{name}.o"), self.dropout, self.training)

    def feed_forward(self, x: Tensor, layer: str) -> Tensor:
        name = f"{layer}.DenseReluDense"
        normalised = self.normalise(x, f"{layer}.layer_norm")
        gate = F.gelu(self.project(normalised, f"{name}.wi_0"), approximate="tanh")
        output = self.project(gate * self.project(normalised, f"{name}.wi_1"), f"{name}.wo")
        return x + F.dropout(output, self.dropout, self.training)

    def compute_position_bias(self, stack: str, length: int) -> Tensor:
        table = self.weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        positions = torch.arange(length, device=table.device)
        offsets = positions[None] - positions[:, None]
        is_encoder = stack == "encoder"
        bucket_count = 16 if is_encoder else 32
        distances, exact_count = offsets.abs(), bucket_count // 2
        scaled = torch.log(distances.clamp(min=1) / exact_count) / math.log(128 / exact_count) * exact_count
        buckets = torch.where(distances < exact_count, distances, (exact_count + scaled.long()).clamp(max=bucket_count - 1))
        bias = table[buckets + bucket_count * (offsets > 0) * is_encoder].permute(2, 0, 1)[None].contiguous()
        return bias if is_encoder else bias.masked_fill(offsets > 0, MASKED_LOGIT)

    def encode(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the final states, and the additive mask of the padding (id 0)."""
        padding = (MASKED_LOGIT * (ids == 0)).to(self.dtype)[:, None, None]
        bias = self.compute_position_bias("encoder", ids.shape[1]) + padding
        x = self.weights["shared.weight"][ids].float()
        for index in range(self.layer_count):
            block = f"encoder.block.{index}.layer"
            x = self.feed_forward(self.attend(x, f"{block}.0", "SelfAttention", bias), f"{block}.1")
        return self.normalise(x, "encoder.final_layer_norm"), padding

    def project_memories(self, states: Tensor) -> list[tuple[Tensor, Tensor]]:
        return [self.project_memory(states, f"decoder.block.{index}.layer.1.EncDecAttention") for index in range(self.layer_count)]

    def decode(self, ids: Tensor, memories: list[tuple[Tensor, Tensor]], padding: Tensor) -> Tensor:
        bias = self.compute_position_bias("decoder", ids.shape[1])
        x = self.weights["shared.weight"][ids].float()
        for index, memory in enumerate(memories):
            block = f"decoder.block.{index}.layer"
            x = self.attend(x, f"{block}.0", "SelfAttention", bias)
            x = self.feed_forward(self.attend(x, f"{block}.1", "EncDecAttention", padding, memory), f"{block}.2")
        return self.normalise(x, "decoder.final_layer_norm")

    def compute_token_logits(self, states: Tensor) -> Tensor:
        return F.linear(states, self.weights["lm_head.weight"]).float()

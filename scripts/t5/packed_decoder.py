"""The reader's decoder for a CPU: the tokens of several examples form one sequence, so that no padding is computed."""

import torch
import torch.nn.functional as F
from batches import EOS_ID, MAX_ANSWER_TOKENS
from first_token import forbid_refusal
from model import HEAD_WIDTH, MASKED_LOGIT, Reader
from torch import Tensor


class PackedDecoder:
    """Decodes over the encoder's `states`, one tensor for each example. Later calls attend to the earlier calls' tokens."""

    def __init__(self, reader: Reader, states: list[Tensor]):
        self.reader, self.states = reader, states
        self.position_bias = reader.compute_position_bias("decoder", MAX_ANSWER_TOKENS)[0]
        self.example_indexes = self.positions = torch.zeros(0, dtype=torch.long)
        self.caches: dict[int, list[Tensor]] = {}

    def decode(self, ids: list[int], example_indexes: list[int], positions: list[int]) -> Tensor:
        """Returns each token's final state. `example_indexes` must be sorted."""
        reader, indexes, positions = self.reader, torch.tensor(example_indexes), torch.tensor(positions)
        self.example_indexes, self.positions = torch.cat([self.example_indexes, indexes]), torch.cat([self.positions, positions])
        bias = self.position_bias[:, positions][:, :, self.positions].masked_fill(indexes[:, None] != self.example_indexes, MASKED_LOGIT)
        x = reader.weights["shared.weight"][ids][None]
        for index in range(reader.layer_count):
            block = f"decoder.block.{index}.layer"
            memory = reader.project_memory(reader.normalise(x, f"{block}.0.layer_norm"), f"{block}.0.SelfAttention")
            cache = self.caches.get(index)
            self.caches[index] = [torch.cat(pair, 2) for pair in zip(cache, memory)] if cache else memory
            x = reader.attend(x, f"{block}.0", "SelfAttention", bias[None], self.caches[index])
            x = reader.feed_forward(self.attend_to_encoder(x, f"{block}.1", indexes), f"{block}.2")
        return reader.normalise(x, "decoder.final_layer_norm")[0]

    def attend_to_encoder(self, x: Tensor, layer: str, indexes: Tensor) -> Tensor:
        """Folds the key and value projections into the queries, as packages/models/t5/folded-attention.ts does."""
        reader, name = self.reader, f"{layer}.EncDecAttention"
        key_weights, value_weights = (reader.weights[f"{name}.{part}.weight"].unflatten(0, (-1, HEAD_WIDTH)) for part in "kv")
        queries = (reader.project_heads(reader.normalise(x, f"{layer}.layer_norm"), f"{name}.q")[0] @ key_weights).transpose(0, 1)
        examples, counts = indexes.unique_consecutive(return_counts=True)
        means = [
            (rows @ self.states[example].T).softmax(-1) @ self.states[example]
            for example, rows in zip(examples.tolist(), queries.contiguous().split(counts.tolist()))
        ]
        values = (torch.cat(means).transpose(0, 1) @ value_weights.transpose(1, 2)).transpose(0, 1).flatten(1)
        return x + F.dropout(reader.project(values[None], f"{name}.o"), reader.dropout, reader.training)

    def decode_first(self) -> Tensor:
        """Returns each example's first-token logits."""
        count = len(self.states)
        return self.reader.compute_token_logits(self.decode([0] * count, list(range(count)), [0] * count))

    def generate(self, first_logits: Tensor, is_active: Tensor) -> list[list[tuple[int, float]]]:
        """Greedy decoding after `decode_first`. Returns each example's tokens with their log-probabilities."""
        steps = [[] for _ in self.states]
        rows, logits = is_active.nonzero()[:, 0], forbid_refusal(first_logits[is_active])
        for position in range(1, MAX_ANSWER_TOKENS + 1):
            log_probabilities, tokens = logits.log_softmax(-1).max(-1)
            for row, token, log_probability in zip(rows.tolist(), tokens.tolist(), log_probabilities.tolist()):
                steps[row].append((token, log_probability))
            rows, tokens = rows[tokens != EOS_ID], tokens[tokens != EOS_ID]
            if len(rows) == 0 or position == MAX_ANSWER_TOKENS:
                break
            logits = self.reader.compute_token_logits(self.decode(tokens.tolist(), rows.tolist(), [position] * len(rows)))
        return steps

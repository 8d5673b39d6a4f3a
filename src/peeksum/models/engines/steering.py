"""The logits processor behind bans and bias on the transformers engine."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import torch

from peeksum.models.engines.protocol import Tokens


@dataclass
class _Node:
    """A context, read backwards from its last token, and what may follow it."""

    earlier: dict[int, "_Node"] = field(default_factory=dict)
    tokens: list[int] = field(default_factory=list)
    amounts: list[float] = field(default_factory=list)


class SequenceBias:
    """Add to a token's score where it would complete a sequence. Entries that overlap add up.

    A ban is a bias of minus infinity. On a CPU, a trie of contexts is walked back from each row's last token, so
    a step costs the same for any number of sequences. On a GPU, reading those tokens would stall the device, so
    tensors grouped by context length are compared there instead.
    """

    def __init__(self, biases: Iterable[tuple[Tokens, float]], end: int) -> None:
        self._totals: dict[Tokens, float] = defaultdict(float)
        for sequence, amount in biases:
            if sequence and not (sequence[-1] == end and amount == -torch.inf):  # decoding must be able to stop
                self._totals[sequence] += amount
        self._root = _Node()
        for sequence, amount in self._totals.items():
            node = self._root
            for token in reversed(sequence[:-1]):
                node = node.earlier.setdefault(token, _Node())
            node.tokens.append(sequence[-1])
            node.amounts.append(amount)
        self._depth = max(map(len, self._totals), default=1) - 1
        self._always: torch.Tensor | None = None
        self._groups: list[tuple[torch.Tensor, torch.Tensor, torch.Tensor]] | None = None

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        return self.walk(input_ids, scores) if scores.device.type == "cpu" else self.compare(input_ids, scores)

    def walk(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """The biased scores, by the trie."""
        scores = scores + self._unconditional(scores)
        rows: list[int] = []
        tokens: list[int] = []
        amounts: list[float] = []
        for row, context in enumerate(input_ids[:, -self._depth :].tolist() if self._depth else ()):
            node = self._root
            for token in reversed(context):
                if token not in node.earlier:
                    break
                node = node.earlier[token]
                rows += [row] * len(node.tokens)
                tokens += node.tokens
                amounts += node.amounts
        if rows:
            places = (torch.tensor(rows), torch.tensor(tokens))
            scores.index_put_(places, torch.tensor(amounts, dtype=scores.dtype), accumulate=True)
        return scores

    def compare(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """The biased scores, without reading any value back from the device."""
        scores = scores + self._unconditional(scores)
        for contexts, tokens, amounts in self._grouped(scores):
            if contexts.shape[1] <= input_ids.shape[1]:
                matches = (input_ids[:, None, -contexts.shape[1] :] == contexts).all(dim=-1)
                scores.index_add_(1, tokens, torch.where(matches, amounts, 0.0))
        return scores

    def _unconditional(self, scores: torch.Tensor) -> torch.Tensor:
        if self._always is None:
            always = torch.zeros(scores.shape[-1], dtype=scores.dtype)
            always[self._root.tokens] = torch.tensor(self._root.amounts, dtype=scores.dtype)
            self._always = always.to(scores.device)
        return self._always

    def _grouped(self, scores: torch.Tensor) -> list[tuple[torch.Tensor, torch.Tensor, torch.Tensor]]:
        if self._groups is None:
            by_length = defaultdict(list)
            for sequence in self._totals:
                if len(sequence) > 1:
                    by_length[len(sequence)].append(sequence)
            self._groups = [
                (
                    torch.tensor([sequence[:-1] for sequence in group], device=scores.device),
                    torch.tensor([sequence[-1] for sequence in group], device=scores.device),
                    torch.tensor([self._totals[sequence] for sequence in group], dtype=scores.dtype).to(scores.device),
                )
                for group in by_length.values()
            ]
        return self._groups

import random

import pytest
import torch
from transformers import NoBadWordsLogitsProcessor, SequenceBiasLogitsProcessor

from peeksum.models.engines.steering import SequenceBias

PATHS = [SequenceBias.walk, SequenceBias.compare]


def random_case(seed):
    """A small vocabulary, so that sequences often match and share their last token."""
    chance = random.Random(seed)
    sequences = {tuple(chance.choices(range(6), k=chance.randint(1, 6))) for _ in range(chance.randint(1, 60))}
    generator = torch.Generator().manual_seed(seed)
    context = torch.randint(6, (chance.choice([1, 4, 12]), chance.randint(1, 7)), generator=generator)
    scores = torch.randn(len(context), 6, generator=generator)
    return {sequence: chance.uniform(-5, 5) for sequence in sorted(sequences)}, context, scores


@pytest.mark.parametrize("path", PATHS)
def test_overlapping_entries_add_up(path):
    biases = {(1, 2): -1, (3, 1, 2): -2, (0, 1, 2): -4, (1, 4): 3, (5, 5, 5, 5, 5, 1): 10}
    scores = path(SequenceBias(biases.items(), end=0), torch.tensor([[0, 1, 3, 1], [2, 2, 0, 1]]), torch.zeros(2, 6))
    assert scores.tolist() == [[0, 0, -3, 0, 3, 0], [0, 0, -5, 0, 3, 0]]


@pytest.mark.parametrize("path", PATHS)
def test_bias_equals_that_of_transformers(path):
    for seed in range(300):
        biases, context, scores = random_case(seed)
        before = scores.clone()
        ours = path(SequenceBias(biases.items(), end=0), context, scores)
        torch.testing.assert_close(ours, SequenceBiasLogitsProcessor(biases)(context, scores))
        assert torch.equal(scores, before)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_bans_equal_those_of_transformers_but_never_touch_the_end_token(path, dtype):
    for seed in range(200):
        sequences, context, scores = random_case(seed)
        scores = scores.to(dtype)
        ours = path(SequenceBias([(ban, -torch.inf) for ban in [*sequences, (5,)]], end=0), context, scores)
        theirs = NoBadWordsLogitsProcessor([list(ban) for ban in [*sequences, (5,)] if ban[-1] != 0], eos_token_id=0)
        assert ours.dtype == dtype
        assert torch.equal(ours, theirs(context, scores).to(dtype))
        assert ours[:, 0].isfinite().all()


def test_the_device_path_never_reads_a_value_back():
    """Tensors on the meta device have no values: any read raises."""
    biases, context, scores = random_case(1)
    assert SequenceBias(biases.items(), end=0)(context.to("meta"), scores.to("meta")).shape == scores.shape

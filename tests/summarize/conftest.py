import pytest

from peeksum import Pipeline
from peeksum.chunking.tokenizer import ModelTokenizer
from peeksum.language.sentences import sentence_spans


def first_two_sentences(passage, decoding):
    return passage[: sentence_spans(passage)[:2][-1][1]]


class ScriptedEngine:
    """Writes what a function of the passage says, and keeps what it was asked."""

    name, precision, device = "scripted", "float32", "cpu"

    def __init__(self, tokenizer, script):
        self.tokenizer, self.script, self.calls = tokenizer, script, []

    def generate(self, sources, decoding, stop=None):
        self.calls.append((sources, decoding))
        texts = [self.script(self.tokenizer.decode(source), decoding) for source in sources]
        return [(*self.tokenizer.encode(text), self.tokenizer.raw.token_to_id("</s>")) for text in texts]


@pytest.fixture
def scripted(tiny_bart, monkeypatch):
    """A pipeline, and its engine, whose model writes what `script(passage, decoding)` returns."""

    def make(script=first_two_sentences, preset="select", model=tiny_bart, **settings):
        engine = ScriptedEngine(ModelTokenizer.load(model), script)
        monkeypatch.setattr("peeksum.summarize.writers.seq2seq.load_engine", lambda *_, **__: (engine, []))
        pipeline = Pipeline.from_config(preset, {"model.name": str(model), "cache": False} | settings)
        pipeline.load()
        return pipeline, engine

    return make

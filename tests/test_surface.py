"""What is released. A name may join these lists, but never leave them."""

import ast
import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
import typer

import peeksum
from peeksum import chunking, evaluate, reading
from peeksum.cli import app
from peeksum.summarize.schema import PipelineConfig

SOURCE = Path(peeksum.__file__).parent
LAYERS = "errors storage hub format1 language reading chunking models selection results summarize evaluate cli"

FLAGS = {
    "summarize": "-c --config --model --set --words --sentences --query --ban --ban-file --cite --explain --json -o "
    "--output --deadline --no-cache --offline --ray --encoding --id-column --document-column --query-column "
    "--language --server --combine",
    "chunk": "--tokenizer --max-tokens --overlap --json --encoding",
    "count": "--tokenizer --json --encoding",
    "fit": "-o --output --words --encoding",
    "evaluate": "-o --output --latency-budget --restart --encoding",
    "check": "--json --entailment --language --encoding --offline",
    "profile": "-o --output --model --random-weights --engines --beams --input-tokens --output-tokens --batch "
    "--callers --repeats --full --device --threads",
    "download": "--model -o --output -c --config",
    "cache": "--clear",
}
KEYS = {
    "": "format words sentences deadline cache language sections",
    "model.": "name fallback engine precision device threads profile server context revision",
    "select.": "method salience reranker unanswered",
    "passages.": "method tokens recursive",
    "generate.": "beams min_new_tokens max_new_tokens length_penalty no_repeat_ngram_size prompt batch_size "
    "instruction",
    "constraints.": "ban bias supported retries entailment",
    "merge.": "method fill",
}


def test_the_public_names():
    names = "ConfigError Document Failure InputError ModelError PeeksumError Pipeline Summary __version__ check read"
    assert peeksum.__all__ == names.split()
    assert chunking.__all__ == ["Chunk", "TokenCounter", "pretokenize", "split"]
    assert reading.__all__ == ["Block", "Columns", "Document", "Unreadable", "from_text", "read", "read_all"]
    assert evaluate.__all__ == ["evaluate"]
    for module in (peeksum, chunking, reading, evaluate):
        assert all(callable(getattr(module, name)) for name in module.__all__ if name != "__version__")


@pytest.mark.parametrize(
    ("function", "parameters"),
    [
        (peeksum.Pipeline.from_config, "source overrides"),
        (peeksum.Pipeline.__call__, "self document words query sentences ban deadline"),
        (peeksum.Pipeline.combine, "self documents words query sentences ban deadline"),
        (peeksum.Summary.render, "self format"),
        (peeksum.Summary.save, "self path"),
        (peeksum.Pipeline.map, "self documents words query keep_going sentences ban deadline progress"),
        (peeksum.Pipeline.load, "self"),
        (peeksum.Summary.to_dict, "self explain"),
        (peeksum.read, "path name encoding password language"),
        (peeksum.check, "summary sources entailment"),
        (chunking.TokenCounter.load, "name"),
        (chunking.split, "text counter max_tokens overlap"),
        (evaluate.evaluate, "experiment output latency_budget restart progress encoding"),
    ],
)
def test_the_public_arguments(function, parameters):
    assert list(inspect.signature(function).parameters) == parameters.split()


def test_the_commands_and_their_flags():
    found = {
        name: {flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")}
        for name, command in typer.main.get_command(app).commands.items()
    }
    assert found == {name: set(flags.split()) for name, flags in FLAGS.items()}


def test_the_config_keys_and_that_each_is_documented():
    found = set()
    for key, value in PipelineConfig().model_dump().items():
        found |= {f"{key}.{inner}" for inner in value} if isinstance(value, dict) else {key}
    assert found == {section + key for section, keys in KEYS.items() for key in keys.split()}
    page = (Path(__file__).parents[1] / "docs" / "configuration.md").read_text()
    assert [key for key in found if f"| `{key}` |" not in page] == []


def imports():
    """For each module, those of this package that it imports anywhere, also inside a function."""
    paths = {".".join(path.relative_to(SOURCE).with_suffix("").parts): path for path in SOURCE.rglob("*.py")}
    paths = {f"peeksum.{name}".removesuffix(".__init__"): path for name, path in paths.items()}
    found = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text())):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            if isinstance(node, ast.ImportFrom):
                full = [f"{node.module}.{alias.name}" for alias in node.names]
                found[name] |= {one if one in paths else node.module for one in full} & paths.keys()
            elif isinstance(node, ast.Import):
                found[name] |= {alias.name for alias in node.names} & paths.keys()
    return found


def test_a_package_imports_only_those_before_it():
    def rank(module):
        return LAYERS.split().index(module.split(".")[1])

    modules = {
        name: used - {"peeksum"} for name, used in imports().items() if not re.fullmatch(r"peeksum(\.__main__)?", name)
    }
    assert [(name, other) for name, used in modules.items() for other in used if rank(other) > rank(name)] == []


def test_no_modules_import_each_other():
    assert len(list(TopologicalSorter(imports()).static_order())) > 100  # a cycle raises


def test_an_extractive_summary_imports_nothing_heavy():
    code = "import sys, peeksum; peeksum.Pipeline.from_config('extract')('It rained. ' * 999); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"torch", "transformers", "sklearn", "ctranslate2", "huggingface_hub"}

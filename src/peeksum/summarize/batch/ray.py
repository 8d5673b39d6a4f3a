"""The same pipeline on Ray Data: a class for `Dataset.map_batches`, and the runner behind `--ray`."""

import json
import logging
import math
import os
import socket
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any
from unittest import mock

import pyarrow

from peeksum.errors import ConfigError, InputError, ModelError, PeeksumError, first_line
from peeksum.hub import is_offline
from peeksum.reading import Block, Columns, Document, Unreadable, from_text
from peeksum.results.summary import Row
from peeksum.summarize.batch.rows import Detail, local_rows
from peeksum.summarize.config import ConfigSource, load_config
from peeksum.summarize.pipeline import Pipeline
from peeksum.summarize.schema import PipelineConfig

# Enough to fill the model's batches, and little to redo when a worker dies.
_DOCUMENTS_PER_TASK = 8
_CHARACTERS_PER_TASK = 200_000
_CPUS_PER_MODEL = 2
_CONNECT_SECONDS = 10


class Summarizer:
    """For `Dataset.map_batches`. Gives the columns `id`, `summary`, `error`, and `result`, the whole row as JSON."""

    def __init__(
        self,
        config: ConfigSource = "select",
        overrides: Mapping[str, Any] | None = None,
        columns: Columns | None = None,
    ) -> None:
        self._pipeline = _actor_pipeline(config, overrides or {})
        self._columns = columns or Columns()

    def __call__(self, batch: Any) -> pyarrow.Table:
        table = pyarrow.table(batch)
        texts = _column(table, self._columns.document)
        if texts is None:
            raise ConfigError(
                f"there is no column {self._columns.document!r} (found {', '.join(table.column_names)}). "
                "Name the one to use with `columns`."
            )
        absent = [None] * len(texts)
        ids, queries = (_column(table, name) or absent for name in (self._columns.id, self._columns.query))
        rows = list(local_rows(self._pipeline, map(_from_cells, ids, texts, queries), Detail()))
        columns = {name: [row.get(name) for row in rows] for name in ("id", "summary", "error")}
        columns["result"] = [json.dumps(row) for row in rows]
        return pyarrow.table({name: pyarrow.array(cells, pyarrow.string()) for name, cells in columns.items()})


def rows_on_ray(
    config: PipelineConfig, documents: Iterable[Document | Unreadable], detail: Detail, address: str
) -> Iterator[Row]:
    """A row for each document, in order. Files are read here, so workers need no shared disk."""
    blocks = _blocks(documents)
    first = next(blocks, None)
    if first is None:
        return
    with _connected(address) as ray:
        # Ray Data cannot draw on a generator. Its object store takes the blocks one by one, and spills to disk.
        references = [ray.put(block) for block in chain([first], blocks)]
        cpus, gpus, actors = _allotment(config, [node["Resources"] for node in ray.nodes() if node["Alive"]])
        dataset = ray.data.from_arrow_refs(references).map_batches(
            _Worker,
            fn_constructor_args=(config.model_dump(mode="json"), asdict(detail)),
            batch_format="pyarrow",
            batch_size=None,
            compute=ray.data.ActorPoolStrategy(size=min(actors, len(references))),
            num_cpus=cpus,
            num_gpus=gpus,
        )
        for table in dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            for row in map(json.loads, table["json"].to_pylist()):
                if "fatal" in row:
                    raise ModelError(row["fatal"])
                yield row


class _Worker:
    def __init__(self, config: dict[str, Any], detail: dict[str, bool]) -> None:
        self._config, self._detail = config, Detail(**detail)
        self._pipeline: Pipeline | None = None

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        try:
            self._pipeline = self._pipeline or _actor_pipeline(self._config, {})
            rows = list(local_rows(self._pipeline, map(_decode, batch["json"].to_pylist()), self._detail))
        except PeeksumError as error:  # raised, it would reach the user inside pages of traceback
            rows = [{"fatal": str(error)}]
        return _table(rows)


def _actor_pipeline(source: ConfigSource, overrides: Mapping[str, Any]) -> Pipeline:
    """Left alone, every actor would start a thread for each CPU of its machine."""
    import ray

    config = load_config(source, overrides)
    if config.model.threads is None and ray.is_initialized() and ray.get_runtime_context().get_actor_id():
        threads = max(1, int(ray.get_runtime_context().get_assigned_resources().get("CPU", 1)))
        config = config.model_copy(update={"model": config.model.model_copy(update={"threads": threads})})
    return Pipeline(config)


def _allotment(config: PipelineConfig, nodes: Sequence[Mapping[str, float]]) -> tuple[int, int, int]:
    """The CPUs and GPUs of one actor, and how many such actors fit."""
    has_model = config.passages.method != "none"
    gpus = int(has_model and config.model.device.startswith("cuda"))
    if gpus and not any(node.get("GPU") for node in nodes):
        raise ConfigError("`model.device`: no node of the Ray cluster has a GPU. Set it to cpu.")
    largest = max(1, *(int(node.get("CPU", 0)) for node in nodes))
    cpus = min(config.model.threads or (_CPUS_PER_MODEL if has_model else 1), largest)
    fitting = (min(node.get("CPU", 0) // cpus, node.get("GPU", 0) if gpus else math.inf) for node in nodes)
    return cpus, gpus, max(1, int(sum(fitting)))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # Ray Data's normal use of actors is logged as an error
    if address == "local":
        # Despite its name this works everywhere: Ray uses loopback, and does not look for a route to the internet.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    elif address != "auto":
        _check_address(address)
    try:
        import ray
        import ray.data.exceptions
    except ImportError as error:
        fix = "In a checkout of peeksum, run `pip install '.[ray]'`."
        raise ConfigError(f"--ray: Ray Data is not installed ({first_line(error)}). {fix}") from error
    try:
        # Even with the dashboard and usage statistics off, Ray's API server asks the cloud providers' metadata
        # addresses where it is running. No setting stops that, and nothing here needs the server.
        with mock.patch.object(ray._private.node.Node, "start_api_server"), _hushed():
            ray.init(
                address,
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.CRITICAL,
                runtime_env={"env_vars": {"HF_HUB_OFFLINE": "1"}} if is_offline() and address != "local" else None,
            )
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise ConfigError(f"--ray {address}: cannot connect ({first_line(error)}). Check `ray status`.") from error
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    try:
        yield ray
    except ray.data.exceptions.ExecutionTimeoutError as error:  # ends the retries, if a document kills every worker
        raise PeeksumError(
            "--ray: no result has come for a long time. Check the workers' memory and the free CPUs, "
            "or raise RAY_DATA_EXECUTION_NO_PROGRESS_TIMEOUT_S. With -o, running again resumes."
        ) from error
    except ray.exceptions.RayError as error:
        raise PeeksumError(
            f"--ray: the run stopped ({first_line(getattr(error, 'cause', None) or error)}). "
            "Check that every node has peeksum and enough memory. With -o, running again resumes."
        ) from error
    finally:
        ray.shutdown()


@contextmanager
def _hushed() -> Iterator[None]:
    """Ray's native code writes notices to stderr as it starts, whatever the log level."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _check_address(address: str) -> None:
    """Ray itself tries a dead address for minutes."""
    host, _, port = address.rpartition(":")
    if "://" in address or not (host and port.isdecimal()):
        raise ConfigError(f"--ray {address}: Ray Data runs on a node of the cluster. Give HOST:PORT, or auto.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, OverflowError) as error:
        raise ConfigError(
            f"--ray {address}: nothing answers there ({first_line(error)}). Check the address."
        ) from error


def _blocks(documents: Iterable[Document | Unreadable]) -> Iterator[pyarrow.Table]:
    some: list[dict[str, Any]] = []
    for document in documents:
        some.append(asdict(document))
        if len(some) == _DOCUMENTS_PER_TASK or sum(len(one.get("text", "")) for one in some) >= _CHARACTERS_PER_TASK:
            yield _table(some)
            some = []
    if some:
        yield _table(some)


def _table(values: Sequence[Mapping[str, Any]]) -> pyarrow.Table:
    return pyarrow.table({"json": [json.dumps(value) for value in values]})


def _decode(line: str) -> Document | Unreadable:
    values = json.loads(line)
    if "error" in values:
        return Unreadable(**values)
    values["blocks"] = tuple(Block(**block) for block in values["blocks"])
    values["pages"], values["warnings"] = tuple(map(tuple, values["pages"])), tuple(values["warnings"])
    values["times"] = tuple(map(tuple, values["times"]))
    return Document(**values)


def _column(table: pyarrow.Table, name: str) -> list[Any] | None:
    found = [column for column in table.column_names if column.strip().lower() == name.lower()]
    return table[found[0]].to_pylist() if found else None


def _from_cells(id: object, text: object, query: object) -> Document | Unreadable:
    name = "text" if id is None else str(id)
    if not isinstance(text, str):
        return Unreadable(name, f"{name}: the document is not a string; fill it or remove the row")
    try:
        return from_text(text, name, query.strip() or None if isinstance(query, str) else None)
    except InputError as error:
        return Unreadable(name, str(error))

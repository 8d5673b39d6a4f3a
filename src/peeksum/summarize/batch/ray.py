"""The same pipeline on Ray: a class for `Dataset.map_batches`, and the runner behind `--ray`."""

import json
import logging
import math
import os
import socket
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow

from peeksum.errors import ConfigError, InputError, ModelError, PeeksumError, first_line
from peeksum.hub import is_offline
from peeksum.reading import Columns, Document, Unreadable, from_text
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
_START_SECONDS = 600
_TASKS_AHEAD = 4  # for each actor: all of the input that is held at once
_ATTEMPTS = 3  # after the first, so that a document which kills every worker ends the run
# Even with the dashboard and usage statistics off, a new Ray asks the cloud providers' metadata addresses where it
# is running, and has no setting against it. With a proxy that has no host, those requests fail before they are sent.
_NO_PLAIN_HTTP = {"http_proxy": "http://", "no_proxy": "", "NO_PROXY": ""}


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
        cpus, gpus, most = _allotment(config, [node["Resources"] for node in ray.nodes() if node["Alive"]])
        actor = ray.remote(num_cpus=cpus, num_gpus=gpus, max_restarts=-1, max_task_retries=_ATTEMPTS)(_Worker)
        free_after: dict[Any, Any] = {}  # each actor, under the last thing that it was asked
        asked: deque[Any] = deque()
        for block in chain([first], blocks):
            if len(free_after) < most:
                worker = actor.remote(config.model_dump(mode="json"), asdict(detail))
                free_after[worker.start.remote()] = worker
            while not (done := ray.wait(list(free_after), timeout=_START_SECONDS)[0]):
                if not asked:
                    raise PeeksumError(
                        f"--ray: no worker has found {cpus} free CPUs and {gpus} GPUs. See `ray status`."
                    )
            worker = free_after.pop(done[0])
            asked.append(worker.summarize.remote(block))
            free_after[asked[-1]] = worker
            while asked and (len(asked) > _TASKS_AHEAD * most or ray.wait([asked[0]], timeout=0)[0]):
                yield from _rows(ray.get(asked.popleft()))
        while asked:
            yield from _rows(ray.get(asked.popleft()))


def _rows(answer: list[Row] | str) -> list[Row]:
    if isinstance(answer, str):
        raise ModelError(answer)
    return answer


class _Worker:
    def __init__(self, config: dict[str, Any], detail: dict[str, bool]) -> None:
        self._config, self._detail = config, Detail(**detail)
        self._pipeline: Pipeline | None = None

    def start(self) -> None:
        """Returns once the actor has a place, so that no work waits behind one that has none."""

    def summarize(self, documents: list[Document | Unreadable]) -> list[Row] | str:
        try:
            self._pipeline = self._pipeline or _actor_pipeline(self._config, {})
            return list(local_rows(self._pipeline, documents, self._detail))
        except PeeksumError as error:  # raised, it would reach the user inside pages of traceback
            return str(error)


def _actor_pipeline(source: ConfigSource, overrides: Mapping[str, Any]) -> Pipeline:
    """Left alone, every actor would take all the CPUs of its machine, and a GPU that it has not reserved."""
    import ray

    config = load_config(source, overrides)
    if ray.is_initialized() and ray.get_runtime_context().get_actor_id():
        own, model = ray.get_runtime_context().get_assigned_resources(), config.model
        limits = {
            "threads": model.threads or max(1, int(own.get("CPU", 1))),
            "device": model.device.partition(":")[0] if own.get("GPU") else model.device.replace("auto", "cpu"),
        }
        config = config.model_copy(update={"model": model.model_copy(update=limits)})
    return Pipeline(config)


def _allotment(config: PipelineConfig, nodes: Sequence[Mapping[str, float]]) -> tuple[int, int, int]:
    """The CPUs and GPUs of one actor, and how many such actors fit."""
    has_model = config.passages.method != "none" and not config.model.server
    has_gpu = any(node.get("GPU") for node in nodes)
    gpus = int(has_model and (has_gpu if config.model.device == "auto" else config.model.device != "cpu"))
    if gpus and not has_gpu:
        raise ConfigError("`model.device`: no node of the Ray cluster has a GPU. Set it to cpu.")
    largest = max(1, *(int(node.get("CPU", 0)) for node in nodes))
    cpus = min(config.model.threads or (_CPUS_PER_MODEL if has_model else 1), largest)
    fitting = (min(node.get("CPU", 0) // cpus, node.get("GPU", 0) if gpus else math.inf) for node in nodes)
    return cpus, gpus, max(1, int(sum(fitting)))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    if address == "local":
        # Despite its name this works everywhere: Ray uses loopback, and does not look for a route to the internet.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    elif address != "auto":
        _check_address(address)
    try:
        import ray
    except ImportError as error:
        fix = "In a checkout of peeksum, run `pip install '.[ray]'`."
        raise ConfigError(f"--ray: Ray is not installed ({first_line(error)}). {fix}") from error
    hidden = _NO_PLAIN_HTTP if address == "local" else {}
    for_workers = {name: os.environ.get(name, os.environ.get(name.swapcase(), "")) for name in hidden}
    for_workers |= {"HF_HUB_OFFLINE": "1"} if is_offline() else {}
    try:
        with _environment(hidden), _hushed():
            ray.init(
                address,
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.CRITICAL,
                runtime_env={"env_vars": for_workers} if for_workers else None,
            )
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise ConfigError(f"--ray {address}: cannot connect ({first_line(error)}). Check `ray status`.") from error
    try:
        yield ray
    except ray.exceptions.RayError as error:
        raise PeeksumError(
            f"--ray: the run stopped ({first_line(getattr(error, 'cause', None) or error)}). "
            "Check that every node has peeksum and enough memory. With -o, running again resumes."
        ) from error
    finally:
        ray.shutdown()


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)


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
        raise ConfigError(f"--ray {address}: peeksum runs on a node of the cluster. Give HOST:PORT, or auto.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, OverflowError) as error:
        raise ConfigError(
            f"--ray {address}: nothing answers there ({first_line(error)}). Check the address."
        ) from error


def _blocks(documents: Iterable[Document | Unreadable]) -> Iterator[list[Document | Unreadable]]:
    some: list[Document | Unreadable] = []
    for document in documents:
        some.append(document)
        size = sum(len(one.text) for one in some if isinstance(one, Document))
        if len(some) == _DOCUMENTS_PER_TASK or size >= _CHARACTERS_PER_TASK:
            yield some
            some = []
    if some:
        yield some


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

"""Surviving a fork. A child process inherits a library's pool of threads, but not the threads."""

import ctypes
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from peeksum.errors import ModelError

Native = TypeVar("Native")


class PerProcess(Generic[Native]):
    """An object that owns threads. Call this to get it: a forked child starts one of its own."""

    def __init__(self, start: Callable[[], Native], device: str = "cpu") -> None:
        self._start, self._device = start, device
        self._started: list[Native] = []
        self._starting = threading.Lock()
        self._owner = os.getpid()
        _alive.add(self)
        self()

    def __call__(self) -> Native:
        with self._starting:
            if not self._started:
                refuse_forked_gpu(self._device, self._owner)
                # OpenMP keeps a pool for each thread, and the one that forked would wait for its pool for ever.
                with ThreadPoolExecutor(1) as fresh:
                    self._started.append(fresh.submit(self._start).result())
            return self._started[0]

    def disown(self) -> None:
        """The parent's object is never freed here, since it would wait for its threads to end."""
        for inherited in self._started:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))
        self._started, self._starting = [], threading.Lock()


def refuse_forked_gpu(device: str, owner: int) -> None:
    """CUDA cannot be started again in a child of the process `owner`."""
    if device != "cpu" and os.getpid() != owner:
        raise ModelError(
            f"The model was loaded on {device} before this process was forked, and a GPU cannot be inherited. "
            "Load it after the fork, or use the `spawn` start method."
        )


def _disown_all() -> None:
    for each in _alive:
        each.disown()


_alive: WeakSet[PerProcess[Any]] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)

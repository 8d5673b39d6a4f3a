"""The software and hardware that a measurement was made on."""

import os
import platform
import re
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import psutil

from peeksum.models.hardware import resolve_device, usable_cpus

_PACKAGES = (
    "peeksum", "ctranslate2", "torch", "transformers", "tokenizers", "scikit-learn", "numpy", "scipy", "sentencex",
    "rouge-score", "nltk",
)  # fmt: skip
_MEGABYTE = 1_000_000


def describe_machine() -> dict[str, Any]:
    """Versions and hardware. Nothing here names the machine or its user, since reports get forwarded."""
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    hardware = {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": _proc_field("cpuinfo", "model name") or platform.processor() or platform.machine(),
        "cpus": os.cpu_count(),
        "usable_cpus": usable_cpus(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
        "gpus": _gpus(),
    }
    return {"versions": versions, "hardware": hardware}


def peak_memory() -> dict[str, float]:
    """The most memory that this process has held, and that torch has held on a GPU, in megabytes."""
    # On Linux, `ru_maxrss` starts from the peak of the parent process.
    if linux := _proc_field("self/status", "VmHWM"):
        peak = int(linux.split()[0]) * 1024
    elif sys.platform == "win32":
        peak = psutil.Process().memory_info().peak_wset
    else:
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    peaks = {"peak_memory_mb": peak / _MEGABYTE}
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        peaks["peak_gpu_mb"] = sum(map(torch.cuda.max_memory_allocated, range(torch.cuda.device_count()))) / _MEGABYTE
    return peaks


def _proc_field(file: str, name: str) -> str | None:
    try:
        found = re.search(rf"^{name}\s*:\s*(.+)$", Path("/proc", file).read_text(errors="replace"), re.MULTILINE)
    except OSError:
        return None
    return found[1] if found else None


def _gpus() -> list[str]:
    if resolve_device("auto")[0] == "cpu":
        return []
    import torch

    return [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]

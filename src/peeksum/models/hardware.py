"""The processors that this process may really use."""

import math
import os
from pathlib import Path


def usable_cpus(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """CPUs after affinity and container quotas. A thread beyond the quota only makes the others wait."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = (int(field) for name in files for field in (cgroup / name).read_text().split())
        except (OSError, ValueError):  # no such controller, or a quota of "max"
            continue
        if quota > 0:
            cpus = min(cpus, max(1, math.floor(quota / period + 0.5)))
    return cpus


def resolve_device(device: str) -> str:
    """`auto` as `cuda` or `cpu`. torch is imported only on a machine that has a GPU."""
    if device != "auto":
        return device
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"

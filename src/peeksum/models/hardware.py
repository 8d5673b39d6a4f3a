"""The processors that this process may really use."""


def usable_cpus() -> int:
    """CPUs after affinity and container quotas. A thread beyond the quota only makes the others wait."""
    import joblib

    return int(joblib.cpu_count())


def resolve_device(device: str) -> str:
    """`auto` as `cuda` or `cpu`. torch is imported only on a machine that has a GPU."""
    if device != "auto":
        return device
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"

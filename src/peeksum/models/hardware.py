"""The processors that this process may really use."""

from peeksum.errors import first_line


def usable_cpus() -> int:
    """CPUs after affinity and container quotas. A thread beyond the quota only makes the others wait."""
    import joblib

    return int(joblib.cpu_count())


def resolve_device(device: str) -> tuple[str, list[str]]:
    """`auto` as `cuda` or `cpu`, and a warning if a GPU was passed over. torch is imported only where there is one."""
    if device != "auto":
        return device, []
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return "cpu", []
    import torch

    if not torch.cuda.is_available():
        return "cpu", []
    try:  # torch calls a card available though it has no kernels for it
        square = torch.ones(8, 8, device="cuda")
        (square @ square).sum().item()
    except (AssertionError, RuntimeError) as error:
        return "cpu", [unusable_gpu(error)]
    return "cuda", []


def unusable_gpu(error: Exception) -> str:
    """The warning for a GPU that was found, and failed."""
    return f"The GPU cannot be used ({first_line(error)}), so the CPU is. Set `model.device: cpu` not to try it."


def gpu_lacks(device: str) -> set[str]:
    """The half precisions that a GPU cannot compute in. A T4 has no bfloat16."""
    if device == "cpu":
        return set()
    import ctranslate2

    try:
        return {"bfloat16", "float16"} - ctranslate2.get_supported_compute_types("cuda", int(device[5:] or 0))
    except RuntimeError:  # there is no such GPU, which loading will explain
        return set()

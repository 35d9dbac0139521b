"""Choosing between the CPU and a GPU, without importing torch where there is none."""

from typing import get_args

import ctranslate2

from sgret.errors import InputError
from sgret.extras import installed, require
from sgret.options import Device

STEP = 4096  # Texts that a GPU is given at once.


def torch_device(device: Device) -> str | None:
    """Return the device that torch is to run the models on; None for the CPU, without torch."""
    if device not in get_args(Device):
        raise InputError(f"The device is auto, cpu or cuda, not {device!r}.")
    if device == "cpu" or (device == "auto" and not _likely()):
        return None
    require("gpu", "torch", "transformers")
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("torch finds no CUDA GPU. Check its build and the driver.")
    return "cuda" if torch.cuda.is_available() else None


def has_bfloat16(device: str) -> bool:
    """Say whether a device computes in bfloat16 without emulating it."""
    import torch

    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def _likely() -> bool:
    return installed("torch", "transformers") and bool(ctranslate2.get_cuda_device_count())

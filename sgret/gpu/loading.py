"""Loading with transformers so that only a model's first use touches the network."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import transformers

from sgret.hub import announce

# Or else transformers asks a public service to convert any model that lacks safetensors.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def cache_first(name: str | Path, load: Callable[..., Any]) -> Any:
    """Return what `load` gives from local files, or else with the hub. It takes their options."""
    if not Path(name).is_dir():
        with suppress(OSError, ValueError):
            return load(local_files_only=True, trust_remote_code=False)
        announce(str(name), "config.json")
    return load(trust_remote_code=False)

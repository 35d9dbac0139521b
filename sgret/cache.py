"""The folder for what can be computed again."""

import os
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Return this release's folder within `$SGRET_CACHE`, or else within the user's cache."""
    folder = Path(os.environ.get("SGRET_CACHE") or user_cache_path("sgret")) / version("sgret")
    folder.mkdir(parents=True, exist_ok=True)
    return folder

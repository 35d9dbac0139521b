"""From what a user names as a parser to a folder that sgret can run."""

import hashlib
import logging
from pathlib import Path

from sgret.errors import ModelError
from sgret.extras import require
from sgret.options import StrPath
from sgret.parsing.card import CARD, RUN, SHIPPED

_log = logging.getLogger(__name__)


def parser_folder(name: StrPath | None) -> Path:
    """Return the folder of a parser, by default the shipped one.

    Another project's checkpoint is converted into the cache, once for each state of its files.
    """
    path = SHIPPED if name is None else Path(name)
    if (path / CARD).is_file():
        return path
    if not path.exists():
        raise ModelError(f"There is no parser at {path}.")
    if (path / RUN).is_file():
        raise ModelError(f"The training in {path} has not finished. Repeat its command to resume.")
    from sgret.cache import cache_folder

    files = sorted(path.iterdir()) if path.is_dir() else [path]
    state = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
    out = cache_folder() / f"parser-{hashlib.sha256(ascii(state).encode()).hexdigest()[:16]}"
    if not out.is_dir():
        require("train", "torch", "transformers")
        from sgret.parsing.checkpoints.convert import convert

        convert(path, out)
        _log.info("Converted the checkpoint, and kept the result in %s.", out)
    return out

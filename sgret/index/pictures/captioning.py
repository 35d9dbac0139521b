"""Having a model caption pictures, each once, and loading it only if one needs it."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sgret.errors import ModelError, PictureError
from sgret.extras import installed
from sgret.gpu.devices import torch_device
from sgret.index.images import Description
from sgret.index.pictures.album import Album, Seen
from sgret.options import CAPTION_MODULES, DEFAULT_CAPTIONER, Device
from sgret.parallel import on_threads
from sgret.progress import Progress

if TYPE_CHECKING:
    from PIL.Image import Image

    from sgret.index.pictures.captioner import Captioner

_SIDE, _MANY = 768, 100


class _Loaded(NamedTuple):
    digest: str
    pixels: str  # A digest that tags do not change.
    picture: "Image"


class Captioning:
    """`wanted` is a model's name, True for the `last` that was named or the default, or False."""

    def __init__(
        self, db: sqlite3.Connection, wanted: bool | str, last: str | None, device: Device
    ) -> None:
        name = wanted if isinstance(wanted, str) else last or DEFAULT_CAPTIONER
        self.name = str(Path(name).absolute()) if Path(name).is_dir() else name
        self.count = 0  # Pictures that the model was run on.
        self._album, self._wanted, self._device = Album(db), wanted, device

    def run(
        self, pictures: Sequence[Seen], progress: Progress
    ) -> Iterator[Description | PictureError]:
        """Yield a caption for each picture. It stops early if no model was named or can be had."""
        if not self._wanted or not installed(*CAPTION_MODULES):
            return
        if len(pictures) >= _MANY:
            hint = "Captioning %s pictures. To search the others first, stop, and use --no-caption."
            logging.getLogger(__name__).info(hint, f"{len(pictures):,}")
        loads, done = on_threads(_load, pictures), 0
        progress("Captioning", done, len(pictures))
        while batch := list(islice(loads, self._captioner.step if self.count else 1)):
            try:
                captions = self._captions([each for each in batch if isinstance(each, _Loaded)])
            except ModelError as error:
                if isinstance(self._wanted, str):
                    raise
                logging.getLogger(__name__).warning("%s", error)
                return
            progress("Captioning", done := done + len(batch), len(pictures))
            yield from (captions[e.pixels] if isinstance(e, _Loaded) else e for e in batch)

    def _captions(self, batch: list[_Loaded]) -> dict[str, Description]:
        """Return and store the captions of some pictures, by their pixels."""
        known = {
            e.pixels: found for e in batch if (found := self._album.caption("pixels", e.pixels))
        }
        if new := {each.pixels: each.picture for each in batch if each.pixels not in known}:
            for pixels, text in zip(new, self._captioner.describe([*new.values()]), strict=True):
                known[pixels] = Description(text, model=self.name, own=True)
            self.count += len(new)
        for digest, pixels, _ in batch:
            self._album.keep_caption(digest, pixels, known[pixels])
        return known

    @cached_property
    def _captioner(self) -> "Captioner":
        from sgret.index.pictures.captioner import Captioner

        return Captioner(self.name, torch_device(self._device))


def _load(seen: Seen) -> _Loaded | PictureError:
    from sgret.index.pictures.opening import load

    try:
        picture = load(seen.path, _SIDE)
    except PictureError as error:
        return error
    pixels = hashlib.sha256(repr(picture.size).encode() + picture.tobytes()).hexdigest()
    return _Loaded(seen.digest, pixels, picture)

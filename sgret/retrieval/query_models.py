"""The parser and the encoder of an open index."""

import logging
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from sgret.index.encoder import Floats
from sgret.index.models import MODEL_SETTINGS, load_encoder, load_parser
from sgret.options import StrPath
from sgret.parallel import once
from sgret.parsing.parser import Parse, Parser

_REMEMBERED = 256  # Queries, which a page asks again for each further screen and filter.


class QueryModels:
    """Each model is loaded once, on first use. Safe across threads."""

    def __init__(
        self, index: Path, saved: dict[str, str], parser: StrPath | None, encoder: StrPath | None
    ) -> None:
        def load() -> Parser:
            loaded = load_parser(index, saved, parser)
            if loaded.identity != saved["parser"]:
                message = "An earlier parser built this index. `sgret index` will parse it again."
                logging.getLogger(__name__).info(message)
            return loaded

        self._saved = saved
        self._parser = get_parser = once(load)
        self._encoder = once(lambda: load_encoder(index, saved, encoder))
        self._parse = lru_cache(_REMEMBERED)(lambda text: get_parser().parse(text))
        if parser:  # Checked at once, since some searches parse nothing.
            self._parser()

    def suit(self, saved: dict[str, str]) -> bool:
        """Say whether these are the models that an index's settings name."""
        return all(saved.get(name) == self._saved.get(name) for name in MODEL_SETTINGS)

    def parse_all(self, texts: Sequence[str]) -> Iterator[Parse]:
        """Parse queries in order."""
        return self._parser().parse_all(texts) if len(texts) > 1 else map(self._parse, texts)

    def encode(self, texts: Sequence[str]) -> Floats:
        """Return a vector for each text."""
        return self._encoder().encode(texts)

"""Text search to compare with: BM25 from `bm25s`, MiniLM, and their fusion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from sgret.benchmarks.metrics import Ranks
from sgret.index.encoder import Floats
from sgret.parsing.text import fold

BM25, MINILM, FUSION = "bm25", "minilm", "bm25+minilm"


@dataclass(frozen=True, slots=True)
class Settings:
    k1: float = 1.2
    b: float = 0.75
    mean_share: float = 0.68  # Of the cosine to an image's mean vector, against its best sentence.
    bm25_weight: float = 0.21  # Of BM25 over the query's best BM25, added to that.


class TextSearch:
    """Scores as queries × images, for images that are lists of sentences."""

    def __init__(
        self,
        images: Sequence[Sequence[str]],
        queries: Sequence[str],
        encode: Callable[[Sequence[str]], Floats],
    ) -> None:
        self._images, self._queries, self._encode = images, list(map(fold, queries)), encode
        self._last_bm25: tuple[tuple[float, float], Floats] | None = None

    def scores(self, baseline: str, settings: Settings) -> Floats:
        """Return one baseline's scores."""
        if baseline == BM25:
            return self._bm25(settings.k1, settings.b)
        mean, best = self._cosines
        dense = best + np.float32(settings.mean_share) * (mean - best)
        if baseline == MINILM:
            return dense
        return dense + np.float32(settings.bm25_weight) * self._bm25(settings.k1, settings.b)

    def tuned(self, baselines: Sequence[str], right: Sequence[int]) -> dict[str, Settings]:
        """Return the settings of each baseline that give the best mean reciprocal rank."""

        def best(baseline: str, grid: list[Settings]) -> Settings:
            return max(
                grid, key=lambda s: Ranks.of(self.scores(baseline, s), right).reciprocal().mean()
            )

        shares = (0.0, 0.2, 0.35, 0.5, 0.68, 0.85, 1.0)
        found = {MINILM: best(MINILM, [Settings(mean_share=share) for share in shares])}
        if BM25 in baselines:
            grid = product((0.6, 1.2, 2.0), (0.0, 0.4, 0.75))
            words = found[BM25] = best(BM25, [Settings(k1, b) for k1, b in grid])
            grid = product(shares, (0.03, 0.06, 0.1, 0.15, 0.21, 0.3))
            fused = [replace(words, mean_share=share, bm25_weight=w) for share, w in grid]
            found[FUSION] = best(FUSION, fused)
        return found

    @cached_property
    def _cosines(self) -> tuple[Floats, Floats]:
        queries = self._encode(self._queries)
        vectors = self._encode([text for texts in self._images for text in texts])
        by_image = np.split(vectors, np.cumsum([len(texts) for texts in self._images])[:-1])
        # Image by image, so that equal images get equal scores to the last bit.
        means = [each.mean(axis=0) for each in by_image]
        return (
            np.column_stack([queries @ (mean / np.linalg.norm(mean)) for mean in means]),
            np.column_stack([(queries @ each.T).max(axis=1) for each in by_image]),
        )

    @cached_property
    def _tokens(self) -> list[Any]:
        import bm25s
        import Stemmer

        options = {
            "stemmer": Stemmer.Stemmer("english"),
            "return_ids": False,
            "show_progress": False,
        }
        documents = [" ".join(texts) for texts in self._images]
        return [bm25s.tokenize(texts, **options) for texts in (documents, self._queries)]

    def _bm25(self, k1: float, b: float) -> Floats:
        import bm25s

        if self._last_bm25 is None or self._last_bm25[0] != (k1, b):
            documents, queries = self._tokens
            index = bm25s.BM25(k1=k1, b=b)
            index.index(documents, show_progress=False)
            scores = np.array([index.get_scores(words or [""]) for words in queries], np.float32)
            self._last_bm25 = (k1, b), scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-9)
        return self._last_bm25[1]

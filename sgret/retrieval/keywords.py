"""Plain keyword search, to set beside the rankers that read structure."""

from sgret.index.catalog import Catalog
from sgret.index.keys import stem
from sgret.parsing.lexicon.words import FUNCTION_WORDS, words
from sgret.parsing.meaning.facts import term
from sgret.parsing.text import fold
from sgret.retrieval.text_scores import Scores, bm25


def keywords(text: str) -> dict[str, str]:
    """Return a text's content words by their stems.

    >>> keywords("Men riding without hats")
    {'man': 'men', 'ride': 'riding', 'hat': 'hats'}
    """
    return {stem(term(word)): word for word in words(fold(text)) if word not in FUNCTION_WORDS}


def keyword_scores(stems: list[str], catalog: Catalog, *, strict: bool = False) -> Scores:
    """Return every image's BM25 score. If `strict`, an image needs every word."""
    scores = bm25(stems, catalog)
    for key in stems if strict else ():
        scores *= bm25([key], catalog) > 0
    return scores

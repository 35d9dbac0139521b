"""From parsed images to search tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import faiss
import numpy as np

from sgret.index.encoder import DIMENSIONS, Floats
from sgret.index.entities import Mention, resolve
from sgret.index.images import Box, Description
from sgret.index.postings import Postings
from sgret.index.tables import FACT, Tables, tuple_key, word_key
from sgret.parsing.graph import unmarked
from sgret.parsing.lexicon.lemmas import lemma_tuples
from sgret.parsing.meaning.facts import Fact, Kind
from sgret.parsing.meaning.reading import Reading, read
from sgret.parsing.parser import Sentence


class Part(NamedTuple):
    """One sentence of one of an image's descriptions."""

    description: int
    box: Box | None
    sentence: Sentence


def parts_of(
    descriptions: Sequence[Description],
    sentences: Iterable[Iterable[str]],
    parses: Mapping[str, Sentence],
) -> list[Part]:
    """Pair each of an image's sentences with its description and its parse."""
    return [
        Part(position, descriptions[position].box, parses[text])
        for position, texts in enumerate(sentences)
        for text in texts
    ]


def tabulate(
    images: dict[int, Sequence[Part]],
    encode: Callable[[Sequence[str]], Floats],
    reader: Callable[[Sentence], Reading] = read,
) -> Tables:
    """Build the tables of `images`, which are keyed by id, in order, and each have a part."""
    reading = cache(reader)
    terms = {"": 0}
    facts, sentences = [], 0
    for parts in images.values():
        rows = _fact_rows(parts, [reading(part.sentence) for part in parts], sentences, terms)
        facts.append(np.fromiter(rows, FACT))
        sentences += len(parts)

    every = [part for parts in images.values() for part in parts]
    gists = [reading(part.sentence).gist for part in every]
    vectors = encode(gists + list(terms))
    index = faiss.IndexScalarQuantizer(
        DIMENSIONS, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
    )
    index.add(vectors[: len(gists)])
    tuples = [
        {tuple_key(lemmas) for part in parts for lemmas in lemma_tuples(part.sentence.graph)}
        for parts in images.values()
    ]
    return Tables(
        image_ids=np.array(list(images), np.int64),
        sentence_starts=np.cumsum([0, *map(len, images.values())]),
        sentence_descriptions=np.array([part.description for part in every], np.int64),
        sentence_vectors=index,
        fact_starts=np.cumsum([0, *map(len, facts)]),
        facts=np.concatenate([np.empty(0, FACT), *facts]),
        terms=list(terms),
        term_vectors=vectors[len(gists) :].astype(np.float16),
        words=Postings.of(
            (word_key(f) for p in parts for f in reading(p.sentence).facts if f.kind == Kind.WORD)
            for parts in images.values()
        ),
        tuples=Postings.of(tuples),
        tuple_counts=np.array(list(map(len, tuples)), np.int64),
    )


def _fact_rows(
    parts: Sequence[Part], readings: Sequence[Reading], first_sentence: int, terms: dict[str, int]
) -> Iterator[tuple[int, ...]]:
    mentions: dict[Mention, int] = {}

    def mention(part: Part, fact: Fact, name: str) -> int:
        if not name or fact.kind < Kind.OBJECT:
            return -1
        return mentions.setdefault(Mention(part.description, name, part.box), len(mentions))

    listed = [
        (fact, sentence, mention(part, fact, fact.subject), mention(part, fact, fact.target))
        for sentence, (part, reading) in enumerate(zip(parts, readings, strict=True))
        for fact in dict.fromkeys((*reading.facts, *reading.implied))
    ]
    entities = [*resolve(list(mentions)), -1]
    for fact, sentence, subject, target in listed:
        slots = (unmarked(fact.subject), fact.link, unmarked(fact.target))
        yield (
            fact.kind,
            fact.negated,
            *(terms.setdefault(slot, len(terms)) for slot in slots),
            first_sentence + sentence,
            entities[subject],
            entities[target],
        )

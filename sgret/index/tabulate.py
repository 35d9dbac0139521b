"""From parsed images to search tables."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from sgret.index.encoder import Floats
from sgret.index.entities import Mention, resolve
from sgret.index.images import Box, Description
from sgret.index.keys import tuple_key, word_key
from sgret.index.neighbours import index_of
from sgret.index.postings import Postings, keyed
from sgret.index.tables import FACT, Tables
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


class Tabulator:
    """Builds one segment from blocks of images, and keeps only arrays of each."""

    def __init__(
        self,
        encode: Callable[[Sequence[str]], Floats],
        reader: Callable[[Sentence], Reading] = read,
    ) -> None:
        self._encode, self._reader = encode, reader
        self._terms = {"": 0}
        self._images = self._sentences = 0
        self._blocks: defaultdict[str, list[Any]] = defaultdict(list)

    def block(self, images: Mapping[int, Sequence[Part]]) -> dict[str, Any]:
        """Return the next block's arrays. Its images are keyed by id, and each have a part."""
        reading, terms, sentences = cache(self._reader), dict(self._terms), self._sentences
        facts, words, tuples = [], [], []
        for parts in images.values():
            readings = [reading(part.sentence) for part in parts]
            rows = _fact_rows(parts, readings, sentences, terms)
            facts.append(np.fromiter(rows, FACT))
            words.append([word_key(f) for r in readings for f in r.facts if f.kind == Kind.WORD])
            tuples.append({tuple_key(t) for p in parts for t in lemma_tuples(p.sentence.graph)})
            sentences += len(parts)
        every = [part for parts in images.values() for part in parts]
        return {
            "terms": np.frombuffer(json.dumps(list(terms)[len(self._terms) :]).encode(), np.uint8),
            "ids": np.array(list(images), np.int64),
            "sizes": np.array(
                [list(map(len, each)) for each in (images.values(), facts, tuples)]
            ).T,
            "descriptions": np.array([part.description for part in every], np.int64),
            "vectors": self._encode([reading(p.sentence).gist for p in every]).astype(np.float16),
            "facts": np.concatenate(facts),
            "words": keyed(words, self._images),
            "tuples": keyed(tuples, self._images),
        }

    def add(self, block: Mapping[str, Any]) -> Self:
        """Add the next block, whether just made or read back."""
        for name, array in block.items():
            self._blocks[name].append(array)
        for term in json.loads(block["terms"].tobytes()):
            self._terms[term] = len(self._terms)
        self._images += len(block["ids"])
        self._sentences += len(block["descriptions"])
        return self

    def finish(self, gpu: bool = False) -> Tables:
        """Return the tables of all the images added, of which there must be some."""
        take = self._blocks.pop
        sentences, facts, tuples = np.concatenate(take("sizes")).T
        return Tables(
            image_ids=np.concatenate(take("ids")),
            sentence_starts=np.append(0, sentences.cumsum()),
            sentence_descriptions=np.concatenate(take("descriptions")),
            sentence_vectors=index_of(take("vectors"), gpu),
            fact_starts=np.append(0, facts.cumsum()),
            facts=np.concatenate(take("facts")),
            terms=list(self._terms),
            term_vectors=self._encode(list(self._terms)).astype(np.float16),
            words=Postings.of(take("words")),
            tuples=Postings.of(take("tuples")),
            tuple_counts=tuples.copy(),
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

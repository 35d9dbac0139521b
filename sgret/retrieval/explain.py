"""Why an image is a hit, under each scorer."""

from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import TypeVar

import numpy as np

from sgret.index.images import Description, Image, exists
from sgret.index.parsed import ParsedImage
from sgret.index.tables import SLOTS
from sgret.parsing.graph import Tuple
from sgret.parsing.meaning.facts import Fact, Kind
from sgret.retrieval.evidence import Evidence
from sgret.retrieval.hits import Hit, Reason
from sgret.retrieval.matching import Verdict
from sgret.retrieval.query import Query
from sgret.retrieval.similarity import BROADER, MATCH

Key = TypeVar("Key")

# A weaker conflict lowers the score a little, but is too doubtful to state.
_CLEAR_CONFLICT = 0.5


def exact_hit(
    asked: Mapping[Key, Tuple], had: Iterable[Set[Key]], found: ParsedImage, score: float
) -> Hit:
    """Credit each thing `asked`, shown as its tuple, to the description that `had` most of them."""
    shared = [(has & asked.keys(), d) for has, d in zip(had, found.image.descriptions, strict=True)]
    shared.sort(key=lambda pair: -len(pair[0]))
    matches, missing = [], []
    for key, shown in asked.items():
        if source := next((description for has, description in shared if key in has), None):
            matches.append(Reason(shown, shown, source.text, source.box, model=source.model))
        else:
            missing.append(shown)
    image = found.image
    return Hit(image.name, score, _path(image), tuple(matches), tuple(missing), id=found.id)


def default_hit(query: Query, evidence: Evidence, place: int, image: Image, score: float) -> Hit:
    """Explain the candidate at `place` in the evidence."""
    extract = evidence.extract

    def described(sentence: int) -> Description:
        return image.descriptions[int(extract.sentence_descriptions[sentence])]

    def reason(link: np.void) -> Reason:
        row = extract.facts[link["row"]]
        subject, predicate, target = (extract.terms[row[slot]] for slot in SLOTS)
        found = Fact(Kind(row["kind"]), subject, predicate, target, bool(row["negated"]))
        source = described(row["sentence"])
        asked, strength = query.facts[link["asked"]].shown(), float(link["strength"])
        return Reason(asked, found.shown(), source.text, source.box, strength, source.model)

    matches, conflicts = evidence.links_of(place)
    matches = matches[matches["strength"] >= BROADER]
    conflicts = conflicts[
        (conflicts["strength"] >= _CLEAR_CONFLICT)
        # A cat in the picture says nothing against a dog.
        & (
            (query.kinds[conflicts["asked"]] > Kind.OBJECT)
            | (conflicts["verdict"] == Verdict.DENIES)
        )
    ]
    matched = {int(link["asked"]): link for link in matches if link["strength"] >= MATCH}
    close = {int(link["asked"]): link for link in matches if link["strength"] < MATCH}
    opposed = {int(link["asked"]): link for link in conflicts[np.argsort(conflicts["strength"])]}
    shown = query.shown
    stated = [at for at in shown if at in matched and query.facts[at].kind >= Kind.OBJECT]
    unmatched = [at for at in shown if at not in matched]
    absent = [at for at in unmatched if query.facts[at].negated and at not in opposed]
    reasons = [reason(matched[at]) for at in stated + query.further_words(stated, sorted(matched))]
    return Hit(
        image.name,
        score,
        _path(image),
        tuple(reasons),
        tuple(query.facts[at].shown() for at in unmatched if at not in absent),
        tuple(reason(close[at]) for at in shown if at in close and at not in opposed),
        tuple(reason(opposed[at]) for at in shown if at in opposed),
        tuple(query.facts[at].shown() for at in absent),
        None if reasons else described(evidence.nearest[place]).text,
        int(extract.image_ids[place]),
    )


def _path(image: Image) -> Path | None:
    return image.path if exists(image.path) else None

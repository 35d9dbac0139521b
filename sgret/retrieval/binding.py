"""Whether an image's evidence hangs together: in one description, and about one object."""

import numpy as np

from sgret.index.extract import Extract
from sgret.index.postings import Ints
from sgret.parsing.meaning.facts import Kind
from sgret.retrieval.matching import Links
from sgret.retrieval.query import Query
from sgret.retrieval.similarity import MATCH
from sgret.retrieval.text_scores import Scores


def _groups(links: Links, labels: Ints) -> tuple[Ints, Ints]:
    """Group each image's links by label. Return each group's image and each link's group."""
    keys, groups = np.unique(links["image"] << 32 | labels, return_inverse=True)
    return keys >> 32, groups


def best_by_image(images: Ints, values: Scores, size: int) -> Scores:
    """Return each image's highest value, or 0 if it has none."""
    best = np.zeros(size)
    np.maximum.at(best, images, values)
    return best


def _gathered(links: Links, labels: Ints, weights: Scores, size: int) -> tuple[Scores, Scores]:
    """Sum each query fact's best link within each group; return it by image and by link."""
    images, groups = _groups(links, labels)
    best = np.zeros((len(images), len(weights)))
    np.maximum.at(best, (groups, links["asked"]), links["strength"])
    sums = (best * weights).sum(axis=1)
    return best_by_image(images, sums, size), sums[groups]


def in_one_description(support: Links, weights: Scores, extract: Extract) -> tuple[Scores, Scores]:
    """Return the weight that each image's best description matches, and each link's own."""
    sentences = extract.facts["sentence"][support["row"]]
    return _gathered(support, extract.sentence_descriptions[sentences], weights, len(extract))


def about_one_object(support: Links, query: Query, extract: Extract) -> Scores | None:
    """Return how much of what the query says of each object one object of the image has.

    None if the query says no two things of any object.
    """
    found = extract.facts.take(support["row"])
    held, most = np.zeros(len(extract)), 0.0
    for name in dict.fromkeys(fact.subject for fact in query.facts if fact.kind == Kind.OBJECT):
        as_target = np.array([fact.target == name for fact in query.facts])
        named = as_target | [fact.subject == name for fact in query.facts]
        weights = query.weights * (named & (query.kinds > Kind.OBJECT))
        if np.count_nonzero(weights) > 1:
            at = np.flatnonzero(weights[support["asked"]])
            flipped = as_target[support["asked"][at]] != support["turned"][at]
            entities = np.where(flipped, found["target_entity"][at], found["subject_entity"][at])
            held += _gathered(support[at], entities, weights, len(extract))[0]
            most += weights.sum()
    return held / most if most else None


def around_one_object(
    support: Links, sentences: Ints, said: Scores, query: Query, extract: Extract
) -> Scores:
    """Return the weight of the query's words in the sentences that mention one matched object.

    `said` has that weight by sentence and word, and `sentences` each link's row of it.
    """
    objects = (query.kinds[support["asked"]] == Kind.OBJECT) & (support["strength"] >= MATCH)
    links = support[objects]
    images, groups = _groups(links, extract.facts["subject_entity"][links["row"]])
    best = np.zeros((len(images), said.shape[1]))
    np.maximum.at(best, groups, said[sentences[objects]])
    return best_by_image(images, best.sum(axis=1), len(extract))

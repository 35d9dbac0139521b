"""Whether parses have the facts of constructions that trip parsers up.

The sentences and their facts are model-written, by a model that never saw a parser's output.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from sgret.benchmarks.data import split_of
from sgret.options import Split
from sgret.parsing.graph import Tuple, read_fields
from sgret.parsing.lexicon.lemmas import lemma_tuples, noun_lemma, phrase_lemma, singular
from sgret.parsing.meaning.amr_notes import read_notes
from sgret.parsing.parser import Parse, Parser


@dataclass(frozen=True, slots=True)
class Case:
    """A field of a fact lists its right values with `/`, and `*` is any predicate."""

    kind: str
    text: str
    facts: str
    forbidden: str = ""  # Objects that the graph must not have.
    negated: str = ""  # The only nouns that the AMR may negate, and must.


def cases(split: Split) -> list[Case]:
    """Return the bundled sentences of a split."""
    with Path(__file__).with_name("constructions.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", restval="")
        return [Case(**row) for row in rows if split_of(row["text"]) == split]


def faults(case: Case, parse: Parse) -> list[str]:
    """Return what is wrong with a parse. A name may have more words before it than is asked."""
    tuples = lemma_tuples(parse.graph)
    lacking = (f for f in read_fields(case.facts) if not any(_fits(f, t) for t in tuples))
    found = [f"lacks ({', '.join(fields)})" for fields in lacking]
    found += [f"has {n}" for (n,) in read_fields(case.forbidden) if (noun_lemma(n),) in tuples]
    if case.negated:
        wanted = {singular(name.split()[-1]) for (name,) in read_fields(case.negated)}
        if (negated := read_notes(parse.amr).negated) != wanted:
            found.append(f"negates {', '.join(sorted(negated)) or 'nothing'}")
    return found


def _fits(wanted: Tuple, found: Tuple) -> bool:
    return len(wanted) == len(found) and all(
        any(
            value in ("*", field) or phrase_lemma(value) == field
            if slot == 1
            else f" {field}".endswith(f" {noun_lemma(value.partition(':')[0])}")
            for value in values.split("/")
        )
        for slot, (values, field) in enumerate(zip(wanted, found, strict=True))
    )


def construction_scores(parser: Parser, split: Split) -> dict[str, float]:
    """Return the share of each kind's sentences whose parse has no fault."""
    chosen = cases(split)
    right: dict[str, list[bool]] = {}
    for case, parse in zip(chosen, parser.parse_all(c.text for c in chosen), strict=True):
        right.setdefault(case.kind, []).append(not faults(case, parse))
    return {kind: sum(marks) / len(marks) for kind, marks in right.items()}

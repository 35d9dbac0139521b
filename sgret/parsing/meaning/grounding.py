"""Putting a text's own words back where the parser wrote others.

The parser's training graphs say "person" for "guy" and "touch" for "kiss", and it can misspell a
rare noun. A search must keep those words apart.
"""

from collections.abc import Sequence
from difflib import get_close_matches

from sgret.parsing.graph import unmarked
from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import is_english, singular, verb
from sgret.parsing.lexicon.words import FUNCTION_WORDS
from sgret.parsing.meaning.facts import Fact, Kind, head, term
from sgret.parsing.meaning.phrases import is_content


def grounded(facts: Sequence[Fact], tokens: Sequence[str]) -> list[Fact]:
    """Replace nouns and verbs that are not in the text by unused words of it that fit.

    >>> facts = [Fact(Kind.RELATION, "person", "touch", "quaka")]
    >>> grounded(facts, "a guy kissing a quokka".split())[0].fields()
    ('guy', 'kiss', 'quokka')
    """
    written = {form for token in tokens for form in (term(token), singular(token), verb(token))}
    used = {word for fact in facts for field in fact.fields() for word in field.split()}
    spare = [t for t in tokens if is_content(t) and used.isdisjoint((term(t), verb(t)))]
    if not spare:
        return list(facts)
    names = dict.fromkeys(name for fact in facts for name in (fact.subject, fact.target) if name)
    renamed = {}
    for name in names:
        if head(name) not in written and (word := _noun_for(unmarked(name), spare)):
            renamed[name] = singular(word)
            spare.remove(word)
    result = []
    for fact in facts:
        fact = fact.renamed(renamed)
        action = fact.action()
        if fact.kind == Kind.RELATION and action not in written and action not in FUNCTION_WORDS:
            fact = fact._replace(
                link=fact.link.replace(action, _verb_for(fact, tokens, spare) or action, 1)
            )
        result.append(fact)
    return result


def _noun_for(name: str, spare: Sequence[str]) -> str | None:
    if not is_english(head(name)):
        return next(iter(get_close_matches(name, spare, 1)), None)
    senses = set(found.senses[:2]) if (found := wordnet.word(name, "n")) else set()
    for word in spare:
        own = found.senses[:1] if (found := wordnet.word(singular(word), "n")) else ()
        if any(number in senses or senses & wordnet.sense(number).ancestors for number in own):
            return word
    return None


def _verb_for(fact: Fact, tokens: Sequence[str], spare: Sequence[str]) -> str | None:
    """Return the only unused, inflected verb between a relation's two ends."""
    nouns = [singular(token) for token in tokens]
    if head(fact.subject) not in nouns or head(fact.target) not in nouns:
        return None
    between = tokens[nouns.index(head(fact.subject)) + 1 : nouns.index(head(fact.target))]
    verbs = [verb(t) for t in between if t in spare and t.endswith(("ing", "s")) and verb(t)]
    return verbs[0] if len(verbs) == 1 else None

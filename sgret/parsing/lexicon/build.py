"""Cut WordNet 3.0 down to the table that sgret ships.

Run as `python -m sgret.parsing.lexicon.build WORDNET_DICT_FOLDER OUT.sqlite`.
"""

import re
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

_FILES = {"n": "noun", "v": "verb", "a": "adj"}
_SENSE_KEY_CLASS = {"1": "n", "2": "v", "3": "a", "5": "a"}
# WordNet's files of things that a picture can show: animal, artifact, body, food, group,
# location, object, person, phenomenon, plant and substance, and the top concepts.
_VISIBLE = {3, 5, 6, 8, 13, 14, 15, 17, 18, 19, 20, 27}
_SIGNS = 10
_MAX_SENSES = 6
_USUAL_SHARE, _WELL_ATTESTED = 0.3, 5
_SCHEMA = """
CREATE TABLE words (word, class, count, senses, usual, PRIMARY KEY (word, class)) WITHOUT ROWID;
CREATE TABLE irregular (form, class, lemmas, PRIMARY KEY (form, class)) WITHOUT ROWID;
CREATE TABLE senses (id INTEGER PRIMARY KEY, topic, parents, opposites);
"""


def _rows(path: Path) -> Iterator[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return (line.partition("|")[0].split() for line in lines if not line.startswith(" "))


def _ordered(counts: list[int], visible: list[bool]) -> tuple[list[int], int]:
    """Return the order of a word's senses, usual and visible first, and how many are usual."""
    usual = {0, *(at for at, count in enumerate(counts) if count > _USUAL_SHARE * max(counts))}
    if max(counts) < _WELL_ATTESTED and True in visible:
        usual.add(visible.index(True))
    return sorted(range(len(counts)), key=lambda at: (at not in usual, not visible[at])), len(usual)


def build(wordnet: Path, out: Path) -> None:
    """Write words with their commonest senses, irregular forms, and the links between senses."""
    synsets = {(c, r[0]): r for c, name in _FILES.items() for r in _rows(wordnet / f"data.{name}")}
    ids = {key: number for number, key in enumerate(synsets)}
    counts: Counter[tuple[str, str]] = Counter()
    tagged: Counter[tuple[str, str, int]] = Counter()
    for key, number, count in _rows(wordnet / "cntlist.rev"):
        word, _, rest = key.partition("%")
        counts[word, _SENSE_KEY_CLASS.get(rest[0], "")] += int(count)
        tagged[word, _SENSE_KEY_CLASS.get(rest[0], ""), int(number) - 1] += int(count)

    def linked(word_class: str, row: list[str], *symbols: str) -> str:
        start = 5 + 2 * int(row[3], 16)
        pointers = (row[at : at + 2] for at in range(start, start + 4 * int(row[start - 1]), 4))
        return " ".join(str(ids[word_class, to]) for symbol, to in pointers if symbol in symbols)

    with closing(sqlite3.connect(out)) as db:
        db.executescript(_SCHEMA)
        for (word_class, offset), row in synsets.items():
            # An adjective's parent is the head of its cluster, which holds the opposites.
            parents = linked(word_class, row, *(("&",) if row[2] == "s" else ("@", "@i")))
            values = ids[word_class, offset], int(row[1]), parents, linked(word_class, row, "!")
            db.execute("INSERT INTO senses VALUES (?, ?, ?, ?)", values)
        for word_class, name in _FILES.items():
            for row in _rows(wordnet / f"index.{name}"):
                keys = [(word_class, offset) for offset in row[-int(row[2]) :]]
                topics = [int(synsets[key][1]) for key in keys]
                order, usual = _ordered(
                    [tagged[row[0], word_class, at] for at in range(len(keys))],
                    [topic in _VISIBLE for topic in topics],
                )
                compound = topics[order[0]] in _VISIBLE | {_SIGNS}
                if re.fullmatch("[a-z]+(_[a-z]+)?" if compound else "[a-z]+", row[0]):
                    senses = " ".join(str(ids[keys[at]]) for at in order[:_MAX_SENSES])
                    entry = row[0].replace("_", " "), word_class, counts[row[0], word_class]
                    db.execute("INSERT INTO words VALUES (?, ?, ?, ?, ?)", (*entry, senses, usual))
            db.executemany(
                "INSERT OR IGNORE INTO irregular VALUES (?, ?, ?)",
                ((r[0], word_class, " ".join(r[1:])) for r in _rows(wordnet / f"{name}.exc")),
            )
        db.commit()
        db.execute("VACUUM")


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))

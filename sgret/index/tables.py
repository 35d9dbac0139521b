"""The arrays that a search reads. All of them can be rebuilt from descriptions and parses."""

import hashlib
import json
import os
import shutil
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Self

import faiss
import numpy as np
from numpy.typing import NDArray

from sgret.index.postings import Ints, Postings

_CHECKSUMS = "checksums.json"

# Slots are places in `terms`; 0 is an empty slot. Equal entities are one object in one image.
SLOTS = ("subject", "link", "target")
FACT = np.dtype(
    [
        ("kind", "u1"),
        ("negated", "?"),
        ("subject", "<i4"),
        ("link", "<i4"),
        ("target", "<i4"),
        ("sentence", "<i4"),
        ("subject_entity", "<i4"),
        ("target_entity", "<i4"),
    ]
)


@dataclass(frozen=True)
class Tables:
    """One segment. Its images are numbered from 0 in the order of their names.

    Image `i` has the sentences from `sentence_starts[i]` to the next start, and likewise facts.
    """

    image_ids: Ints  # Each image's row in the database.
    sentence_starts: Ints
    sentence_descriptions: Ints  # The place of each sentence's description within its image.
    sentence_vectors: Any  # A FAISS index.
    fact_starts: Ints
    facts: NDArray[np.void]
    terms: list[str]
    term_vectors: NDArray[np.float16]
    words: Postings
    tuples: Postings
    tuple_counts: Ints

    def __len__(self) -> int:
        return len(self.image_ids)

    @cached_property
    def term_ids(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}

    def images_of(self, sentences: Ints) -> Ints:
        """Return each sentence's image."""
        if self.sentence_starts[-1] == len(self):
            return sentences
        return self.sentence_starts.searchsorted(sentences, "right") - 1

    def save(self, final: Path) -> None:
        """Write every table through to the disk, in a new folder that appears once it is whole."""
        folder = final.with_suffix(".partial")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            (folder / "terms.json").write_text(json.dumps(self.terms), encoding="utf-8")
            with (folder / "sentences.faiss").open("wb") as file:
                faiss.write_index(self.sentence_vectors, faiss.PyCallbackIOWriter(file.write))
            for name in _ARRAYS:
                np.save(folder / name, getattr(self, name))
            for name in _POSTINGS:
                for part in fields(Postings):
                    np.save(folder / f"{name}_{part.name}", getattr(getattr(self, name), part.name))
            sums = {path.name: _checksum(path) for path in folder.iterdir()}
            (folder / _CHECKSUMS).write_text(json.dumps(sums), encoding="utf-8")
            for path in folder.iterdir():
                with path.open("r+b") as written:
                    flush(written)
            folder.rename(final)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Map a saved folder into memory."""

        def array(name: str) -> Any:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        tables = {name: array(name) for name in _ARRAYS}
        for name in _POSTINGS:
            tables[name] = Postings(*(array(f"{name}_{part.name}") for part in fields(Postings)))
        return cls(
            terms=json.loads((folder / "terms.json").read_bytes()),
            sentence_vectors=_read_vectors(folder / "sentences.faiss"),
            **tables,
        )


_POSTINGS = [field.name for field in fields(Tables) if field.type is Postings]
_ARRAYS = [
    field.name
    for field in fields(Tables)
    if field.name not in (*_POSTINGS, "terms", "sentence_vectors")
]


def _read_vectors(path: Path) -> Any:
    try:
        return faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)
    except (TypeError, RuntimeError):  # FAISS cannot open every path that Python can.
        with path.open("rb") as file:
            return faiss.read_index(faiss.PyCallbackIOReader(file.read))


def flush(file: BinaryIO) -> None:
    """Wait until a file is on the disk."""
    file.flush()
    os.fsync(file.fileno())


def damaged_files(folder: Path) -> list[Path]:
    """Return a segment's files that are not as they were saved. Format 1 kept no checksums."""
    try:
        sums = json.loads((folder / _CHECKSUMS).read_bytes())
    except FileNotFoundError:
        return []
    except ValueError:
        return [folder / _CHECKSUMS]
    paths = (folder / name for name in sums)
    return [path for path in paths if not path.is_file() or _checksum(path) != sums[path.name]]


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

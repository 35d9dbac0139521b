"""An index's graphs and AMRs, in the forms that other tools read."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from sgret.errors import InputError
from sgret.index import records, store
from sgret.index.parsed import ParsedImage, parsed_images
from sgret.options import DEFAULT_INDEX, Export, StrPath
from sgret.parsing.amr.tree import indent
from sgret.parsing.graph import SceneGraph, unmarked
from sgret.spreadsheets import inert

_OWN_IDS = 1_000_000_000  # Visual Genome's form needs a number for each image.


def export_index(file: TextIO, index: StrPath = DEFAULT_INDEX, form: Export = "jsonl") -> None:
    """Write every image, in the order of their names, as one state of the index has them."""
    if form not in _WRITERS:
        raise InputError(f"No format is named {form!r}. Use {', '.join(_WRITERS)}.")
    with closing(store.connect_reader(folder := Path(index))) as db:

        def images() -> Iterator[ParsedImage]:
            with store.storage_errors(folder):
                db.execute("BEGIN")
                yield from parsed_images(db, records.ids_by_name(db))

        _WRITERS[form](images(), file)


def _json_lines(images: Iterable[ParsedImage], file: TextIO) -> None:
    for found in images:
        captions = [
            {"box": description.box, "model": description.model} | parse.fields()
            for description, parse in found.described()
        ]
        path = found.image.path and str(found.image.path)
        print(
            json.dumps({"file_name": found.image.name, "path": path, "captions": captions}),
            file=file,
        )


def _factual(images: Iterable[ParsedImage], file: TextIO) -> None:
    table, regions = csv.writer(file, lineterminator="\n"), count(1)
    table.writerow(["image_id", "region_id", "caption", "scene_graph"])
    for found in images:
        table.writerows(
            (inert(found.image.name), next(regions), inert(parse.text), parse.graph.factual())
            for parse in found.parses
        )


def _penman(images: Iterable[ParsedImage], file: TextIO) -> None:
    for found in images:
        for number, parse in enumerate(found.parses):
            if amr := parse.amr:
                # A comment is one line, and `::` starts its next field.
                name, text = (
                    " ".join(t.split()).replace("::", ": :") for t in (found.image.name, parse.text)
                )
                print(f"# ::id {name}#{number}\n# ::snt {text}\n{indent(amr)}\n", file=file)


def _visual_genome(images: Iterable[ParsedImage], file: TextIO) -> None:
    ids = count(1)
    file.write("[")
    for number, found in enumerate(images):
        name = found.image.name
        image_id = int(name) if re.fullmatch(r"[1-9][0-9]{0,8}", name) else _OWN_IDS + found.id
        regions = [
            {"region_id": next(ids), "image_id": image_id, "phrase": description.text}
            | dict(zip(("x", "y", "width", "height"), description.box or (), strict=False))
            | _drawn(parse.graph, ids)
            for description, parse in found.described()
        ]
        named = {"file_name": name} if image_id > _OWN_IDS else {}
        record = {"image_id": image_id, **named, "regions": regions}
        file.write(",\n" * bool(number) + json.dumps(record))
    file.write("]\n")


def _drawn(graph: SceneGraph, ids: Iterator[int]) -> dict[str, Any]:
    numbers = {name: next(ids) for name in graph.objects}
    return {
        "objects": [
            {
                "object_id": number,
                "name": unmarked(name),
                "attributes": [attribute for owner, attribute in graph.attributes if owner == name],
            }
            for name, number in numbers.items()
        ],
        "relationships": [
            {
                "relationship_id": next(ids),
                "subject_id": numbers[subject],
                "predicate": predicate,
                "object_id": numbers[target],
            }
            for subject, predicate, target in graph.relations
        ],
    }


_WRITERS = {
    "jsonl": _json_lines,
    "factual": _factual,
    "visual-genome": _visual_genome,
    "penman": _penman,
}

"""What the API returns."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from pydantic import BaseModel, Field

from sgret.errors import PictureError
from sgret.index.images import Box, exists
from sgret.index.parsed import ParsedImage
from sgret.index.pictures.opening import upright_size
from sgret.parsing.amr.tree import indent
from sgret.parsing.graph import Tuple
from sgret.retrieval.hits import Answer, Hit, Reason
from sgret.views.cards import best_description
from sgret.views.drawing import draw, facts_of

_DRAWN_FACTS = 120


class Card(BaseModel):
    """An image in a list."""

    id: int
    image: str = Field(description="Its name, as the source gave it.")
    description: str
    model: str | None = Field(description="The model that wrote the description, if one did.")
    picture: str | None = Field(description="The picture's address; null if the file is missing.")

    @classmethod
    def of(cls, found: ParsedImage) -> Self:
        first = next(iter(found.image.descriptions), None)
        return cls(
            id=found.id,
            image=found.image.name,
            description=first.text if first else "",
            model=first.model if first else None,
            picture=_picture(found.id, exists(found.image.path)),
        )


class Found(Card):
    """A hit, with the reasons that `sgret query --json` gives."""

    score: float
    matches: Sequence[Reason]
    missing: Sequence[Tuple]
    partial: Sequence[Reason]
    conflicts: Sequence[Reason]
    absent: Sequence[Tuple]

    @classmethod
    def of_hit(cls, hit: Hit) -> Self:
        description, model = best_description(hit)
        picture = _picture(hit.id, hit.path is not None)
        shared = {name: getattr(hit, name) for name in cls.model_fields if hasattr(hit, name)}
        return cls(description=description, model=model, picture=picture, **shared)


class Results(BaseModel):
    """One page of hits, and how the query was understood."""

    hits: list[Found]
    facts: Sequence[Tuple]
    drawing: str = Field(description="The facts as SVG.")
    amr: str | None
    corrected: str | None = Field(description="The query with its typos mended, if it had any.")
    note: str | None

    @classmethod
    def of(cls, answer: Answer) -> Self:
        return cls(
            hits=list(map(Found.of_hit, answer.hits)),
            facts=answer.facts,
            drawing=draw(answer.facts[:_DRAWN_FACTS]),
            amr=answer.amr and indent(answer.amr),
            corrected=answer.corrected,
            note=answer.note,
        )


class Listing(BaseModel):
    searchable: int = Field(description="The number of images that have a description.")
    images: list[Card]


class Described(BaseModel):
    text: str
    box: Box | None
    model: str | None
    graph: str


class Details(Card):
    """An image in full."""

    path: str | None = Field(description="Given only while the server is on loopback.")
    size: tuple[int, int] | None = Field(description="In the pixels that boxes are measured in.")
    descriptions: list[Described]
    drawing: str = Field(description="Its facts as SVG: up to 120, those that are lit first.")

    @classmethod
    def of_image(cls, found: ParsedImage, lit: Sequence[Tuple], show_path: bool) -> Self:
        path, size = found.image.path, None
        with suppress(PictureError):
            size = upright_size(path) if path and exists(path) else None
        each = sorted(map(facts_of, found.parses), key=lambda facts: -len(set(facts) & set(lit)))
        facts = dict.fromkeys([*lit, *(fact for facts in each for fact in facts)])
        return cls(
            **dict(Card.of(found)),
            path=os.fsencode(path).decode(errors="replace") if path and show_path else None,
            size=size,
            descriptions=[
                Described(text=d.text, box=d.box, model=d.model, graph=str(parse.graph))
                for d, parse in found.described()
            ],
            drawing=draw(list(facts)[:_DRAWN_FACTS], lit),
        )


def _picture(image_id: int, there: bool) -> str | None:
    return f"/api/images/{image_id}/picture" if there else None

"""A caption as JSON has it: a text, or an object with a text."""

from typing import Any

from msgspec import Struct

from sgret.index.images import Box, Description


class BoxedCaption(Struct):
    text: str
    box: Box | None = None
    model: Any = None


Caption = str | BoxedCaption | None


def describe(caption: Caption) -> Description:
    """Return a caption of sgret's JSON lines as a description."""
    if isinstance(caption, BoxedCaption):
        model = caption.model if isinstance(caption.model, str) and caption.model.strip() else None
        return Description(caption.text, caption.box, model)
    return Description(caption or "")


def describe_all(captions: list[Caption] | str | None) -> list[Description]:
    """Do the same for a list of captions, or for a lone one."""
    return list(map(describe, captions if isinstance(captions, list) else [captions]))

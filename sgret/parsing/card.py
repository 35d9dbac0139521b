"""`parser.json`: what the model in a parser's folder reads and writes."""

from pathlib import Path

import msgspec

from sgret.errors import ModelError
from sgret.options import CheckpointKind, Linearization, Reads, Task

SHIPPED = Path(__file__).with_name("shipped")
CARD = "parser.json"
RUN = "run.json"  # A training run's options.
FIRST_STAGE = "first-stage"  # The folder, inside a parser's, of the model that writes its AMR.
CHECKPOINT = "checkpoint"  # The folder, inside a trained parser's, that transformers can load.


class Card(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    task: Task = "joint"
    reads: Reads = "both"  # What a graph is made from.
    linearization: Linearization = "outline"
    kind: CheckpointKind | None = None  # None for a model that sgret trained.
    beam: int = 1
    output_tokens: int = 192
    sha256: str = ""  # Of the weights and the fields above.

    @property
    def needs_first_stage(self) -> bool:
        """Say whether the model reads an AMR that it cannot write."""
        return self.task == "graph" and self.reads != "text"


def read_card(folder: Path) -> Card:
    """Return the card of a parser's folder."""
    try:
        return msgspec.json.decode((folder / CARD).read_bytes(), type=Card)
    except (OSError, msgspec.DecodeError) as error:
        raise ModelError(f"Cannot load the parser in {folder}: {error}.") from None


def write_card(folder: Path, card: Card) -> None:
    """Write the card of a parser's folder."""
    (folder / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")

"""Making a parser's folder from a checkpoint, and joining two stages."""

import tempfile
from pathlib import Path

from sgret.errors import InputError, ModelError
from sgret.options import Precision
from sgret.parsing.card import CARD, CHECKPOINT, FIRST_STAGE, read_card
from sgret.parsing.checkpoints.outside import load_outside
from sgret.parsing.checkpoints.pretrained import load_pretrained
from sgret.parsing.export import copy_first_stage, copy_model, export
from sgret.parsing.stages import Stages

_PROBES = ["a black cat on a table", "a man holding an umbrella"]


def convert(
    source: Path,
    out: Path,
    *,
    first_stage: Path | None = None,
    vocabulary: Path | None = None,
    precision: Precision = "int8",
) -> None:
    """Write the new parser folder `out`, from another project's checkpoint or a trained parser.

    `first_stage` is the folder of the parser that is to write its AMRs.
    """
    if out.exists():
        raise ModelError(f"{out} already exists. Name a new folder.")
    if not source.exists():
        raise ModelError(f"There is no checkpoint at {source}.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as temporary:
        work = Path(temporary, "parser")
        if (source / CARD).is_file():
            _copy(source, work, precision)
        else:
            export(*load_outside(source, vocabulary), work, precision)
        card = read_card(work)
        if first_stage and card.reads == "text":
            raise InputError(f"{source} reads only text, so it takes no first stage.")
        if first_stage:
            copy_first_stage(first_stage, work)
        # Nothing in its files tells a FACTUAL parser from any other T5.
        if card.kind == "factual" and not any(graph for _, graph in Stages(work).run(_PROBES)):
            raise ModelError(
                f"{source} does not write FACTUAL's scene graphs. "
                f"To train it as a parser, use `sgret train --base {source}`."
            )
        work.rename(out)


def _copy(source: Path, out: Path, precision: Precision) -> None:
    copy_model(source, out)
    if (source / FIRST_STAGE).is_dir():
        copy_first_stage(source, out)
    if precision != "int8":
        if not (source / CHECKPOINT).is_dir():
            raise ModelError(f"{source} has no {CHECKPOINT} folder to take {precision} from.")
        card = read_card(source / CHECKPOINT)
        export(*load_pretrained(source / CHECKPOINT), card, out, precision)

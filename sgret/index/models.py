"""Loading the models of an index: those that built it, or a later shipped parser."""

from pathlib import Path

from sgret.errors import ModelError
from sgret.index.encoder import FILES, REVISION, Encoder
from sgret.options import Device, StrPath
from sgret.parsing.parser import Parser

MODEL_SETTINGS = ("parser", "parser_folder", "encoder", "encoder_folder")


def load_parser(
    index: Path, saved: dict[str, str], folder: StrPath | None, device: Device = "cpu"
) -> Parser:
    """Return the parser from `folder`, else from where the index last had it, else the shipped.

    Only the shipped one may differ from the parser that built the index, as after an upgrade.
    """
    if not folder and (folder := saved.get("parser_folder")) and not Path(folder).exists():
        raise ModelError(
            f"{index} was built with the parser in {folder}, which is gone. "
            "Say where it is now with --parser."
        )
    parser = Parser(folder or None, device=device)
    if folder:
        _check(index, saved, "parser", parser.identity)
    return parser


def load_encoder(
    index: Path, saved: dict[str, str], folder: StrPath | None, device: str | None = None
) -> Encoder:
    """Return the encoder from `folder`, else from where the index last had it, else the hub's."""
    last = saved.get("encoder_folder")
    if not folder and last and all(Path(last, name).is_file() for name in FILES):
        folder = last
    # Whoever brings the encoder in a folder wants no download, which a GPU's encoder would need.
    brought = folder and Path(folder).name != REVISION
    encoder = Encoder(Path(folder) if folder else None, None if brought else device)
    _check(index, saved, "encoder", encoder.identity)
    return encoder


def _check(index: Path, saved: dict[str, str], model: str, identity: str) -> None:
    if saved.get(model, identity) != identity:
        raise ModelError(
            f"{index} was built with {model} {saved[model][:12]}, but this one is "
            f"{identity[:12]}. Use that {model}, or build an index in another folder."
        )

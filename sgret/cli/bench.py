"""`sgret bench`."""

from pathlib import Path
from typing import Annotated

import typer

from sgret.cli import reports
from sgret.cli.arguments import EncoderFolder, NoAmr
from sgret.cli.terminal import print_json, progress_bar
from sgret.errors import InputError
from sgret.extras import require
from sgret.options import Dataset, Protocol, Split, Suite

_IMAGES = 10_000
_ANY_PARSER = ("retrieval", "swaps", "parsing", "captions", "speed", "pictures")
_SUITES = {
    **dict.fromkeys(("--dataset", "--protocol", "--exhaustive"), ("retrieval",)),
    **dict.fromkeys(("--trec", "--curve"), ("retrieval", "pictures")),
    "--images": ("scale",),
    "--graphs": ("parsing",),
    "--caption-model": ("pictures",),
    **dict.fromkeys(("--parser", "--no-amr"), _ANY_PARSER),
}
_PICTURE_ENDINGS = (".png", ".svg", ".pdf")


def bench(
    split: Annotated[Split, typer.Option(help="Tune on dev, report on test.")] = "dev",
    suite: Annotated[Suite, typer.Option(help="What to measure.")] = "retrieval",
    dataset: Annotated[
        Dataset | None, typer.Option(help="By default, the best that $SGRET_DATA has.")
    ] = None,
    protocol: Annotated[
        Protocol | None, typer.Option(help="By default, paper for schuster and else held-out.")
    ] = None,
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Skip the prefilter.")] = False,
    no_amr: NoAmr = False,
    folders: Annotated[
        list[Path] | None,
        typer.Option(
            "--parser", metavar="DIR", help="Use this parser. Parsing and captions take several."
        ),
    ] = None,
    graphs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score parsing on these examples, not on FACTUAL."),
    ] = None,
    size: Annotated[
        int | None,
        typer.Option("--images", min=100, help=f"For --suite scale; {_IMAGES:,} by default."),
    ] = None,
    caption_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="For --suite pictures.")
    ] = None,
    trec: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write TREC run and qrels files here.")
    ] = None,
    curve: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the recall curve: PNG, SVG or PDF.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
    encoder: EncoderFolder = None,
) -> None:
    """Measure retrieval beside text search, or run another suite. Data comes from $SGRET_DATA."""
    from sgret.benchmarks import (
        captions,
        datasets,
        exports,
        parsers,
        pictures,
        prefilter,
        retrieval,
        scale,
        serving,
        speed,
        swaps,
    )
    from sgret.benchmarks.cache import open_cache
    from sgret.index.encoder import Encoder
    from sgret.parsing.parser import Parser

    given = dataset, protocol, exhaustive, trec, curve, size, graphs, caption_model, folders, no_amr
    _check_suit(suite, dict(zip(_SUITES, given, strict=True)))
    if len(folders or ()) > 1 and suite not in ("parsing", "captions"):
        raise InputError("Only --suite parsing and --suite captions compare several parsers.")
    if curve:
        require("bench", "matplotlib")
        if curve.suffix.lower() not in _PICTURE_ENDINGS:
            raise InputError(f"--curve needs a name that ends in {', '.join(_PICTURE_ENDINGS)}.")
    if trec and trec.is_file():
        raise InputError(f"--trec needs a folder, and {trec} is a file.")
    if suite in ("parsing", "captions"):
        rivals, skipped = parsers.line_up(folders or (), use_amr=not no_amr)
    else:
        parser = Parser(folders[0] if folders else None, use_amr=not no_amr)
    with progress_bar() as progress:
        if suite == "retrieval":
            task = datasets.load_task(dataset or datasets.best_dataset(split), split, protocol)
            with open_cache(parser, Encoder(encoder), progress) as memo:
                comparison = retrieval.compare(task, memo, exhaustive=exhaustive)
            report = comparison.report()
        elif suite == "pictures":
            with open_cache(parser, Encoder(encoder), progress) as memo:
                comparison, report = pictures.picture_search(split, caption_model, encoder, memo)
        elif suite == "serving":
            report = serving.serving_test(split, encoder, progress)
        elif suite == "swaps":
            with open_cache(parser, Encoder(encoder), progress) as memo:
                report = swaps.swap_test(split, memo)
        elif suite == "parsing":
            report = parsers.compare(rivals, split, graphs, encoder, progress)
            report["skipped"] = report.get("skipped", {}) | skipped
        elif suite == "captions":
            report = captions.caption_checks(rivals, split, progress)
            report["skipped"] |= skipped
        elif suite == "speed":
            options = [f"--parser={folder}" for folder in folders or ()] + ["--no-amr"] * no_amr
            report = speed.parsing_speed(parser, options, progress)
        elif suite == "scale":
            report = scale.scale_test(size or _IMAGES, split, encoder, progress)
        else:
            report = prefilter.prefilter_check(split, encoder, progress)
    (print_json if as_json else reports.PRINTERS[suite])(report | {"amr": not no_amr})
    if trec:
        exports.write_trec(comparison, trec)
    if curve:
        exports.draw_curve(comparison, curve)


def _check_suit(suite: Suite, given: dict[str, object]) -> None:
    for option, suites in _SUITES.items():
        if given[option] and suite not in suites:
            raise InputError(f"{option} is for --suite {', '.join(suites)}.")

"""`sgret bench`, `sgret download` and `sgret fit`."""

import json
from pathlib import Path
from typing import Annotated, get_args

import typer

from sgret.cli import reports
from sgret.cli.arguments import EncoderFolder, NoAmr
from sgret.cli.terminal import print_json, print_table, progress_bar, safe
from sgret.errors import InputError
from sgret.extras import require
from sgret.options import Dataset, Download, Protocol, Split, Suite

_IMAGES = 10_000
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

    if suite != "retrieval" and (dataset or protocol or exhaustive):
        raise InputError("--dataset, --protocol and --exhaustive are for --suite retrieval.")
    if suite not in ("retrieval", "pictures") and (trec or curve):
        raise InputError("--trec and --curve are for --suite retrieval and --suite pictures.")
    if caption_model and suite != "pictures":
        raise InputError("--caption-model is for --suite pictures.")
    if size and suite != "scale":
        raise InputError("--images is for --suite scale.")
    if suite in ("prefilter", "scale", "serving") and (no_amr or folders):
        raise InputError(f"--suite {suite} uses a real index, with the shipped parser and AMRs.")
    if graphs and suite != "parsing":
        raise InputError("--graphs is for --suite parsing.")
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
            report["skipped"] = skipped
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


def download(
    datasets: Annotated[
        list[str] | None, typer.Argument(help="coco or visual-genome; by default both.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(envvar="SGRET_DATA", metavar="DIR", help="Where they go.")
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Fetch the zip files from this folder.")
    ] = None,
) -> None:
    """Fetch the annotations of COCO and Visual Genome, without pictures. It resumes."""
    from sgret.benchmarks.download import download as fetch

    known = get_args(Download)
    if unknown := set(datasets or ()) - set(known):
        raise InputError(f"There is no data set {min(unknown)!r}. Use {' or '.join(known)}.")
    if data is None:
        raise InputError("Set $SGRET_DATA or --data to the folder that is to hold the data.")
    with progress_bar() as progress:
        for dataset in (name for name in known if not datasets or name in datasets):
            for path, fetched in fetch(dataset, data, mirror, progress):
                typer.echo(f"{'Fetched' if fetched else 'Kept'} {safe(path)}")


def fit(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the weights here.")
    ] = None,
    reranker: Annotated[
        bool, typer.Option("--reranker", help="Also train a small reranker, and compare on test.")
    ] = False,
    encoder: EncoderFolder = None,
) -> None:
    """Fit the default ranker's weights on the dev splits in $SGRET_DATA, and print them."""
    import numpy as np

    from sgret.benchmarks import fitting
    from sgret.benchmarks.cache import open_cache
    from sgret.benchmarks.reranker import compare_reranker
    from sgret.index.encoder import Encoder
    from sgret.parsing.parser import Parser

    if reranker:
        require("train", "torch")
    with progress_bar() as progress, open_cache(Parser(), Encoder(encoder), progress) as memo:
        weights = fitting.fit(fitting.split_choices("dev", memo))
        text = json.dumps(weights, indent=2)
        typer.echo(text)
        if out:
            out.write_text(f"{text}\n", encoding="utf-8")
        if reranker:
            shares = compare_reranker(
                fitting.split_choices("test", memo), np.array(list(weights.values())), memo
            )
            rows = [
                [safe(name), *map(reports.percent, row.values())] for name, row in shares.items()
            ]
            print_table([["Right image first, % of test", "weights", "reranker"], *rows])

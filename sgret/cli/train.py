"""`sgret train`, and the commands that prepare its data."""

from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Annotated, Any

import typer

from sgret.cli.arguments import ParserFolder
from sgret.cli.terminal import count, print_json, progress_bar, safe
from sgret.errors import InputError
from sgret.extras import require
from sgret.options import Linearization, Preset, Reads, Task

_DataFiles = Annotated[
    list[Path],
    typer.Argument(help="FACTUAL, PENMAN, tables of text and graph, or Visual Genome regions."),
]


def train(
    data: _DataFiles,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The parser's folder.")],
    dev: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Score on this after each epoch.")
    ] = None,
    preset: Annotated[Preset, typer.Option(help="The defaults for all that follows.")] = "small",
    base: Annotated[
        str | None, typer.Option(help="A T5 or BART, by hub name or folder, or an earlier run.")
    ] = None,
    task: Annotated[Task | None, typer.Option(help="Both stages, the first or the second.")] = None,
    reads: Annotated[Reads | None, typer.Option(help="What a second stage is given.")] = None,
    linearization: Annotated[
        Linearization | None, typer.Option(help="How a second stage is given the AMR.")
    ] = None,
    first_stage: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="What writes those AMRs, if not the shipped parser."),
    ] = None,
    epochs: Annotated[float | None, typer.Option(min=0.001, help="Passes over the data.")] = None,
    batch: Annotated[int | None, typer.Option(min=1, help="Examples a step.")] = None,
    rate: Annotated[float | None, typer.Option(min=0, help="The learning rate.")] = None,
    dropout: Annotated[float | None, typer.Option(min=0, max=0.9, help="Its share.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes every random choice.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each epoch as JSON.")] = False,
) -> None:
    """Train a parser for --parser. The same command resumes a run that was stopped."""
    require("train", "torch", "transformers", "smatch")
    from sgret.parsing.training import run
    from sgret.parsing.training.corpora import read_examples
    from sgret.parsing.training.recipes import PRESETS

    given: dict[str, Any] = {
        "base": base,
        "task": task,
        "reads": reads,
        "linearization": linearization,
    }
    given |= {"epochs": epochs, "batch": batch, "rate": rate, "dropout": dropout, "seed": seed}
    recipe = replace(PRESETS[preset], **{k: v for k, v in given.items() if v is not None})
    if recipe.task != "graph":
        if reads or linearization:
            raise InputError("--reads and --linearization are for --task graph.")
        recipe = replace(recipe, reads="both", linearization="outline")
    files = {path: read_examples(path, training=True) for path in data}
    examples = [example for path in data for example in files[path]]
    held_out = [example for path in dev or () for example in read_examples(path)]
    with progress_bar() as progress:
        for scores in run.train(examples, out, recipe, held_out, first_stage, progress):
            if as_json:
                print_json(scores)
            else:
                typer.echo("  ".join(f"{name} {value:.4g}" for name, value in scores.items()))
    if not as_json:
        typer.echo(f"Use it with --parser {safe(out)}.")


def label(
    data: _DataFiles,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The new table to write.")],
    parser: ParserFolder = None,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Take only so many examples, by a fixed draw.")
    ] = None,
) -> None:
    """Add the graphs and AMRs that examples lack, where a parser's agree with their texts."""
    from sgret.parsing.parser import Parser
    from sgret.parsing.training import labelling
    from sgret.parsing.training.corpora import read_examples, write_examples

    _check_new(out)
    examples = [example for path in data for example in read_examples(path, training=True)]
    if sample:
        examples = Random(0).sample(examples, min(sample, len(examples)))
    with progress_bar() as progress:
        kept = list(labelling.label(examples, Parser(parser), progress))
    write_examples(out, kept)
    both = sum(bool(example.facts and example.amr) for example in kept)
    typer.echo(
        f"Wrote {len(kept):,} of {count(len(examples), 'example')} to {safe(out)}; "
        f"{both:,} have both a graph and an AMR."
    )


def split(
    genome: Annotated[
        Path, typer.Argument(help="The folder of region_graphs, attributes and image_data.json.")
    ],
    train: Annotated[Path, typer.Option(metavar="FILE", help="COCO's captions_train2014.json.")],
    test: Annotated[Path, typer.Option(metavar="FILE", help="COCO's captions_val2014.json.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write train and test.tsv.")],
) -> None:
    """Make the paper's splits: the Visual Genome regions whose images are in COCO's."""
    from sgret.parsing.training.corpora import write_examples
    from sgret.parsing.training.genome import region_examples, shared_images

    images = {
        out / f"{name}.tsv": shared_images(genome / "image_data.json", coco)
        for name, coco in (("train", train), ("test", test))
    }
    if set.intersection(*images.values()):
        raise InputError(f"{train} and {test} share images, so they are not two splits.")
    for path in images:
        _check_new(path)
    for path, chosen in images.items():
        only = path.stem == "train"
        regions = list(
            region_examples(genome / "region_graphs.json", mentioned_only=only, images=chosen)
        )
        write_examples(path, regions)
        typer.echo(f"Wrote {count(len(regions), 'region')} to {safe(path)}.")


def _check_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} already exists. Name a new one.")
    path.parent.mkdir(parents=True, exist_ok=True)

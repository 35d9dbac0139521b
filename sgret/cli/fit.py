"""`sgret fit`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sgret.cli import reports
from sgret.cli.arguments import EncoderFolder
from sgret.cli.terminal import print_table, progress_bar, safe
from sgret.extras import require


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

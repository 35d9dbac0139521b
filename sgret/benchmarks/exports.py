"""A comparison as files: TREC runs and judgements, and a recall curve."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import numpy as np

from sgret.benchmarks.retrieval import RUN_DEPTH, Comparison


def write_trec(comparison: Comparison, folder: Path) -> None:
    """Write `queries.tsv`, `qrels.txt` and a `RANKER.run` for each ranker, without scores of 0."""

    def write(name: str, lines: Iterable[str]) -> None:
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    folder.mkdir(parents=True, exist_ok=True)
    names = [quote(name) for name in comparison.names]  # TREC's fields end at a space.
    write("queries.tsv", (f"q{q}\t{' '.join(t.split())}" for q, t in enumerate(comparison.queries)))
    write("qrels.txt", (f"q{q} 0 {names[image]} 1" for q, image in enumerate(comparison.right)))
    for ranker, run in comparison.runs.items():
        lines = (
            f"q{q} Q0 {names[image]} {place} {score!r} {ranker}"
            for q, row in enumerate(zip(run.images.tolist(), run.scores.tolist(), strict=True))
            for place, (image, score) in enumerate(zip(*row, strict=True), 1)
            if score
        )
        write(f"{ranker}.run", lines)


def draw_curve(comparison: Comparison, path: Path) -> None:
    """Draw each ranker's Recall@k against k, in the format that the file's ending names."""
    from matplotlib.figure import Figure

    cutoffs = np.arange(1, min(RUN_DEPTH // 2, len(comparison.names)) + 1)
    figure = Figure(figsize=(6.4, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    for ranker, run in comparison.runs.items():
        recalls = [100 * run.ranks.recall(k).mean() for k in cutoffs.tolist()]
        axes.plot(cutoffs, recalls, label=ranker, linewidth=2.2 if ranker == "default" else 1.1)
    task = comparison.task
    title = f"{task.dataset}, {task.split} split, {len(comparison.names):,} images"
    axes.set(xscale="log", xlabel="k", ylabel="Recall@k, %", title=title)
    ticks = [k for k in (1, 2, 5, 10, 20, 50) if k <= cutoffs[-1]]
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.grid(alpha=0.3)
    axes.legend()
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)

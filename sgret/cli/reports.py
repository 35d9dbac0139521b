"""Benchmark reports as tables."""

from collections.abc import Callable, Sequence
from typing import Any

import typer

from sgret.cli.terminal import print_table, safe

Report = dict[str, Any]

_COLUMNS = {"recall@1": "R@1", "recall@5": "R@5", "recall@10": "R@10", "mrr": "MRR"}
_NAMES = {
    "schuster": "the Schuster set",
    "coco": "COCO captions",
    "flickr30k": "Flickr30k",
    "visual-genome": "Visual Genome",
    "demo": "the bundled demo",
    "photos": "COCO photographs",
}
_PROTOCOLS = {
    "paper": "region descriptions as queries against the images' human graphs",
    "held-out": "descriptions held out as queries against the remaining ones",
    "paragraphs": "descriptions held out as queries against the rest, joined into one paragraph",
    "captioned": "people's captions as queries against a model's",
}

_SCALE_ROWS = [
    ("build_per_second", "sgret index, descriptions a second", ",.0f"),
    ("peer_per_second", "  Flan-T5-base, parsing alone", ",.1f"),
    ("build_mb", "Its peak, MB", ",.0f"),
    ("index_mb", "The index, MB", ",.0f"),
    ("update_ms", "Adding ten images, whole process, ms", ",.0f"),
    ("warm_ms", "Warm query, ms", ".1f"),
    ("paper_warm_ms", "  with --scorer paper", ".1f"),
    ("flat_warm_ms", "  MiniLM and flat FAISS on {peer_images:,}", ".1f"),
    ("bm25_warm_ms", "  bm25s", ".1f"),
    ("agreement", "Exhaustive top ten found, {checked} queries", ".1%"),
    ("process_ms", "Whole sgret query process, ms", ",.0f"),
    ("demo_process_ms", "  on the demo", ",.0f"),
    ("process_mb", "Its peak, MB", ",.0f"),
]


def percent(share: float) -> str:
    """Return a share as a percentage with one decimal."""
    return f"{100 * share:.1f}"


def _with_interval(share: float, bounds: Sequence[float]) -> str:
    return f"{percent(share)} ({percent(bounds[0])}, {percent(bounds[1])})"


def _heading(report: Report, text: str) -> None:
    typer.echo(text + ("" if report["amr"] else " Parsed without AMR."))


def _skipped(report: Report) -> None:
    for name, reason in report["skipped"].items():
        typer.echo(f"Skipped {name}: {reason}")


def _retrieval(report: Report) -> None:
    stand_in = ", a stand-in for the paper's Schuster sets" if report["stand_in"] else ""
    typer.echo(f"Data set: {report['dataset']} ({_NAMES[report['dataset']]}{stand_in})")
    sizes = f"{report['images']:,} images, {report['queries']:,} queries"
    _heading(report, f"Split: {report['split']}, {sizes}; {_PROTOCOLS[report['protocol']]}.")
    rows = [
        [
            name,
            *(_with_interval(result[m], report["intervals"][name][m]) for m in _COLUMNS),
            f"{result['median_rank']:g}",
        ]
        for name, result in report["results"].items()
    ]
    gain = report["gain"]
    gains = [_with_interval(gain["means"][m], gain["intervals"][m]) for m in _COLUMNS]
    typer.echo()
    print_table([["Ranker", *_COLUMNS.values(), "Median rank"], *rows, ["gain", *gains, ""]])
    typer.echo(f"\nPercentages with 95% intervals. The gain is default less {gain['over']}.")
    tuned = report["baselines_tuned_on"]
    typer.echo(
        f"Text baselines are {'tuned on dev' if tuned else 'untuned: there is no dev split'}."
    )
    _skipped(report)


def _pictures(report: Report) -> None:
    _retrieval(report)
    seconds, model = report["seconds_a_picture"], safe(report["model"])
    typer.echo(f"Indexing took {seconds:.2f} s a picture, with {model} on the {report['device']}.")


def _swaps(report: Report) -> None:
    _heading(report, f"Errors in %, {report['split']} split. The minimal pairs are model-written.")
    results = report["results"]
    rankers = list(next(iter(results.values()))["errors"])
    rows = [
        [kind, str(result["pairs"]), *(percent(result["errors"][ranker]) for ranker in rankers)]
        for kind, result in results.items()
    ]
    print_table([["Kind", "Pairs", *rankers], *rows])
    _skipped(report)


def _parsing(report: Report) -> None:
    name = (
        f"FACTUAL, {report['split']} split" if report["dataset"] == "factual" else report["dataset"]
    )
    _heading(report, f"{safe(name)}, {report['descriptions']:,} descriptions.")
    shares = {"tuple_f": "Tuple F", "spice": "SPICE", "graph_match": "Whole graph"}
    _parsers(report, shares, {"failed": ("Failed", ".2%"), "per_second": ("A second", ".0f")})
    if found := report.get("retrieval"):
        sizes = f"{found['images']:,} images, {found['queries']:,} queries"
        typer.echo(f"\nThe paper's score on {_NAMES[found['dataset']]}, {sizes}.")
        shares = {"recall@5": "R@5", "recall@10": "R@10"}
        _parsers(found, shares, {"median_rank": ("Median rank", "g")})
    typer.echo("\nPercentages with 95% intervals. A gain is the first column's, less sgret's.")
    _skipped(report)


def _parsers(report: Report, shares: dict[str, str], others: dict[str, tuple[str, str]]) -> None:
    first, rows = next(iter(shares)), []
    for name, result in report["results"].items():
        cells = [_with_interval(result[m], report["intervals"][name][m]) for m in shares]
        gain = result[first] - report["results"]["sgret"][first]
        cells.append("" if name == "sgret" else _with_interval(gain, report["gains"][name][first]))
        rows.append([safe(name), *cells, *(format(result[m], f) for m, (_, f) in others.items())])
    print_table([["Parser", *shares.values(), "Gain", *(h for h, _ in others.values())], *rows])


def _captions(report: Report) -> None:
    _heading(report, f"In %, {report['split']} split. The constructions are model-written.")
    results = report["results"]
    checks = dict.fromkeys(check for found in results.values() for check in found)
    rows = [[c, *(percent(r[c]) if c in r else "" for r in results.values())] for c in checks]
    print_table([["Check", *map(safe, results)], *rows])
    _skipped(report)


def _scale(report: Report) -> None:
    found = report["results"]
    typer.echo(
        f"{report['images']:,} synthetic images of one description, on {report['cores']} cores."
    )
    rows = [[label.format(**report), format(found[key], form)] for key, label, form in _SCALE_ROWS]
    print_table([["Measure", "Value"], *rows])
    typer.echo(f"The build's figures are from when {safe(report['index'])} was made.")


def _figures(title: str, columns: dict[str, tuple[str, str]]) -> Callable[[Report], None]:
    """Return a printer of results whose columns are keys, each with its heading and format."""

    def print_report(report: Report) -> None:
        _heading(report, title.format(**report))
        rows = [
            [
                name,
                *(
                    format(result[key], form) if key in result else ""
                    for key, (_, form) in columns.items()
                ),
            ]
            for name, result in report["results"].items()
        ]
        print_table([["", *(heading for heading, _ in columns.values())], *rows])

    return print_report


PRINTERS = {
    "retrieval": _retrieval,
    "pictures": _pictures,
    "serving": _figures(
        "Searches of {images:,} COCO images by number of clients, which share the {cores} cores.",
        {
            "per_second": ("A second", ".1f"),
            "median_ms": ("Median, ms", ".0f"),
            "p95_ms": ("95th percentile, ms", ".0f"),
            "errors": ("Errors", "d"),
        },
    ),
    "swaps": _swaps,
    "parsing": _parsing,
    "captions": _captions,
    "scale": _scale,
    "speed": _figures(
        "Parsing on {cores} cores. The first row is FACTUAL's {descriptions:,}, within Python.",
        {
            "per_second": ("Descriptions a second", ".1f"),
            "ratio": ("Ratio", ".1f"),
            "peak_mb": ("Peak MB", ".0f"),
        },
    ),
    "prefilter": _figures(
        "COCO, {images:,} images, {queries:,} paraphrases from the {split} split of SugarCrepe++.",
        {
            "agreement": ("Exhaustive top ten found", ".1%"),
            "warm_ms": ("Warm query, ms", ".1f"),
            "process_ms": ("Whole process, ms", ".0f"),
            "process_mb": ("Peak MB", ".0f"),
        },
    ),
}

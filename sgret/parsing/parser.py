"""Text to AMR to scene graph."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sgret.gpu import devices
from sgret.options import Device, StrPath
from sgret.parallel import batches, on_threads
from sgret.parsing.amr import tree
from sgret.parsing.folders import parser_folder
from sgret.parsing.graph import SceneGraph
from sgret.parsing.stages import Backend, Stages
from sgret.parsing.text import MAX_DESCRIPTION_CHARACTERS, check, normalise, split
from sgret.progress import Progress, silent

_SENTENCES_PER_STEP = 512
_WORD = re.compile(r"(?<![a-z0-9])[a-z0-9]{1,45}(?![a-z0-9])")  # Longer runs are not language.


@dataclass(frozen=True, slots=True)
class Sentence:
    """One folded sentence and its parse. The graph is empty where parsing failed."""

    text: str
    amr: str | None
    graph: SceneGraph


@dataclass(frozen=True, slots=True)
class Parse:
    """A text and the parses of its sentences."""

    text: str
    sentences: tuple[Sentence, ...]

    @property
    def amr(self) -> str | None:
        """The AMR of the whole text in PENMAN, or None if no sentence has one."""
        return tree.join([sentence.amr for sentence in self.sentences if sentence.amr])

    @property
    def graph(self) -> SceneGraph:
        """The facts of all sentences."""
        return SceneGraph.of(fact for s in self.sentences for fact in s.graph.statements())

    def fields(self) -> dict[str, object]:
        """Return the parse as `sgret parse --json` prints it."""
        tuples = (graph := self.graph).tuples()
        return {
            "text": self.text,
            "amr": self.amr,
            "objects": [fields[0] for fields in tuples if len(fields) == 1],
            "attributes": [fields for fields in tuples if len(fields) == 2],
            "relations": [fields for fields in tuples if len(fields) == 3],
            "graph": str(graph),
        }


class Parser:
    """The shipped parser, or the one in `folder`. Safe across threads.

    >>> str(Parser().parse("A man is riding a brown horse.").graph)
    'horse, brown; man, ride, horse'

    With `use_amr=False` the second stage reads the text alone, and parses have no AMR.
    """

    def __init__(
        self, folder: StrPath | None = None, *, use_amr: bool = True, device: Device = "cpu"
    ) -> None:
        self.device = devices.torch_device(device)
        self.backend: Backend = Stages(parser_folder(folder), use_amr, self.device)

    @property
    def identity(self) -> str:
        """A hash that two parsers share only if they run the same models."""
        return self.backend.identity

    def parse(self, text: str) -> Parse:
        """Parse one text."""
        check(text, "text", MAX_DESCRIPTION_CHARACTERS)
        return next(self.parse_all([text]))

    def parse_all(self, texts: Iterable[str], progress: Progress = silent) -> Iterator[Parse]:
        """Parse texts in order, in batches, and each distinct sentence once."""
        if isinstance(texts, str):
            raise TypeError("`parse_all` takes a list of texts, and `parse` one.")
        pending = [(text, split(text)) for text in texts]
        distinct = list(dict.fromkeys(part for _, parts in pending for part in parts))
        size = devices.STEP if self.device else _SENTENCES_PER_STEP
        steps = on_threads(self.parse_step, batches(distinct, size))
        progress("Parsing", 0, len(distinct))
        known: dict[str, Sentence] = {}
        for text, parts in pending:
            while not all(part in known for part in parts):
                known.update((sentence.text, sentence) for sentence in next(steps))
                progress("Parsing", len(known), len(distinct))
            yield Parse(text, tuple(known[part] for part in parts))

    def parse_step(self, texts: Sequence[str]) -> list[Sentence]:
        """Parse one batch of the distinct sentences that `text.split` returned."""
        normal = {text: normalise(text) for text in texts}
        readable = list(dict.fromkeys(t for t in normal.values() if _WORD.search(t)))
        parsed = dict(zip(readable, self.backend.run(readable), strict=True))
        return [Sentence(t, *parsed.get(n, (None, SceneGraph()))) for t, n in normal.items()]

"""Facts drawn as SVG: trees that run left to right, from an object to what is said of it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

from sgret.parsing.graph import Tuple, unmarked, write_fields
from sgret.parsing.meaning.facts import Kind
from sgret.parsing.meaning.reading import read
from sgret.parsing.parser import Parse

_ROW, _HEIGHT, _GAP, _MARGIN, _PADDING, _LETTER = 36, 26, 22, 6, 20, 7.4
_DEEPEST = 3  # Relations in a row. A longer chain goes on as a tree of its own.
_LONGEST_LABEL = 40
_COLOURS = {"object": "#fde3cf", "attribute": "#dcf1df", "relation": "#dfe7fd"}
_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True)
class _Node:
    label: str
    kind: str
    fact: Tuple
    repeated: bool = False  # An object that stands in full elsewhere.
    children: list["_Node"] = field(default_factory=list)


def facts_of(parse: Parse) -> list[Tuple]:
    """Return a text's facts as a search reads them, with its counts and denials."""
    facts = (fact for sentence in parse.sentences for fact in read(sentence).facts)
    return [fact.shown() for fact in facts if fact.kind >= Kind.OBJECT]


def draw(facts: Iterable[Tuple], lit: Collection[Tuple] = ()) -> str:
    """Return an SVG document. Each node has its fact in `data-fact`, and the class `lit` if so.

    >>> draw([("man", "ride", "horse"), ("horse", "brown")]).count("<text")
    4
    """
    facts = list(dict.fromkeys(facts))
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "class": "graph"})
    svg.attrib |= {"font-family": "sans-serif", "font-size": "13", "text-anchor": "middle"}
    SubElement(svg, "title").text = _plain(write_fields(facts))
    canvas = _Canvas(svg, set(lit))
    for tree in _trees(facts):
        canvas.place(tree, _MARGIN)
    width, height = (
        canvas.right + _MARGIN,
        max(canvas.rows * _ROW - _ROW + _HEIGHT, 0) + 2 * _MARGIN,
    )
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    return tostring(svg, encoding="unicode")


def _trees(facts: list[Tuple]) -> list[_Node]:
    said: defaultdict[str, list[Tuple]] = defaultdict(list)
    absent = {f[0].removeprefix("no "): f[0] for f in facts if f[0].startswith("no ")}
    for fields in facts:
        said[fields[0].removeprefix("no ")] += [fields] * (len(fields) > 1)
    targets = {fields[2] for fields in facts if len(fields) == 3}
    placed: set[str] = set()

    def tree(name: str, depth: int) -> _Node:
        shown = unmarked(absent.get(name, name))
        node = _Node(shown, "object", (shown,))
        if name in placed or (depth >= _DEEPEST and said.get(name)):
            node.repeated = True
            return node
        placed.add(name)
        for fields in said.get(name, ()):
            kind = "relation" if len(fields) == 3 else "attribute"
            below = [tree(target, depth + 1) for target in fields[2:]]
            node.children.append(_Node(fields[1], kind, tuple(map(unmarked, fields)), False, below))
        return node

    return [tree(name, 0) for name in sorted(said, key=targets.__contains__) if name not in placed]


class _Canvas:
    def __init__(self, svg: Element, lit: set[Tuple]) -> None:
        self._lines = SubElement(svg, "g", {"class": "lines", "fill": "none", "stroke": "#8a8f98"})
        self._svg, self._lit, self.rows, self.right = svg, lit, 0, 0

    def place(self, node: _Node, x: int) -> int:
        """Draw a node level with the middle of its children, and return that level."""
        label = _plain(node.label[:_LONGEST_LABEL]) + "…" * (len(node.label) > _LONGEST_LABEL)
        letters = sum(
            1 + (unicodedata.east_asian_width(c) in "WF" or c in "mw") * 0.6 for c in label
        )
        end = x + round(_LETTER * letters) + _PADDING
        group = SubElement(self._svg, "g", {"data-fact": _plain(write_fields([node.fact]))})
        levels = [self.place(child, end + _GAP) for child in node.children]
        if not levels:
            levels, self.rows = [_MARGIN + _HEIGHT // 2 + self.rows * _ROW], self.rows + 1
        y, self.right = (levels[0] + levels[-1]) // 2, max(self.right, end)
        for child, level in zip(node.children, levels, strict=False):
            bend, tip = end + _GAP // 2, end + _GAP
            arrow = "m-5 -4l5 4l-5 4" * (child.kind != "attribute")
            SubElement(
                self._lines, "path", d=f"M{end} {y}C{bend} {y} {bend} {level} {tip} {level}{arrow}"
            )
        group.set("class", node.kind + " lit" * (node.fact in self._lit and not node.repeated))
        box = {"x": x, "y": y - _HEIGHT // 2, "width": end - x, "height": _HEIGHT}
        box["rx"] = 5 if node.kind == "object" else _HEIGHT // 2
        paint = {"fill": _COLOURS[node.kind], "stroke": "#8a8f98"}
        paint |= {"stroke-dasharray": "3 3"} if node.repeated else {}
        SubElement(group, "rect", {name: str(value) for name, value in box.items()} | paint)
        SubElement(group, "text", x=str((x + end) // 2), y=str(y + 4), fill="#1c1e21").text = label
        return y


def _plain(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)

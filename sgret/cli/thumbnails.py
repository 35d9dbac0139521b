"""Pictures in terminals that speak kitty's protocol or iTerm2's."""

import base64
import io
import os
import sys
from collections.abc import Iterator

from sgret.retrieval.hits import Hit
from sgret.views.cards import thumbnail

_SIDE, _ROWS = 320, 8
_KITTY_PIECE = 4096


def show(hit: Hit) -> None:
    """Print a hit's picture, if it has one and the terminal can show it."""
    term, program = os.environ.get("TERM", ""), os.environ.get("TERM_PROGRAM", "")
    kitty = term in ("xterm-kitty", "xterm-ghostty")
    iterm = (
        program in ("iTerm.app", "WezTerm", "mintty") or os.environ.get("LC_TERMINAL") == "iTerm2"
    )
    # A multiplexer inherits the terminal's variables, but does not pass its pictures on.
    able = sys.stdout.isatty() and (kitty or iterm) and not term.startswith(("screen", "tmux"))
    if able and (picture := thumbnail(hit, _SIDE)):
        picture.save(file := io.BytesIO(), "PNG", compress_level=1)
        data = base64.b64encode(file.getvalue()).decode()
        inline = f"\x1b]1337;File=inline=1;size={file.tell()};height={_ROWS}:{data}\a"
        print("    ", *_kitty(data) if kitty else [inline], sep="", flush=True)


def _kitty(data: str) -> Iterator[str]:
    for at in range(0, len(data), _KITTY_PIECE):
        first = "" if at else f"a=T,f=100,q=2,r={_ROWS},"
        more = int(at + _KITTY_PIECE < len(data))
        yield f"\x1b_G{first}m={more};{data[at : at + _KITTY_PIECE]}\x1b\\"

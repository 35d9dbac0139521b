"""Write the mean of two runs' weights as a parser: `python recipe/average.py RUN RUN OUT`."""

import sys
from pathlib import Path

from sgret.parsing.card import CHECKPOINT, read_card
from sgret.parsing.checkpoints.pretrained import load_model, load_pretrained
from sgret.parsing.export import export

if __name__ == "__main__":
    first, second, out = map(Path, sys.argv[1:])
    model, tokenizer = load_pretrained(first / CHECKPOINT)
    other = load_model(second / CHECKPOINT).state_dict()
    model.load_state_dict({name: (w + other[name]) / 2 for name, w in model.state_dict().items()})
    export(model, tokenizer, read_card(first), out)

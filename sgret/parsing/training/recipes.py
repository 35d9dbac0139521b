"""The settings of a training run, and the presets."""

from dataclasses import dataclass
from typing import Literal

from sgret.options import Linearization, Preset, Reads, Task


@dataclass(frozen=True, slots=True)
class Recipe:
    base: str = "google-t5/t5-small"  # A T5 or BART, by hub name or folder.
    task: Task = "joint"
    reads: Reads = "both"
    linearization: Linearization = "outline"
    epochs: float = 3
    batch: int = 80
    # AdamW's rate is relative to each weight matrix's size, and warms up and then falls to zero.
    # Adafactor's is absolute and constant.
    optimizer: Literal["adamw", "adafactor"] = "adamw"
    rate: float = 4e-3
    weight_decay: float = 0.0
    dropout: float = 0.0
    max_tokens: int = 192
    shrink: bool = True  # Cut a T5 down to two decoder layers and the vocabulary of the data.
    augment: bool = True
    seed: int = 0


PRESETS: dict[Preset, Recipe] = {
    "small": Recipe(),
    "teacher": Recipe("google/flan-t5-base", epochs=5, rate=1.5e-3, dropout=0.1, shrink=False),
    "paper": Recipe(
        "google-t5/t5-base",
        task="graph",
        reads="amr",
        linearization="dfs",
        epochs=5,
        batch=16,
        optimizer="adafactor",
        rate=5e-5,
        weight_decay=1e-4,
        dropout=0.1,
        max_tokens=1024,
        shrink=False,
        augment=False,
    ),
}

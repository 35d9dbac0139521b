"""Descriptions from a vision-language model, on torch."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
import transformers
from PIL.Image import Image as Picture

from sgret.errors import ModelError, cause
from sgret.gpu.batching import Shrinking
from sgret.gpu.devices import has_bfloat16
from sgret.gpu.loading import cache_first
from sgret.parallel import cores

_PROMPT, _TOKENS = "Write a caption for this photo.", 48  # The best of three on dev.
_CPU_STEP, _GPU_STEP = 4, 64
_PREAMBLE = re.compile(
    r"(in (this|the) (image|picture|photo),? (we|i) can see|(this|the) (image|picture|photo) "
    r"(shows|depicts|features|captures|displays|contains|is of)|in (this|the) (image|picture),?) ",
    re.IGNORECASE,
)


class Captioner:
    """A chat model with vision, or a captioning model, by its folder or hub name."""

    def __init__(self, name: str, device: str | None) -> None:
        self.step = _GPU_STEP if device else _CPU_STEP
        try:
            self._processor, self._model = cache_first(name, partial(_load, name, device))
        except Exception as error:  # Each file format's library raises its own kinds.
            raise ModelError(f"Cannot load the captioning model {name}: {cause(error)}.") from error
        self._shrinking = Shrinking(self._generate)

    def describe(self, pictures: Sequence[Picture]) -> list[str]:
        """Return a caption for each picture."""
        torch.set_num_threads(cores())  # Loading a parser can set it to one.
        return list(map(tidied, self._shrinking(pictures)))

    def _generate(self, pictures: Sequence[Picture]) -> list[str]:
        processor, model = self._processor, self._model
        if chat := bool(getattr(processor, "chat_template", None)):
            turn = {
                "role": "user",
                "content": [{"type": "image"}, {"type": "text", "text": _PROMPT}],
            }
            prompts = [processor.apply_chat_template([turn], add_generation_prompt=True)]
            images = [[picture] for picture in pictures]
            options = {"padding": True, "padding_side": "left", "return_tensors": "pt"}
            inputs = processor(text=prompts * len(images), images=images, **options)
        else:
            inputs = processor(images=list(pictures), return_tensors="pt")
        inputs = inputs.to(model.device, model.dtype)
        outputs = model.generate(**inputs, max_new_tokens=_TOKENS, do_sample=False)
        asked = inputs["input_ids"].shape[1] if chat and not model.config.is_encoder_decoder else 0
        return list(processor.batch_decode(outputs[:, asked:], skip_special_tokens=True))


def tidied(output: str) -> str:
    """Return a model's whole, distinct sentences, without the words that speak of the picture.

    >>> tidied(" The image shows a dog on a rug. It is red. It is red. The dog is")
    'A dog on a rug. It is red.'
    """
    sentences = re.split(r"(?<=[.!?])\s+|\n+", output.strip())
    whole = [each for each in sentences if each.endswith((".", "!", "?"))] or sentences[:1]
    plain = (_PREAMBLE.sub("", each.strip(), count=1) for each in whole)
    return " ".join(dict.fromkeys(each[:1].upper() + each[1:] for each in plain))


def _load(name: str, device: str | None, **options: bool) -> tuple[Any, Any]:
    processor = transformers.AutoProcessor.from_pretrained(name, **options)
    if hasattr(processor.image_processor, "do_image_splitting"):
        processor.image_processor.do_image_splitting = False  # Tiles cost 17 times as much.
    model = transformers.AutoModelForImageTextToText.from_pretrained(
        name, dtype=torch.bfloat16 if has_bfloat16(device or "cpu") else torch.float32, **options
    )
    return processor, model.to(device or "cpu")

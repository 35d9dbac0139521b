"""A transformers T5 from CTranslate2's `model.bin`, so that one file serves both."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import torch
import transformers

_DTYPES = ("float32", "int8", "int16", "int32", "float16")
_SELF, _CROSS, _FEED = "0.SelfAttention", "1.EncDecAttention", "DenseReluDense"


def read_variables(path: Path) -> dict[str, Any]:
    """Return the tensors of a `model.bin` by name, with int8 weights scaled back."""
    with path.open("rb") as file:
        _number(file), _string(file), _number(file)  # Version, kind and revision.
        found = {}
        for _ in range(_number(file)):
            name, shape = _string(file), [_number(file) for _ in range(_number(file, "B"))]
            dtype = _DTYPES[_number(file, "B")]
            data = np.frombuffer(file.read(_number(file)), dtype)
            found[name] = torch.tensor(data).reshape(shape)
        for name in [name for name in found if f"{name}_scale" in found]:
            found[name] = found[name] / found[f"{name}_scale"][:, None]
        for _ in range(_number(file)):
            alias = _string(file)
            found[alias] = found[_string(file)]
    return found


def _number(file: BinaryIO, kind: str = "I") -> int:
    return int(struct.unpack(kind, file.read(struct.calcsize(kind)))[0])


def _string(file: BinaryIO) -> str:
    return file.read(_number(file, "H"))[:-1].decode()


def t5_of(found: dict[str, Any]) -> Any | None:
    """Return the T5 that the variables are of; None if they are of a BART."""
    if (bias := found.get("encoder/layer_0/self_attention/relative_attention_bias")) is None:
        return None
    gated = "encoder/layer_0/ffn/linear_0_noact/weight" in found
    embeddings = found["decoder/embeddings/weight"]
    state, layers = {"shared.weight": embeddings}, {}
    for side in ("encoder", "decoder"):
        layers[side] = sum(n.startswith(side) and n.endswith("ffn/linear_1/weight") for n in found)
        state[f"{side}.embed_tokens.weight"] = embeddings
        state[f"{side}.final_layer_norm.weight"] = found[f"{side}/layer_norm/gamma"]
        for number in range(layers[side]):
            layer = {n.removeprefix(f"{side}/layer_{number}/"): v for n, v in found.items()}
            for name, weights in _layer(layer, number == 0, gated).items():
                state[f"{side}.block.{number}.layer.{name}.weight"] = weights
    config = transformers.T5Config(
        vocab_size=len(embeddings),
        d_model=embeddings.shape[1],
        d_kv=len(state[f"encoder.block.0.layer.{_SELF}.q.weight"]) // bias.shape[1],
        d_ff=len(found["encoder/layer_0/ffn/linear_0/weight"]),
        num_layers=layers["encoder"],
        num_decoder_layers=layers["decoder"],
        num_heads=bias.shape[1],
        relative_attention_num_buckets=len(bias),
        feed_forward_proj="gated-gelu" if gated else "relu",
    )
    model = transformers.T5ForConditionalGeneration(config)
    model.lm_head.weight = torch.nn.Parameter(torch.empty_like(embeddings))
    model.load_state_dict(state | {"lm_head.weight": found["decoder/projection/weight"]})
    return model.eval()


def _layer(found: dict[str, Any], first: bool, gated: bool) -> dict[str, Any]:
    fused = found["self_attention/linear_0/weight"].chunk(3)
    named = {f"{_SELF}.{part}": weights for part, weights in zip("qkv", fused, strict=True)}
    named[f"{_SELF}.o"] = found["self_attention/linear_1/weight"]
    named["0.layer_norm"] = found["self_attention/layer_norm/gamma"]
    if first:
        named[f"{_SELF}.relative_attention_bias"] = found["self_attention/relative_attention_bias"]
    if crosses := "attention/linear_0/weight" in found:
        named[f"{_CROSS}.q"] = found["attention/linear_0/weight"]
        named[f"{_CROSS}.k"], named[f"{_CROSS}.v"] = found["attention/linear_1/weight"].chunk(2)
        named[f"{_CROSS}.o"] = found["attention/linear_2/weight"]
        named["1.layer_norm"] = found["attention/layer_norm/gamma"]
    last = 1 + crosses
    named[f"{last}.layer_norm"] = found["ffn/layer_norm/gamma"]
    inner = {"wi_0": "linear_0", "wi_1": "linear_0_noact"} if gated else {"wi": "linear_0"}
    for name, linear in (inner | {"wo": "linear_1"}).items():
        named[f"{last}.{_FEED}.{name}"] = found[f"ffn/{linear}/weight"]
    return named

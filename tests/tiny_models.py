"""Models small enough to learn a few sentences by heart within a test."""

import json

import torch
import transformers
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import ByteLevel
from torch.nn.utils.rnn import pad_sequence

from sgret.parsing.card import SHIPPED

# One token a byte, in the order of BART's special tokens.
BART_TOKENS = ["<s>", "<pad>", "</s>", "<unk>", *sorted(ByteLevel.alphabet()), "<mask>"]


def bart(tokens):
    torch.manual_seed(0)
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 64}
    sides = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()}
    config = transformers.BartConfig(vocab_size=tokens, d_model=64, dropout=0.0, **sides)
    return transformers.BartForConditionalGeneration(config)


def bart_tokenizer(folder):
    folder.mkdir(exist_ok=True)
    (folder / "vocab.json").write_text(json.dumps({t: n for n, t in enumerate(BART_TOKENS)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    return transformers.BartTokenizer.from_pretrained(folder)


def t5(decoder_layers=1):
    torch.manual_seed(0)
    layout = json.loads((SHIPPED / "tokenizer.json").read_bytes())
    layout["model"]["vocab"] += [[piece, -1.0] for piece in ("▁(", "▁)", "▁,", "▁v:")]
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(json.dumps(layout)),
        pad_token="<pad>",
        eos_token="</s>",
        unk_token="<unk>",
    )
    config = transformers.T5Config(
        vocab_size=len(tokenizer),
        d_model=64,
        d_kv=16,
        d_ff=64,
        num_layers=1,
        num_decoder_layers=decoder_layers,
        num_heads=4,
        dropout_rate=0.0,
        decoder_start_token_id=0,
    )
    return transformers.T5ForConditionalGeneration(config), tokenizer


def memorise(model, start, pairs):
    """Train until the model writes each pair's target ids, after `start`, for its source ids."""

    def padded(rows, value):
        return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=value)

    pad, (sources, targets) = model.config.pad_token_id, zip(*pairs, strict=True)
    batch = {
        "input_ids": padded(sources, pad),
        "attention_mask": padded(sources, pad) != pad,
        "decoder_input_ids": padded([[start, *target[:-1]] for target in targets], pad),
        "labels": padded(targets, -100),
    }
    optimizer = torch.optim.Adam(model.parameters(), 5e-3)
    for _ in range(1000):
        if (loss := model(**batch).loss) < 0.05:
            return model
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    raise AssertionError("The tiny model did not learn its sentences.")

"""Give a wav2vec2 model the letters of a corpus."""

import json
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import torch
from transformers import Wav2Vec2CTCTokenizer, Wav2Vec2ForCTC

_BLANK, _UNKNOWN, _DIVIDER = "<pad>", "<unk>", "|"


def tokenizer_for(texts: Iterable[str], folder: Path) -> Wav2Vec2CTCTokenizer:
    letters = sorted(set().union(*texts) - {" ", _DIVIDER})
    symbols = [_BLANK, _UNKNOWN, _DIVIDER, *letters]
    file = folder / "vocab.json"
    file.write_text(json.dumps({symbol: index for index, symbol in enumerate(symbols)}))
    return Wav2Vec2CTCTokenizer(file, bos_token=None, eos_token=None)


def spellings(tokenizer: Wav2Vec2CTCTokenizer) -> list[str]:
    special = {_BLANK: "", _UNKNOWN: "", _DIVIDER: " "}
    symbols = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
    return [special.get(symbol, symbol) for symbol in symbols]


def replace_head(model: Wav2Vec2ForCTC, tokenizer: Wav2Vec2CTCTokenizer, known: list[str]) -> None:
    """Start each letter from the one that the model knew, or else from it without its accent.

    `known` is what each of the model's outputs wrote so far.
    """
    rows = {spelling.lower(): row for row, spelling in reversed(list(enumerate(known)))}
    if known:
        rows |= {_BLANK: model.config.pad_token_id or 0, _DIVIDER: rows.get(" ", -1)}
    old, new = model.lm_head, torch.nn.Linear(model.lm_head.in_features, len(tokenizer))
    with torch.no_grad():
        if known:
            new.weight.zero_()
            new.bias.fill_(old.bias.min().item())
        for symbol, index in tokenizer.get_vocab().items():
            plain = unicodedata.normalize("NFD", symbol)[0]
            if (row := rows.get(symbol, rows.get(plain, -1))) >= 0:
                new.weight[index] = old.weight[row]
                # Lower than the plain letter's, or the two would tie on every frame.
                new.bias[index] = old.bias[row] - int(symbol not in rows)
    model.lm_head = new
    model.config.update(
        {
            "vocab_size": len(tokenizer),
            "pad_token_id": tokenizer.pad_token_id,
            "bos_token_id": None,
            "eos_token_id": None,
        }
    )

"""Teach a parent's tokenizer the letters that it lacks, such as ñ and the apostrophe."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

from tokenizers import Tokenizer

from asr_worker.engine.errors import ModelError

_ALWAYS = "ñÑ'áéíóúü¿¡"
_MOST_NEW = 60


def _missing(tokenizer: Any, texts: Sequence[str]) -> list[str]:
    letters = dict.fromkeys([*_ALWAYS, *dict(Counter("".join(texts)).most_common())])
    unknown = tokenizer.unk_token_id
    return [e for e in letters if unknown in tokenizer(text_target=f"a{e}a").input_ids][:_MOST_NEW]


def add_missing(tokenizer: Any, texts: Sequence[str]) -> list[int]:
    """Give each the place of a rare piece that the texts never use, and return those places.

    A longer vocabulary would move the padding token, which Marian's runtime needs last.
    """
    if not (missing := _missing(tokenizer, texts)):
        return []
    used = {*tokenizer.all_special_ids, *tokenizer.added_tokens_decoder}
    for at in range(0, len(texts), 10_000):
        some = list(texts[at : at + 10_000])
        for encoded in (tokenizer(some), tokenizer(text_target=some)):
            used.update(chain.from_iterable(encoded.input_ids))
    pieces = sorted(tokenizer.get_vocab().items(), key=lambda each: -each[1])
    spare = [(piece, at) for piece, at in pieces if at not in used and len(piece) > 2]
    spare = [each for each in spare if each[0].lstrip("▁").isalpha()][: len(missing)]
    if hasattr(tokenizer, "spm_target"):
        for letter, (piece, at) in zip(missing, spare, strict=False):
            tokenizer.encoder[letter], tokenizer.decoder[at] = tokenizer.encoder.pop(piece), letter
    elif (state := json.loads(tokenizer.backend_tokenizer.to_str()))["model"]["type"] == "Unigram":
        for letter, (_, at) in zip(missing, spare, strict=False):
            state["model"]["vocab"][at][0] = letter
        tokenizer.backend_tokenizer.model = Tokenizer.from_str(json.dumps(state)).model
    else:
        spare = []
    if lost := {"ñ", "'"} & set(_missing(tokenizer, [])):
        raise ModelError(f"its tokenizer cannot write {' or '.join(sorted(lost))}")
    return [at for _, at in spare]

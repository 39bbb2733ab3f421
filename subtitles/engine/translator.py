"""Translate Spanish with a Marian, NLLB or T5 model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ctranslate2
from tqdm import tqdm
from transformers import AutoTokenizer

from asr_worker.engine import sources
from asr_worker.engine.errors import ModelError
from speech.spelling import tidy
from subtitles.engine import converted

FAMILIES = {"marian": "Marian", "m2m_100": "NLLB", "t5": "T5", "mt5": "T5"}
BEAMS, NO_REPEATS_OF, LONGEST_TOKENS = 4, 6, 400
_VARIETIES = {"quy": "Ayacucho", "quz": "Cusco", "qxp": "Puno"}


@dataclass(frozen=True)
class Direction:
    """How a model is told which language to write, and the variety that it then writes."""

    language: str
    variety: str
    before_source: str = ""
    first_token: str = ""

    @classmethod
    def of(cls, source: sources.Source, tokenizer: Any) -> Direction:
        file = source.folder / sources.TRANSLATOR
        about = json.loads(file.read_bytes()) if file.exists() else {}
        language, known = source.language or about.get("language", ""), tokenizer.get_vocab()
        variety = about.get("variety") or _VARIETIES.get(language[:3], "")
        if "spa_Latn" in known:
            tokenizer.src_lang = "spa_Latn"
        if language and "spa_Latn" in known and language in known:
            return cls(language, variety, first_token=language)
        if tags := [each for each in (f">>{language}<<", f"<2{language}>") if each in known]:
            return cls(language, variety, before_source=f"{tags[0]} ")
        if language:
            raise ModelError(f"it does not write {language}")
        if any(each.startswith((">>", "<2", "spa_Latn")) for each in known):
            raise ModelError("it writes several languages: name one after a colon, as in :quy_Latn")
        return cls(language, variety)


def translation_model(name: str, cache: Path) -> sources.Source:
    source = sources.locate(name, cache)
    if source.config.get("model_type") not in FAMILIES:
        raise ModelError("it is not a Marian, NLLB or T5 translation model")
    return source


def most_tokens(given: int) -> int:
    """A weak model can go on without end."""
    return min(2 * given + 12, LONGEST_TOKENS)


class Translator:
    """Any number of threads may use it at once."""

    def __init__(self, name: str, cache: Path) -> None:
        with sources.explained(name):
            source = translation_model(name, cache)
            folder = str(converted.converted(source, cache))
            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.name, self.direction = source.name, Direction.of(source, self.tokenizer)
            self.model = ctranslate2.Translator(
                folder, intra_threads=converted.threads(), **converted.runtime_settings()
            )

    def _batch(self, sources: list[list[str]]) -> list[str]:
        first = [self.direction.first_token] * bool(self.direction.first_token)
        results = self.model.translate_batch(
            sources,
            [first] * len(sources),
            beam_size=BEAMS,
            no_repeat_ngram_size=NO_REPEATS_OF,
            disable_unk=True,
            max_input_length=LONGEST_TOKENS,
            max_decoding_length=most_tokens(max(map(len, sources))),
        )
        ids = [self.tokenizer.convert_tokens_to_ids(e.hypotheses[0][len(first) :]) for e in results]
        return [tidy(self.tokenizer.decode(each, skip_special_tokens=True)) for each in ids]

    def all(self, texts: Sequence[str]) -> list[str]:
        """Sentences with as many tokens go together, so that none depends on the others."""
        by_length: dict[int, dict[str, list[str]]] = {}
        for text in texts:
            ids = self.tokenizer.encode(self.direction.before_source + text)
            by_length.setdefault(len(ids), {})[text] = self.tokenizer.convert_ids_to_tokens(ids)
        found: dict[str, str] = {}
        for group in tqdm(by_length.values(), leave=False, disable=len(texts) == 1 or None):
            items = list(group.items())
            for at in range(0, len(items), 16):
                batch = dict(items[at : at + 16])
                found.update(zip(batch, self._batch(list(batch.values())), strict=True))
        return [found[each] for each in texts]

    def __call__(self, text: str) -> str:
        return self.all([text])[0]

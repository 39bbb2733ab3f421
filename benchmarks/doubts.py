"""What a model's confidence and mismatch are worth on qxp-radio: `-m benchmarks.doubts MODEL`."""

import csv
import sys
from collections import Counter
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import fmean, median

import numpy as np
import platformdirs
from rapidfuzz.distance import Levenshtein

from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.words import Word, sentence
from speech import audio
from speech.comparing import mismatch, misread_from
from speech.spelling import bare

RADIO = Path(__file__).resolve().parents[2] / "shared/data/qxp-radio"


def errors_of(words: list[Word], said: str) -> list[tuple[Word, int]]:
    """An error at a space counts against the word before it."""
    ends = list(accumulate(len(word.text) + 1 for word in words))
    places = [edit.src_pos for edit in Levenshtein.editops(sentence(words), said)]
    counts = Counter(np.searchsorted(ends, places, "right").clip(max=len(words) - 1).tolist())
    return [(word, counts[index]) for index, word in enumerate(words)]


def confidence(heard: dict[str, list[Word]]) -> None:
    rows = [each for said, words in heard.items() for each in errors_of(words, said)]
    rows.sort(key=lambda each: each[0].confidence)
    fifth = rows[: len(rows) // 5]
    errors, letters = (
        sum(map(amount, fifth)) / sum(map(amount, rows))
        for amount in (lambda each: each[1], lambda each: len(each[0].text))
    )
    print(f"The least confident fifth of {len(rows)} words, below {fifth[-1][0].confidence}:")
    print(f"  {errors:.1%} of the character errors, in {letters:.1%} of the letters")
    drafts = sorted(
        (fmean(w.confidence for w in words), Levenshtein.normalized_distance(sentence(words), said))
        for said, words in heard.items()
        if words
    )
    for quarter in np.array_split(np.array(drafts), 4):
        print("  drafts with a confidence of {:.2f} have a CER of {:.0%}".format(*quarter.mean(0)))


def flags(heard: dict[str, list[Word]]) -> None:
    texts = {said: sentence(words) for said, words in heard.items()}
    right = [mismatch(said, text) for said, text in texts.items()]
    pairs = [(said, other) for said in texts for other in texts if other != said]
    alike = [(said, other) for said, other in pairs if 0.75 < len(other) / len(said) < 1.3]
    print(f"The median mismatch is {median(right):.2f}. Flagged:")
    for name, limit in {"at first": misread_from([]), "later": misread_from(right)}.items():
        shares = [fmean(each > limit for each in right)]
        shares += [fmean(mismatch(b, texts[a]) > limit for a, b in own) for own in (pairs, alike)]
        print("  {}: {:.1%} right, {:.1%} wrong, {:.1%} wrong but as long".format(name, *shares))


def main(model: str) -> None:
    with (RADIO / "clips.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    sounds = (
        (bare(r["sentence"]), partial(audio.decode, RADIO / "clips" / r["path"])) for r in rows
    )
    recogniser = load_recogniser(model, platformdirs.user_cache_path("rimay"))
    heard = dict(recogniser.transcribe(sounds))
    confidence(heard)
    flags(heard)


if __name__ == "__main__":
    main(sys.argv[1])

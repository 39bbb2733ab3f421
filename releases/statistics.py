"""The figures of a release, for its datasheet and the downloads page."""

from collections import Counter, defaultdict
from typing import Any

from community.models import Age, Gender
from releases.manifest import SUBSETS, TEXT_ONLY, Clip, Manifest
from speech.leaks import SPLITS, TRAIN, UNASSIGNED

_SAMPLES = 3
_LONGEST_SAMPLE_MS = 15_000


class _Tally:
    def __init__(self) -> None:
        self.figures = dict.fromkeys(
            ["clips", "repeated", "machine_verified", "ms", "gold_ms", "silver_ms"], 0
        )
        self.speakers: set[str] = set()

    def add(self, clip: Clip) -> None:
        self.speakers.add(clip.client_id)
        self.figures["clips"] += 1
        self.figures["repeated"] += clip.is_repeated
        self.figures["machine_verified"] += clip.is_machine_verified
        self.figures["ms"] += clip.duration_ms
        for part in clip.parts:
            length = part.end_ms - part.start_ms
            self.figures["gold_ms"] += length if clip.text or part.gold is not None else 0
            self.figures["silver_ms"] += length if part.silver else 0

    def result(self) -> dict[str, Any]:
        return {**self.figures, "speakers": len(self.speakers)}


def summarise(manifest: Manifest) -> dict[str, Any]:
    tallies: defaultdict[object, _Tally] = defaultdict(_Tally)
    ages: Counter[str] = Counter()
    genders: Counter[str] = Counter()
    pairs: Counter[str] = Counter()
    models, corpora, samples, day = set[str](), set[str](), dict[str, int](), ""
    for clip in manifest.clips():
        day = max(day, clip.day)
        tallies[clip.kind].add(clip)
        if clip.kind == TEXT_ONLY:
            continue
        tallies["all"].add(clip)
        tallies[clip.kind, clip.split].add(clip)
        ages[clip.age] += clip.duration_ms
        genders[clip.gender] += clip.duration_ms
        pairs.update(each.code for each in clip.pairs)
        corpora.add(clip.corpus)
        models.update(part.silver.model for part in clip.parts if part.silver)
        is_fit = clip.duration_ms <= _LONGEST_SAMPLE_MS and clip.split in (TRAIN, UNASSIGNED)
        # A sample plays from the recording itself, in which nothing is silenced.
        if is_fit and not clip.redactions and len(samples) < _SAMPLES:
            samples.setdefault(clip.client_id, clip.id)

    def splits(kind: str) -> list[dict[str, Any]]:
        used = [split for split in (*SPLITS, UNASSIGNED) if (kind, split) in tallies]
        return [{"name": split, **tallies[kind, split].result()} for split in used]

    return {
        **{kind: {**tallies[kind].result(), "splits": splits(kind)} for kind in SUBSETS},
        "all": tallies["all"].result(),
        "text_only": tallies[TEXT_ONLY].result(),
        "has_splits": any((kind, TRAIN) in tallies for kind in SUBSETS),
        "ages": [[age, ages[age]] for age in [*Age.values, ""] if ages[age]],
        "genders": [[each, genders[each]] for each in [*Gender.values, ""] if genders[each]],
        "silver_models": sorted(models),
        "corpora": sorted(corpora - {""}),
        "pairs": sorted(pairs.items()),
        "samples": list(samples.values()),
        "day": day,
    }

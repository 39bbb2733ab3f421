"""Splits chosen before anything is recorded, so that almost every clip can be used."""

import hashlib
from collections.abc import Iterable, Mapping

from speech.leaks import DEV, TEST, TRAIN
from speech.respellings import families
from speech.splitting import FEWEST_SPEAKERS

# Each of dev and test. With fewer, its speakers soon run out of sentences; with more, train's do.
RESERVED_SENTENCES = 0.08
_MOST_SPEAKERS = 0.25
# Above the share that a release needs, because the keenest speakers end up in train.
_WANTED_CLIPS = 0.062

# Whose sentences a speaker reads, in order. Someone who outlasts dev or test can still join train.
READING_ORDER = {TRAIN: (TRAIN, DEV, TEST), DEV: (DEV, TRAIN, TEST), TEST: (TEST, TRAIN, DEV)}


def reserve(texts: Iterable[str], planned: Mapping[str, str]) -> dict[str, str]:
    """Give each new sentence the split of a respelling in `planned`, or else one by lot."""
    texts = list(texts)
    family = families([*texts, *planned])
    taken = {family[text]: split for text, split in planned.items()}

    def by_lot(name: str) -> str:
        lot = int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) / 2**32
        return TEST if lot < RESERVED_SENTENCES else DEV if lot < 2 * RESERVED_SENTENCES else TRAIN

    return {text: taken.get(family[text]) or by_lot(family[text]) for text in texts}


def split_for_newcomer(
    speakers: Mapping[str, int], clips: Mapping[str, int], all_clips: int
) -> str:
    """Send a new speaker to dev or test while either is behind. `clips` counts the usable ones."""
    room = _MOST_SPEAKERS * (sum(speakers.values()) + 1)
    behind = [
        split
        for split in (TEST, DEV)
        if speakers.get(split, 0) + 1 <= room
        and (
            speakers.get(split, 0) < 2 * FEWEST_SPEAKERS
            or clips.get(split, 0) <= _WANTED_CLIPS * all_clips
        )
    ]
    return min(behind, key=lambda split: clips.get(split, 0), default=TRAIN)

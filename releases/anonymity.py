"""Blank the age, gender and place of speakers whom they would single out."""

from collections import Counter
from collections.abc import Iterable, Iterator

from releases.manifest import SUBSETS, Clip, Manifest
from speech.spelling import bare

# Fewer speakers than this with one age, gender and place could be told apart in a village.
SMALLEST_GROUP = 5


def blanked(clips: Iterable[Clip], everyone: Manifest) -> Iterator[Clip]:
    """Yield `clips` with only the traits that enough speakers in `everyone` share."""
    given = {
        clip.client_id: (clip.age, clip.gender, clip.place) for clip in everyone.clips(*SUBSETS)
    }
    spellings: dict[str, str] = {}
    traits = {
        speaker: (age, gender, spellings.setdefault(bare(place), place))
        for speaker, (age, gender, place) in given.items()
    }
    sizes = Counter(traits.values())
    shown = {speaker: each for speaker, each in traits.items() if sizes[each] >= SMALLEST_GROUP}
    for clip in clips:
        clip.age, clip.gender, clip.place = shown.get(clip.client_id, ("", "", ""))
        yield clip

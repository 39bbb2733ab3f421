"""What splitting and auditing know of a clip, and the audit itself."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from speech.errors import InputError
from speech.respellings import families

TRAIN, DEV, TEST, UNASSIGNED = "train", "dev", "test", "unassigned"
SPLITS = (TRAIN, DEV, TEST)

NO_IDS = "rows with no speaker id"
_ID_SPACES = {128: "Common Voice read speech", 32: "Common Voice spontaneous speech"}


@dataclass(frozen=True, slots=True)
class Item:
    path: str
    speaker: str
    text: str
    is_read: bool
    is_gold: bool = True
    # One person has one id within a space, and may have another in a different space.
    id_space: str = ""
    sentence_id: str = ""


def is_opaque(client_id: str) -> bool:
    """Tell a digest or a random id, which is unique anywhere, from a name or a number."""
    return re.fullmatch(r"[0-9a-f]{32,128}", client_id) is not None


def id_space(client_id: str) -> str:
    if not client_id:
        return NO_IDS
    return _ID_SPACES.get(len(client_id), "") if is_opaque(client_id) else ""


def sentence_families(items: Iterable[Item], more: Iterable[str] = ()) -> dict[str, str]:
    """Group read sentences by their spelling, and by the id that a respelled one keeps."""
    sentences = {(item.text, item.sentence_id) for item in items if item.is_read}
    first: dict[str, str] = {}
    same = [(text, first.setdefault(key, text)) for text, key in sentences if key]
    return families([*(text for text, _ in sentences), *more], same)


@dataclass(frozen=True)
class Overlap:
    """What the clips of `second` share with `first`."""

    first: str
    second: str
    clips: int
    leaked: list[str]
    same_clip: int
    same_speaker: int
    same_sentence: int
    # Groups of speakers who may be the same people under different ids.
    unknown: list[str]


def _overlap(
    names: tuple[str, str], tables: Mapping[str, Sequence[Item]], family: Mapping[str, str]
) -> Overlap:
    first, second = (tables[name] for name in names)
    by_path = {item.path: item for item in first}
    speakers = {item.speaker for item in first} - {""}
    sentences = {family[item.text] for item in first if item.is_read} - {""}

    def is_same_clip(item: Item) -> bool:
        # Two corpora can use one file name for different audio.
        twin = by_path.get(item.path)
        return twin is not None and (
            twin.speaker == item.speaker
            or twin.text == item.text
            or "" in (twin.speaker, item.speaker)
        )

    shared = [
        (
            is_same_clip(item),
            item.speaker in speakers,
            item.is_read and family[item.text] in sentences,
        )
        for item in second
    ]
    spaces = {item.id_space for side in (first, second) for item in side}
    is_unknown = first and second and (len(spaces) > 1 or NO_IDS in spaces)
    return Overlap(
        *names,
        clips=len(second),
        leaked=[item.path for item, ways in zip(second, shared, strict=True) if any(ways)],
        same_clip=sum(ways[0] for ways in shared),
        same_speaker=sum(ways[1] for ways in shared),
        same_sentence=sum(ways[2] for ways in shared),
        unknown=sorted(space or "the other speakers" for space in spaces) if is_unknown else [],
    )


def audit(tables: Mapping[str, Sequence[Item]]) -> list[Overlap]:
    """Compare every table with every later one."""
    family = sentence_families(item for table in tables.values() for item in table)
    return [_overlap(names, tables, family) for names in combinations(tables, 2)]


def require_no_leak(assigned: Iterable[tuple[str, Item]]) -> list[str]:
    """Refuse splits that leak. Return the groups of speakers whose overlap is unknown."""
    tables: dict[str, list[Item]] = {split: [] for split in SPLITS}
    for split, item in assigned:
        if split in tables:
            tables[split].append(item)
    overlaps = audit(tables)
    for each in overlaps:
        if each.leaked:
            raise InputError(
                f"the audit fails: {each.leaked[0]} in {each.second} leaks from {each.first}"
            )
    return sorted({space for each in overlaps for space in each.unknown})

"""Give speakers and sentences a split each, so that as many clips as possible can be used.

A read clip is in a split when its speaker and its sentence both are. An answer follows its speaker,
but enters dev or test only with gold text. The search moves speakers; for each arrangement of them,
dev and test take the sentences that cost the least.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from speech.leaks import NO_IDS, SPLITS, TRAIN, UNASSIGNED, Item, sentence_families

SMALLEST_SHARE = 0.04
FEWEST_SPEAKERS = 5

_LARGEST_USEFUL_SHARE = 0.12
_TRAIN, _DEV, _TEST, _NOWHERE, _FREE = range(5)
_NAMES = (*SPLITS, UNASSIGNED)

# The search's prices, in clips of train.
_HELD_OUT_CLIP = 0.9
_MISSING_CLIP = 10
_CLIP_OF_UNMATCHED_SPEAKER = 3
_CLIP_PAST_HALF_BY_ONE_SPEAKER = 0.5
_STEPS_PER_SPEAKER, _MOST_STEPS = 150, 6000

Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Given:
    """What is settled or planned before the search. Sentences are named by their text."""

    speakers: Mapping[str, str] = field(default_factory=dict)
    sentences: Mapping[str, str] = field(default_factory=dict)
    # Where the search starts from.
    planned_speakers: Mapping[str, str] = field(default_factory=dict)
    # Kept, unless a respelling is settled elsewhere.
    reserved_sentences: Mapping[str, str] = field(default_factory=dict)
    only_train: Collection[str] = ()


@dataclass(frozen=True)
class Assignment:
    speakers: Mapping[str, str] = field(default_factory=dict)
    sentences: Mapping[str, str] = field(default_factory=dict)

    def of(self, item: Item) -> str:
        split = self.speakers.get(item.speaker, UNASSIGNED)
        if item.is_read and self.sentences.get(item.text) != split:
            return UNASSIGNED
        return split if item.is_gold or split == TRAIN else UNASSIGNED


def _sentence_nodes(items: Sequence[Item], given: Given) -> tuple[dict[str, int], Codes]:
    """Number the groups of sentences that move together, and give each its fixed split, if any."""
    family = sentence_families(items, [*given.sentences, *given.reserved_sentences])
    settled = defaultdict(set)
    for text, split in given.sentences.items():
        settled[family[text]].add(split)
    reserved = {family[text]: split for text, split in sorted(given.reserved_sentences.items())}

    nodes: dict[tuple[str, str], int] = {}
    node_of = {}
    for text, name in sorted(family.items()):
        # A new spelling that lies between two settled splits can join neither.
        kin = min(settled[name]) if len(settled[name]) == 1 else UNASSIGNED
        split = given.sentences.get(text, kin) if settled[name] else reserved.get(name, "")
        node_of[text] = nodes.setdefault((name, split), len(nodes))
    return node_of, np.array([_NAMES.index(split) if split else _FREE for _, split in nodes], int)


class _Search:
    def __init__(self, items: Sequence[Item], given: Given) -> None:
        self.node_of, self.fixed_owners = _sentence_nodes(items, given)
        readings: defaultdict[str, Counter[int]] = defaultdict(Counter)
        answers: Counter[tuple[str, bool]] = Counter()
        spaces = {}
        for item in items:
            spaces[item.speaker] = item.id_space
            if item.is_read:
                readings[item.speaker][self.node_of[item.text]] += 1
            else:
                answers[item.speaker, item.is_gold] += 1

        self.names = sorted(spaces)
        self.nodes = [np.array(sorted(readings[name]), int) for name in self.names]
        self.counts = [
            np.array([count for _, count in sorted(readings[name].items())], int)
            for name in self.names
        ]
        self.gold = np.array([answers[name, True] for name in self.names])
        self.answers = self.gold + [answers[name, False] for name in self.names]
        is_mixed = len(set(spaces.values())) > 1
        self.is_unmatched = np.array([is_mixed and bool(spaces[name]) for name in self.names])
        train_only = {*given.only_train, *(name for name in spaces if spaces[name] == NO_IDS)}
        start = {**given.planned_speakers, **dict.fromkeys(train_only, TRAIN), **given.speakers}
        pinned = train_only | given.speakers.keys()
        self.movable = [at for at, name in enumerate(self.names) if name not in pinned]

        self.splits = np.array([SPLITS.index(start.get(name, TRAIN)) for name in self.names])
        self.read_by = np.zeros((3, len(self.fixed_owners)), int)
        for speaker, split in enumerate(self.splits):
            self.read_by[split, self.nodes[speaker]] += self.counts[speaker]
        self.read_by_all = self.read_by.sum(0)
        self.read_quota = math.ceil(SMALLEST_SHARE * self.read_by_all.sum())
        self.gold_quota = math.ceil(SMALLEST_SHARE * self.gold.sum())
        self.most_useful = max(_LARGEST_USEFUL_SHARE * len(items), 2 * FEWEST_SPEAKERS)

    def move(self, speaker: int, split: int) -> None:
        self.read_by[self.splits[speaker], self.nodes[speaker]] -= self.counts[speaker]
        self.read_by[split, self.nodes[speaker]] += self.counts[speaker]
        self.splits[speaker] = split

    def _claim_sentences(self, split: int, owners: Codes) -> None:
        gain = self.read_by[split]
        if not len(free := np.flatnonzero((owners == _FREE) & (gain > 0))):
            return
        price = (self.read_by_all - gain) / np.maximum(gain, 1)
        for speaker in np.flatnonzero(self.splits == split):
            theirs = self.nodes[speaker]
            open_to_them = theirs[owners[theirs] == _FREE]
            if len(open_to_them) and not (owners[theirs] == split).any():
                owners[open_to_them[price[open_to_them].argmin()]] = split
        free = free[owners[free] == _FREE]
        cheapest = free[np.argsort(price[free], kind="stable")]
        before = gain[owners == split].sum() + np.cumsum(gain[cheapest]) - gain[cheapest]
        owners[cheapest[(before < self.read_quota) | (price[cheapest] < _HELD_OUT_CLIP)]] = split

    def owners(self) -> Codes:
        owners = self.fixed_owners.copy()
        for split in (_TEST, _DEV):
            self._claim_sentences(split, owners)
        owners[owners == _FREE] = _TRAIN
        return owners

    def _held_out_worth(self, split: int, owners: Codes) -> float:
        members = np.flatnonzero(self.splits == split)
        is_ours = owners == split
        read = np.array([self.counts[each] @ is_ours[self.nodes[each]] for each in members], int)
        clips = read + self.gold[members]
        missing = max(self.read_quota - read.sum(), 0)
        missing += max(self.gold_quota - self.gold[members].sum(), 0)
        useful = min(clips.sum(), self.most_useful)
        return float(
            _HELD_OUT_CLIP * useful
            - _MISSING_CLIP * missing
            - self._lack_of_speakers(np.count_nonzero(clips))
            - _CLIP_OF_UNMATCHED_SPEAKER * clips[self.is_unmatched[members]].sum()
            - _CLIP_PAST_HALF_BY_ONE_SPEAKER * max(clips.max(initial=0) - useful / 2, 0)
        )

    def _lack_of_speakers(self, speakers: int | np.integer) -> float:
        price = 2 * (self.read_quota + self.gold_quota + _MISSING_CLIP)
        return float(price * max(FEWEST_SPEAKERS - int(speakers), 0))

    def worth(self) -> float:
        owners, in_train = self.owners(), self.splits == _TRAIN
        train = self.read_by[_TRAIN] @ (owners == _TRAIN) + self.answers @ in_train
        held_out = self._held_out_worth(_DEV, owners) + self._held_out_worth(_TEST, owners)
        return float(train) + held_out - self._lack_of_speakers(in_train.sum())

    def improve(self) -> None:
        """Anneal, with a fixed seed and number of steps: the same data gets the same splits."""
        chance = random.Random(0)
        steps = min(_STEPS_PER_SPEAKER * len(self.movable), _MOST_STEPS)
        warmest = (self.read_quota + self.gold_quota) / max(len(self.names), 20)
        best = now = self.worth()
        best_splits = self.splits.copy()
        for step in range(steps):
            one, other = chance.choice(self.movable), chance.choice(self.movable)
            was = {one: self.splits[one], other: self.splits[other]}
            if was[one] != was[other] and chance.random() < 0.7:
                self.move(one, was[other])
                self.move(other, was[one])
            else:
                self.move(one, (was[one] + chance.randint(1, 2)) % 3)
            tolerance = warmest * (1 - step / steps) ** 2 * chance.expovariate(1)
            if (worth := self.worth()) > now - tolerance:
                now = worth
                if now > best:
                    best, best_splits = now, self.splits.copy()
            else:
                for speaker, split in was.items():
                    self.move(speaker, split)
        for speaker in self.movable:
            self.move(speaker, best_splits[speaker])


def assign(items: Sequence[Item], given: Given | None = None) -> Assignment | None:
    """Return the best splits found, or None where there are too few speakers for a real test."""
    given = given or Given()
    if not given.speakers and len({item.speaker for item in items}) < 3 * FEWEST_SPEAKERS:
        return None
    if not items:
        return Assignment()
    search = _Search(items, given)
    search.improve()
    owners = search.owners()
    assignment = Assignment(
        {name: SPLITS[split] for name, split in zip(search.names, search.splits, strict=True)},
        {text: _NAMES[owners[node]] for text, node in search.node_of.items()},
    )
    heard = Counter(split for split, _ in {(assignment.of(item), item.speaker) for item in items})
    is_meaningful = all(heard[split] >= FEWEST_SPEAKERS for split in SPLITS)
    return assignment if is_meaningful or given.speakers else None

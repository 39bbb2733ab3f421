"""From a corpus's rows to what a run trains on and what it is judged by."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

from tqdm import tqdm

from asr_worker.engine.recogniser import Recogniser
from asr_worker.training.cutting import cut
from asr_worker.training.examples import Example, length_ms
from asr_worker.training.recipes import Recipe
from speech.errors import InputError
from speech.leaks import DEV
from speech.pauses import LONGEST_PIECE_MS
from speech.respellings import families

Say = Callable[[str], None]
# What to train on, and dev.
Split = tuple[list[Example], list[Example]]

_SHORTEST_MS = 300
# CTC writes at most 50 symbols a second, and nobody says 30.
_MOST_CHARACTERS_A_SECOND = 35
_DEV_SHARE, _LEAST_DEV_MS, _FEWEST_FOR_DEV = 0.05, 60_000, 20


def _kept(
    examples: Sequence[Example], why: str, is_bad: Callable[[Example], bool], say: Say
) -> list[Example]:
    if bad := list(filter(is_bad, examples)):
        say(f"{len(bad)} left out as {why}, such as {bad[0].file.name}")
    return [each for each in examples if not is_bad(each)]


def _measured(example: Example) -> Example:
    try:
        return replace(example, length_ms=length_ms(example))
    except InputError, OSError:
        return example


def _sampled(examples: Sequence[Example], most_ms: float) -> list[Example]:
    """Measure clips at random, until dev and train each have as much as can be heard."""
    order = random.Random(0).sample(range(len(examples)), len(examples))
    totals, taken = Counter[bool](), {}
    for index in tqdm(order, "Reading", unit=" clips", disable=None, leave=False):
        is_dev = examples[index].split == DEV
        if totals[is_dev] < most_ms * (_DEV_SHARE if is_dev else 1):
            taken[index] = _measured(examples[index])
            totals[is_dev] += taken[index].length_ms
    return [taken[index] for index in sorted(taken)]


def measured(examples: Sequence[Example], say: Say, most_ms: float = math.inf) -> list[Example]:
    """Return the clips that can be learnt from, with their lengths."""
    if len(kept := _sampled(examples, most_ms)) < len(examples):
        say(f"{len(examples) - len(kept)} left out at random, as there is no time to hear them")
    kept = _kept(kept, "missing or damaged", lambda each: not each.length_ms, say)
    kept = _kept(kept, "too short", lambda each: each.length_ms < _SHORTEST_MS, say)
    return _kept(
        kept,
        "having more text than can be said",
        lambda each: 1000 * len(each.text) > _MOST_CHARACTERS_A_SECOND * each.length_ms,
        say,
    )


def shortened(
    examples: Sequence[Example],
    longest_ms: int,
    aligner: Callable[[], Recogniser],
    say: Say,
    is_cheap: bool = False,
) -> list[Example]:
    """Cut the clips that are too long to learn from or, if it `is_cheap`, to learn from well."""
    most_ms = min(1.5 * longest_ms, LONGEST_PIECE_MS) if is_cheap else LONGEST_PIECE_MS
    parts = [each for each in examples if each.length_ms <= most_ms]
    if not (long := [(each, each.blocks) for each in examples if each.length_ms > most_ms]):
        return parts
    heard = aligner().transcribe(long)
    for example, words in tqdm(heard, "Aligning", len(long), leave=False, disable=None):
        parts += cut(example, [] if isinstance(words, Exception) else words, longest_ms)
    why = "too long, with no place to cut"
    return _kept(parts, why, lambda each: each.length_ms > LONGEST_PIECE_MS, say)


def _set_aside(examples: Sequence[Example]) -> list[Example]:
    """Take some people or, where that cannot be done, some files."""
    whole = sum(each.length_ms for each in examples)
    wanted = min(max(_DEV_SHARE * whole, _LEAST_DEV_MS), 2 * _DEV_SHARE * whole)
    for key in ("speaker", "file"):
        groups = defaultdict(list)
        for example in examples:
            groups[getattr(example, key)].append(example)
        groups.pop("", None)
        sized = [(sum(each.length_ms for each in own), own) for own in groups.values()]
        random.Random(0).shuffle(sized)
        chosen, total = list[Example](), 0
        for size, own in sized:
            if total < wanted and total + size <= 2 * wanted:
                chosen, total = chosen + own, total + size
        if total >= wanted / 2:
            return chosen
    return []


def with_dev(examples: Sequence[Example]) -> Split:
    """Return what to train on, and the corpus's dev split or else one made for this run."""
    dev = [each for each in examples if each.split == DEV]
    if not dev and len(examples) >= _FEWEST_FOR_DEV:
        dev = _set_aside(examples)
    files = {each.file for each in dev}
    train = [each for each in examples if each.file not in files]
    dev = [each for each in dev if not each.is_silver]
    # A sentence that was learnt by heart would favour the checkpoint that has overfitted most.
    family = families(each.text for each in examples if each.is_read)
    learnt = {family[each.text] for each in train if each.is_read}
    unheard = [each for each in dev if not (each.is_read and family[each.text] in learnt)]
    return train, random.Random(0).sample(unheard or dev, len(unheard or dev))


def weighted(examples: Sequence[Example], recipe: Recipe) -> list[Example]:
    return [
        each
        for each in examples
        for _ in range(1 if each.is_read or each.is_silver else recipe.spontaneous_repeats)
    ]


def pooled(*splits: Split) -> Split:
    """Give each its equal share of a pass, by repeating the smaller ones, and of dev."""
    most = max(len(train) for train, _ in splits)
    repeated = (train * round(most / len(train)) for train, _ in splits if train)
    devs = zip(*(dev for _, dev in splits if dev), strict=False)
    return list(chain.from_iterable(repeated)), list(chain.from_iterable(devs))

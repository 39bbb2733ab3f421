"""One model's result on one test set."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from asr_worker.training.examples import Example
from speech import intervals
from speech.convention import Convention
from speech.intervals import Estimate
from speech.scoring import Edits, edits

# Of the JSON. The site stores results, so a change needs a migration.
FORMAT = 1
_COMMONEST = 12


@dataclass(frozen=True)
class Group:
    """Some of a set's clips: `by` says what they have in common, and `name` its value."""

    by: str
    name: str
    clips: int
    speakers: int
    wer: Estimate
    cer: Estimate
    uwer: Estimate


@dataclass(frozen=True)
class Confusion:
    said: str
    written: str
    count: int


@dataclass
class Result:
    """`shared` counts clips that the model has met. A refused result has no score."""

    model: str
    unknown: list[str]
    shared: dict[str, int]
    is_refused: bool
    route: str = ""
    speed: float | None = None
    groups: list[Group] = field(default_factory=list)
    letters: list[Confusion] = field(default_factory=list)
    words: list[Confusion] = field(default_factory=list)
    cer_above_best: Estimate | None = None


def _labels(example: Example, is_out_of_domain: bool, convention: Convention) -> dict[str, str]:
    style = "read" if example.is_read else "spontaneous"
    mixing = "code-mixed" if convention.is_mixed(example.text) else "monolingual"
    return {
        "all": "all",
        "speech": "out-of-domain" if is_out_of_domain else style,
        "language": mixing if convention.alphabet else "",
        "age": example.age,
        "gender": example.gender,
    }


def _groups(
    examples: Sequence[Example], counted: Sequence[Edits], labels: Sequence[dict[str, str]]
) -> list[Group]:
    members = defaultdict(list)
    for index, own in enumerate(labels):
        for order, (by, name) in enumerate(own.items()):
            if name:
                members[order, by, name].append(index)
    groups = []
    for (_, by, name), indices in sorted(members.items()):
        speakers = [examples[index].speaker for index in indices]
        rates = intervals.rates([counted[index] for index in indices], speakers)
        groups.append(Group(by, name, len(indices), len(set(speakers) - {""}), **rates))
    return groups


def _commonest(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[Confusion]:
    found = intervals.confusions(pairs).most_common(_COMMONEST)
    return [Confusion(*pair, count) for pair, count in found]


def score(
    result: Result,
    examples: Sequence[Example],
    heard: Sequence[str],
    is_out_of_domain: bool,
    convention: Convention,
) -> list[Edits]:
    """Fill in a result from what the model wrote, and return each clip's edits."""
    pairs = [(each.text, text) for each, text in zip(examples, heard, strict=True)]
    counted = [edits(*pair) for pair in pairs]
    labels = [_labels(each, is_out_of_domain, convention) for each in examples]
    result.groups = _groups(examples, counted, labels)
    result.letters = _commonest(pairs)
    result.words = _commonest([(said.split(), text.split()) for said, text in pairs])
    return counted

"""Validators hear doubtful lines and a sample of the rest, which gives a batch its error rate."""

import random
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from asr_worker.long_recordings.models import Line, LongRecording
from community.access import Actor
from community.models import Language, Role
from community.refusals import RefusedError
from speech import intervals
from speech.pauses import LONGEST_PIECE_MS
from speech.spelling import bare, tidy

# A boundary that a listener moves by more than this was wrong.
_TOLERANCE_MS, _SHORTEST_MS = 250, 300
_SURE = Q(status=Line.Status.ACCEPTED)
_UNHEARD = Q(is_to_hear=True, is_right=None)
USABLE = Q(is_right=True) | _SURE & ~_UNHEARD & Q(is_right=None) | Q(status=Line.Status.DRAFT)


def sample_size(lines: int) -> int:
    return min(lines, max(20, min(lines // 10, 100)))


@dataclass(frozen=True)
class Tally:
    lines: int
    sure: int
    doubtful: int
    missing: int
    usable: int
    cut: int
    sample_heard: int
    sample_wrong: int
    sample_left: int
    doubtful_left: int

    @property
    def error_rate(self) -> intervals.Estimate | None:
        return intervals.share(self.sample_wrong, self.sample_heard) if self.sample_heard else None


def tally(long: LongRecording) -> Tally:
    sorts = {
        "lines": Q(),
        "sure": _SURE,
        "doubtful": Q(status=Line.Status.DOUBTFUL),
        "missing": Q(status=Line.Status.MISSING),
        "usable": USABLE,
        "cut": Q(is_cut=True),
        "sample_heard": _SURE & Q(is_right__isnull=False),
        "sample_wrong": _SURE & (Q(is_right=False) | Q(was_mended=True)),
        "sample_left": _SURE & _UNHEARD,
        "doubtful_left": ~_SURE & _UNHEARD,
    }
    return Tally(
        **long.lines.aggregate(**{name: Count("pk", filter=q) for name, q in sorts.items()})
    )


def _playable(language: Language) -> QuerySet[Line]:
    return Line.objects.filter(of__language=language, excerpt__isnull=False)


def waiting(language: Language) -> QuerySet[Line]:
    return _playable(language).filter(_UNHEARD)


def audible(actor: Actor) -> QuerySet[Line]:
    actor.require(Role.VALIDATOR)
    return _playable(actor.language)


def next_line(actor: Actor) -> Line | None:
    """Samples come first. It is one of many, so that two listeners seldom get the same."""
    first = list(waiting(actor.language).order_by("status", "pk")[:20])
    return random.choice([e for e in first if e.status == first[0].status]) if first else None


def judge(actor: Actor, pk: int, is_right: bool, start_ms: int, end_ms: int, text: str) -> None:
    """The first listener decides, and can change their mind until the line is cut."""
    line, text = get_object_or_404(audible(actor), pk=pk), tidy(text)
    verdict: dict[str, object] = {"is_right": is_right, "listener": actor.account}
    if is_right:
        is_within = line.excerpt.start_ms <= start_ms and end_ms <= line.excerpt.end_ms
        if not (is_within and _SHORTEST_MS <= end_ms - start_ms <= LONGEST_PIECE_MS):
            raise RefusedError(
                _("The end must come after the start, by 30 seconds at most."), "span"
            )
        if not bare(text):
            raise RefusedError(_("There is no text in it."), "empty")
        moved_ms = max(abs(start_ms - line.start_ms), abs(end_ms - line.end_ms))
        was_mended = line.was_mended or moved_ms > _TOLERANCE_MS or bare(text) != bare(line.text)
        verdict |= {"start_ms": start_ms, "end_ms": end_ms, "text": text, "was_mended": was_mended}
    own = Q(is_right=None) | Q(listener=actor.account)
    Line.objects.filter(own, pk=pk, is_cut=False).update(**verdict)

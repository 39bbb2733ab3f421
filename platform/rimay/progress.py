"""How far the collection has come, for the home page, the coordinator and `rimay status`."""

from dataclasses import asdict
from typing import Any

from django.db.models import Count, F, Q, Sum

from asr_worker import pace, work
from community.models import Language
from jobs import queue
from recordings.models import DISCARDED, Kind, Recording, Segment
from recordings.prompt_queue import offered
from releases import publishing
from validation.backlogs import backlogs


def collected(language: Language) -> dict[str, int]:
    """Return totals that leave out rejected and removed recordings."""
    accepted, answers = Q(state=Recording.State.ACCEPTED), Q(kind=Kind.QUESTION)
    standing = Recording.objects.filter(language=language).exclude(state__in=DISCARDED)
    gold = Segment.objects.filter(
        text_state__in=[Segment.Text.GOLD, Segment.Text.WHOLE], recording__in=standing
    )
    return {
        **standing.aggregate(
            voices=Count("speaker", distinct=True),
            recorded_ms=Sum("duration_ms", default=0),
            accepted_ms=Sum("duration_ms", filter=accepted, default=0),
            answers_ms=Sum("duration_ms", filter=answers, default=0),
        ),
        **gold.aggregate(gold_ms=Sum(F("end_ms") - F("start_ms"), default=0)),
    }


def status(language: Language) -> dict[str, Any]:
    recordings = Recording.objects.filter(language=language)
    model, latest = work.current_model(), publishing.served(language).first()
    backlog = pace.backlog(model)
    return {
        "language": language.code,
        "prompts": offered(language).count(),
        **recordings.aggregate(recordings=Count("pk"), speakers=Count("speaker", distinct=True)),
        "queues": backlogs(language) | {"drafting": backlog.segments},
        "drafting": asdict(backlog),
        "jobs": queue.counts(),
        "model": {"name": model.name, "state": model.state, "error": model.error},
        "release": latest.number if latest else None,
    }

"""The segments that wait for a listener, a writer or a reviewer."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from community import prepared
from community.models import Account, Language
from recordings.models import IN_USE, Recording, Segment
from validation.models import Check, Vote


def in_use(language: Language, *conditions: Q) -> QuerySet[Segment]:
    # As a subquery, so that the database walks the queue's own index and stops early.
    recording = Recording.objects.filter(*conditions, pk=OuterRef("recording"), language=language)
    return Segment.objects.filter(Exists(recording.filter(state__in=IN_USE).exclude(mp3="")))


def about_clips_of(language_id: int) -> Q:
    """Match votes or texts by leaving out other languages', which is far faster than a join."""
    others = Language.objects.exclude(pk=language_id)
    return ~Q(segment__in=Segment.with_retired.filter(recording__language__in=others).values("pk"))


def new_to(account: Account) -> Q:
    """Match the segments that an account has neither voted on nor had as a check item."""
    votes = Vote.objects.filter(segment=OuterRef("pk"), voter=account)
    checks = Check.objects.filter(segment=OuterRef("pk"), listener=account)
    return Q(~Q(last_voter=prepared.id_of(account)), ~Exists(votes), ~Exists(checks))


def awaiting_listeners(language: Language, *conditions: Q) -> QuerySet[Segment]:
    return in_use(language, *conditions).filter(verdict=Segment.Verdict.OPEN)


def awaiting_text(language: Language, state: Segment.Text, *conditions: Q) -> QuerySet[Segment]:
    """Only cleared segments: writers are too few to spend on what may never be published."""
    return in_use(language, *conditions).filter(text_state=state, verdict=Segment.Verdict.ACCEPTED)

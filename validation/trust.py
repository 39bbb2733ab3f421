"""How each validator votes, and taking a careless one's work out of the count."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from community import audit
from community.access import Actor
from community.models import Account, Language, Role
from community.refusals import RefusedError
from community.roles import set_role
from recordings.models import Recording, Segment
from validation import queues, verdicts
from validation.models import Check, Transcript, Vote

_READ = Q(segment__text_state=Segment.Text.READ)


@dataclass(frozen=True)
class Standing:
    """`compared` are the read clips on which the other voters lean one way."""

    account: Account
    role: int
    votes: int = 0
    yes: int = 0
    uncounted: int = 0
    compared: int = 0
    agreed: int = 0
    checks: int = 0
    caught: int = 0

    @property
    def is_doubtful(self) -> bool:
        """Anyone can slip once."""
        return self.checks - self.caught >= max(2, self.checks / 2)


def standings(language: Language) -> list[Standing]:
    """The doubtful first, and then the busiest."""
    lead = F("segment__up_votes") - F("segment__down_votes")
    own = Vote.objects.filter(queues.about_clips_of(language.pk)).alias(lead=lead)
    counted, yes, no = _READ & Q(is_counted=True), Q(yes=True), Q(yes=False)
    agreed = counted & (yes & Q(lead__gt=1) | no & Q(lead__lt=-1))
    opposed = counted & (yes & Q(lead__lt=1) | no & Q(lead__gt=-1))
    rows = own.values_list("voter").annotate(
        votes=Count("pk"),
        yeses=Count("pk", filter=yes),
        uncounted=Count("pk", filter=Q(is_counted=False)),
        compared=Count("pk", filter=agreed | opposed),
        agreed=Count("pk", filter=agreed),
    )
    votes = {voter: numbers for voter, *numbers in rows}
    answered = Check.objects.filter(shown__language=language).exclude(yes=None)
    totals = answered.values_list("listener").annotate(Count("pk"), caught=Count("pk", filter=no))
    checks = {listener: numbers for listener, *numbers in totals}
    found = []
    for member in language.memberships.select_related("account"):
        if member.role >= Role.VALIDATOR or member.account_id in votes:
            numbers = votes.get(member.account_id, [0] * 5) + checks.get(member.account_id, [])
            found.append(Standing(member.account, member.role, *numbers))
    return sorted(
        found, key=lambda each: (not each.is_doubtful, -each.votes, each.account.username)
    )


def _recount(language: Language, account: Account, is_counted: bool) -> None:
    votes = Vote.objects.filter(voter=account, segment__recording__language=language)
    changed, step = votes.exclude(is_counted=is_counted), 1 if is_counted else -1
    locked = Recording.objects.select_for_update().filter(
        pk__in=changed.values("segment__recording")
    )
    list(locked.order_by("pk").values_list("pk"))
    for yes, field in {True: "up_votes", False: "down_votes"}.items():
        clips = Segment.objects.filter(pk__in=changed.filter(_READ, yes=yes).values("segment"))
        clips.update(**{field: F(field) + step})
    changed.update(is_counted=is_counted)
    voted_on = Recording.objects.filter(pk__in=votes.values("segment__recording"))
    verdicts.recount_read_clips(language, voted_on)
    verdicts.recount_answers(
        Segment.with_retired.filter(pk__in=votes.exclude(_READ).values("segment"))
    )


def _last_approved_by(language: Language, account: Account) -> QuerySet[Segment]:
    people = Transcript.objects.exclude(kind=Transcript.Kind.SILVER)
    later = people.filter(segment=OuterRef("segment"), pk__gt=OuterRef("pk"))
    approved = people.filter(~Exists(later), kind=Transcript.Kind.GOLD, author=account)
    return Segment.objects.filter(recording__language=language, pk__in=approved.values("segment"))


@transaction.atomic
def suspend(actor: Actor, account: Account) -> None:
    """Make them a volunteer. What their votes and approvals decided waits for someone else."""
    actor.require(Role.COORDINATOR)
    suspended = Actor.of(account, actor.language)
    if suspended.is_coordinator:
        raise RefusedError(_("A coordinator cannot be suspended."), "coordinator", 409)
    set_role(actor, account, Role.VOLUNTEER)
    audit.log(actor, audit.Action.SUSPENDED, account)
    held = Segment.objects.filter(held_by=account, recording__language=actor.language)
    held.update(held_by=None, held_until=None)
    _recount(actor.language, account, is_counted=False)
    approved = _last_approved_by(actor.language, account).filter(text_state=Segment.Text.GOLD)
    approved.update(text_state=Segment.Text.PROPOSED)


@transaction.atomic
def reinstate(actor: Actor, account: Account) -> None:
    set_role(actor, account, max(Actor.of(account, actor.language).role, Role.VALIDATOR))
    audit.log(actor, audit.Action.REINSTATED, account)
    _recount(actor.language, account, is_counted=True)
    # A text that was reopened to hide a private word must stay so.
    approved = _last_approved_by(actor.language, account).filter(recording__redactions=0)
    approved.filter(text_state=Segment.Text.PROPOSED).update(text_state=Segment.Text.GOLD)

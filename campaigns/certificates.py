"""Who has earned a certificate, and issuing and revoking them."""

from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from campaigns import access, enrolment, standings
from campaigns.models import Campaign, Certificate, Participant, Skill
from community.access import Actor
from community.audit import Action
from community.refusals import RefusedError


@dataclass(frozen=True)
class Claim:
    person: Participant
    finished: list[Skill]
    certificates: list[Certificate]

    @property
    def is_due(self) -> bool:
        """Someone who finishes another skill gets another certificate, which has them all."""
        valid = (each for each in self.certificates if not each.revoked_at)
        return bool(set(self.finished).difference(*(each.goals for each in valid)))

    @property
    def is_due_in_bulk(self) -> bool:
        """Only a decision about this very person undoes a revocation."""
        return self.is_due and not (self.certificates and self.certificates[-1].revoked_at)


def of_campaign(campaign: Campaign) -> QuerySet[Certificate]:
    return Certificate.objects.filter(participant__campaign=campaign).order_by("pk")


def claims(campaign: Campaign, only: QuerySet[Participant] | None = None) -> list[Claim]:
    held = defaultdict(list)
    for certificate in of_campaign(campaign):
        held[certificate.participant_id].append(certificate)
    return [
        Claim(each.person, each.finished, held[each.person.pk])
        for each in standings.tally(campaign, only).standings
        if each.finished or held[each.person.pk]
    ]


@transaction.atomic
def issue(actor: Actor, campaign: Campaign, participant: int | None = None) -> int:
    """Issue to one participant, or to all who qualify. Return how many are new."""
    campaign = access.locked(actor, campaign)
    if participant is None:
        due = [each for each in claims(campaign) if each.is_due_in_bulk]
    elif found := claims(campaign, campaign.participants.filter(pk=participant)):
        due = [each for each in found if each.is_due]
    else:
        raise RefusedError(_("This person has not finished yet."), "unfinished", 409)
    for claim in due:
        goals = {skill: campaign.goals[skill] for skill in claim.finished}
        claim.person.certificates.create(name=claim.person.name, goals=goals)
        enrolment.log(actor, Action.CERTIFIED, claim.person, campaign.name)
    return len(due)


@transaction.atomic
def revoke(actor: Actor, campaign: Campaign, certificate_id: int) -> None:
    certificate = get_object_or_404(of_campaign(access.locked(actor, campaign)), pk=certificate_id)
    if not certificate.revoked_at:
        certificate.revoked_at = timezone.now()
        certificate.save(update_fields=["revoked_at"])
        enrolment.log(actor, Action.REVOKED, certificate.participant, campaign.name)

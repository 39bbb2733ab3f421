"""Sentences and questions that volunteers give, and a validator's decision on each."""

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from community.access import Actor
from community.models import Language, Role
from community.previews import Preview, Remark
from community.refusals import RefusedError
from recordings import prompt_import
from speech.tables import Row
from validation.models import Proposal

MOST_WAITING = 200
SOURCE = "Volunteers' own words"


def waiting(language: Language) -> QuerySet[Proposal]:
    return Proposal.objects.filter(language=language, state=Proposal.State.OPEN)


@transaction.atomic
def propose(actor: Actor, kind: str, text: str, domain: str = "") -> Preview:
    """Store each line that is new, as given under CC0 by the actor."""
    batch = prompt_import.read(actor.language, text.encode(), "typed.txt", kind, domain=domain)
    if waiting(actor.language).filter(author=actor.account).count() + len(batch.prompts) > (
        MOST_WAITING
    ):
        message = _("Up to %(most)d of your texts can wait for review. Send the rest later.")
        raise RefusedError(message % {"most": MOST_WAITING}, "too_many", 429)
    done = Preview([], batch.preview.duplicates, batch.preview.problems)
    for remark, prompt in zip(batch.preview.new, batch.prompts.values(), strict=True):
        _proposal, is_new = Proposal.objects.get_or_create(
            language=actor.language,
            kind=kind,
            key=prompt.key,
            defaults={"text": prompt.text, "domain": prompt.domain, "author": actor.account},
        )
        if is_new:
            done.new.append(remark)
        else:
            done.duplicates.append(Remark(remark.line, remark.text, _("It is here already.")))
    return done


@transaction.atomic
def decide(actor: Actor, proposal_id: int, text: str | None) -> None:
    """Offer a proposal to readers as `text`, or with none turn it down."""
    actor.require(Role.VALIDATOR)
    own_language = Proposal.objects.select_for_update().filter(language=actor.language)
    proposal = get_object_or_404(own_language, pk=proposal_id)
    if proposal.author_id == actor.account.pk:
        raise RefusedError(_("Someone else must review what you wrote."), "own_text", 403)
    if proposal.state != Proposal.State.OPEN:
        return
    if text is not None:
        row = Row(1, {"text": text, "domain": proposal.domain})
        batch = prompt_import.of_rows(actor.language, [row], proposal.kind, SOURCE)
        if batch.preview.problems:
            raise RefusedError(batch.preview.problems[0].note, "flawed")
        prompt_import.store(batch)
    proposal.state = Proposal.State.REJECTED if text is None else Proposal.State.ACCEPTED
    proposal.reviewer = actor.account
    proposal.save(update_fields=["state", "reviewer"])

"""Sentences and questions that volunteers give, and a validator's decision on each."""

import secrets

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from community.access import Actor
from community.models import Language, Role
from community.previews import Preview, Remark, flaw
from community.refusals import RefusedError
from recordings import pairing, prompt_import
from recordings.models import Kind, Prompt
from speech.spelling import sentence_key, tidy
from speech.tables import Row
from validation.models import Proposal

MOST_WAITING = 200
SOURCE = "Volunteers' own words"


def waiting(language: Language) -> QuerySet[Proposal]:
    return Proposal.objects.filter(language=language, state=Proposal.State.OPEN)


def _require_room(actor: Actor, more: int) -> None:
    if waiting(actor.language).filter(author=actor.account).count() + more > MOST_WAITING:
        message = _("Up to %(most)d of your texts can wait for review. Send the rest later.")
        raise RefusedError(message % {"most": MOST_WAITING}, "too_many", 429)


def to_translate(actor: Actor) -> Prompt | None:
    """Draw a sentence that has no written translation, nor one that waits."""
    begun = waiting(actor.language).filter(translates=OuterRef("pk"))
    ordered = pairing.untranslated(actor.language).filter(~Exists(begun)).order_by("key")
    return ordered.filter(key__gte=secrets.token_hex(4)).first() or ordered.first()


def translate(actor: Actor, sentence: Prompt, text: str) -> None:
    if problem := flaw(text := tidy(text), prompt_import.LONGEST_TEXT[Kind.SENTENCE]):
        raise RefusedError(problem, "flawed")
    _require_room(actor, 1)
    Proposal.objects.get_or_create(
        language=actor.language,
        kind=Kind.SENTENCE,
        key=sentence_key(f"{sentence.pk} {text}"),
        defaults={
            "text": text,
            "author": actor.account,
            "translates": sentence,
            "domain": sentence.domain,
        },
    )


@transaction.atomic
def propose(actor: Actor, kind: str, text: str, domain: str = "") -> Preview:
    """Store each line that is new, as given under CC0 by the actor."""
    batch = prompt_import.read(actor.language, text.encode(), "typed.txt", kind, domain=domain)
    _require_room(actor, len(batch.prompts))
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
        key = pairing.key_of(proposal.translates) if proposal.translates else ""
        row = Row(1, {"text": text, "domain": proposal.domain, "key": key})
        batch = prompt_import.of_rows(actor.language, [row], proposal.kind, SOURCE)
        if batch.preview.problems:
            raise RefusedError(batch.preview.problems[0].note, "flawed")
        prompt_import.store(batch)
    proposal.state = Proposal.State.REJECTED if text is None else Proposal.State.ACCEPTED
    proposal.reviewer = actor.account
    proposal.save(update_fields=["state", "reviewer"])

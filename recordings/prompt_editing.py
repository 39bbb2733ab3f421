"""Correct a prompt, retire it, or put it back."""

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from community import audit
from community.access import Actor
from community.models import Role
from community.previews import flaw
from community.refusals import RefusedError
from recordings.models import Prompt
from recordings.prompt_import import LONGEST_TEXT
from speech.spelling import sentence_key, tidy


def editable(actor: Actor) -> QuerySet[Prompt]:
    actor.require(Role.COORDINATOR)
    return Prompt.objects.filter(language=actor.language, is_listed=True)


@transaction.atomic
def correct(actor: Actor, prompt_id: int, text: str, domain: str) -> Prompt:
    """Other words make a new prompt: phones with no signal are still showing the old one."""
    old = get_object_or_404(editable(actor).select_for_update(), pk=prompt_id)
    text, domain = tidy(text), tidy(domain)
    if problem := flaw(text, LONGEST_TEXT[old.kind]):
        raise RefusedError(problem, "flawed")
    # A correction is too close to its original to be in another split.
    kept = {name: getattr(old, name) for name in ("source", "split", "split_is_released")}
    fields = {"text": text, "domain": domain, "is_listed": True, "is_retired": False}
    new, _is_new = Prompt.objects.update_or_create(
        language=actor.language,
        kind=old.kind,
        key=sentence_key(text),
        defaults=fields,
        create_defaults=fields | kept,
    )
    if new != old:
        new.shared_keys.add(*old.shared_keys.all())
        Prompt.objects.filter(pk=old.pk).update(is_retired=True)
    if text != old.text:
        audit.log(actor, audit.Action.CORRECTED, detail=f"{old.text} → {text}")
    return new


@transaction.atomic
def set_retired(actor: Actor, prompt_id: int, is_retired: bool) -> None:
    prompt = get_object_or_404(editable(actor), pk=prompt_id)
    if Prompt.objects.filter(pk=prompt.pk, is_retired=not is_retired).update(is_retired=is_retired):
        action = audit.Action.RETIRED if is_retired else audit.Action.RESTORED
        audit.log(actor, action, detail=prompt.text)

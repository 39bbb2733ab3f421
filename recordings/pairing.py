"""Sentences of several languages that share a key say the same thing."""

import re
from collections.abc import Iterable
from itertools import islice

from django.db.models import Exists, OuterRef, QuerySet

from community.models import Language
from recordings.models import Kind, Prompt, SharedKey
from recordings.prompt_queue import offered
from speech.spelling import sentence_key, tidy

Link = SharedKey.prompts.through
_BATCH = 500


def _standard(name: str) -> str:
    """`Mark 1.02` is `mark 1:2`."""
    name = re.sub(r"(?<=\d)[.,](?=\d)", ":", tidy(name).casefold())
    return re.sub(r"(?<!\d)0+(?=\d)", "", name)[:200]


def share_keys(keyed: Iterable[tuple[str, Prompt]]) -> None:
    """A sentence that nobody has read yet takes its partners' split, so that pairs have one."""
    remaining = ((_standard(name), prompt) for name, prompt in keyed)
    while batch := list(islice(remaining, _BATCH)):
        names = [name for name, _prompt in batch]
        SharedKey.objects.bulk_create((SharedKey(name=e) for e in names), ignore_conflicts=True)
        ids = dict(SharedKey.objects.filter(name__in=names).values_list("name", "pk"))
        earlier = Link.objects.filter(sharedkey__in=ids.values()).exclude(prompt__split="")
        splits = dict(earlier.order_by("-pk").values_list("sharedkey", "prompt__split"))
        for split in set(splits.values()):
            own = [e.pk for name, e in batch if e.split and splits.get(ids[name]) == split]
            Prompt.objects.filter(pk__in=own, takes=0, split_is_released=False).update(split=split)
        links = (Link(sharedkey_id=ids[name], prompt=prompt) for name, prompt in batch)
        Link.objects.bulk_create(links, ignore_conflicts=True)


def key_of(sentence: Prompt) -> str:
    if not sentence.shared_keys.exists():
        share_keys([(f"{sentence.language.code}-{sentence.pk}", sentence)])
    return sentence.shared_keys.earliest("pk").name


def to_translate(into: Language) -> QuerySet[Prompt]:
    others = Prompt.objects.filter(kind=Kind.SENTENCE, is_listed=True, is_retired=False)
    return others.exclude(language=into)


def untranslated(into: Language) -> QuerySet[Prompt]:
    own = offered(into).filter(kind=Kind.SENTENCE, shared_keys__prompts=OuterRef("pk"))
    return to_translate(into).filter(~Exists(own))


def question_for(sentence: Prompt, into: Language) -> Prompt:
    """A spoken translation is an answer, to a question that no queue offers."""
    text = f"[{sentence.language.code}] {sentence.text}"
    question, _is_new = Prompt.objects.get_or_create(
        language=into,
        kind=Kind.QUESTION,
        key=sentence_key(text),
        defaults={"text": text, "is_retired": True, "domain": "translation"},
    )
    share_keys([(key_of(sentence), question)])
    return question

"""The words that people have written, their likely variants, and what a spelling rule would do."""

import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils.translation import gettext as _

from community import caching
from community.access import Actor
from community.models import Language, Role
from community.refusals import RefusedError
from recordings.models import IN_USE, Prompt
from speech import marks
from speech.convention import Convention, Rule
from speech.lexicon import Lexicon
from speech.respellings import skeleton
from speech.spelling import bare
from validation.models import Transcript

MOST_RULES = 2_000
# A sentence's skeleton sets these aside, but they tell words apart: tanta, thanta and t'anta;
# kara and qara; mama and ñaña; wasi and wasiy.
_MARKS = re.compile(r"'|ñ|[iu]y|(?<=[kpqt])h|(?<=ch)h|(?:q|m|ll)(?=['h]?[aeiou])")


def _count_words(language: Language, *conditions: Q) -> dict[str, int]:
    prompts = Prompt.objects.filter(language=language, is_retired=False)
    later = Transcript.objects.filter(
        segment=OuterRef("segment"), kind=OuterRef("kind"), pk__gt=OuterRef("pk")
    )
    latest = Transcript.objects.filter(
        *conditions,
        ~Exists(later),
        kind=F("segment__text_state"),
        segment__recording__language=language,
        segment__recording__state__in=IN_USE,
    )
    texts = chain(*(rows.values_list("text", flat=True).iterator() for rows in (prompts, latest)))
    words: Counter[str] = Counter()
    for token, count in Counter(chain.from_iterable(map(str.split, texts))).items():
        for word in bare(marks.said(token)).split():
            words[word] += count
    return words


def words_of(language: Language) -> dict[str, int]:
    return caching.totals(f"words-{language.code}", lambda: _count_words(language))


# For each language: what it was made of, and until when it is good.
_lexicons: dict[int, tuple[Lexicon, object, float]] = {}


def lexicon_of(language: Language) -> Lexicon:
    """The words of the prompts and the gold texts."""
    convention, started = language.convention(), time.monotonic()
    lexicon, rules, until = _lexicons.get(language.pk, (None, None, 0))
    if lexicon is None or rules != convention.rules or until < started:
        lexicon = Lexicon(_count_words(language, Q(kind=Transcript.Kind.GOLD)), convention)
        _lexicons[language.pk] = lexicon, convention.rules, caching.good_until(started)
    return lexicon


def variants(words: dict[str, int], convention: Convention) -> list[list[tuple[str, int]]]:
    """Return groups of forms that the rules still leave apart, the most disputed first."""
    groups: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for word, count in words.items():
        form = convention.word(word)
        groups[skeleton(form), *_MARKS.findall(form)][form] += count
    disputed = [forms.most_common() for forms in groups.values() if len(forms) > 1]
    return sorted(disputed, key=lambda forms: (-forms[1][1], forms))


@dataclass(frozen=True)
class Change:
    before: str
    after: str
    count: int


def preview(language: Language, rule: Rule, words: dict[str, int]) -> list[Change]:
    """Return the words that a new rule would change, the commonest first."""
    old, new = language.convention(), language.convention(rule)
    if len(new.rules) > MOST_RULES:
        message = _("There can be %(most)d rules at most.") % {"most": MOST_RULES}
        raise RefusedError(message, "too_many")
    changes = []
    for word in {*words, *(written for _scope, written in new.rules)}:
        if rule.written not in word and rule.written not in old.word(word):
            continue
        before, after = old.word(word), new.word(word)
        # A model learns the new spelling, and its drafts then meet the rules a second time.
        if new.word(after) != after and old.word(before) == before:
            message = _(
                "With this rule, “%(word)s” would become “%(once)s” and then “%(twice)s”."
                " Change the rule, or remove the one that it clashes with."
            )
            forms = {"word": word, "once": after, "twice": new.word(after)}
            raise RefusedError(message % forms, "unsettled")
        if before != after and word in words:
            changes.append(Change(word, after, words[word]))
    return sorted(changes, key=lambda change: (-change.count, change.before))


def add_rule(actor: Actor, rule: Rule) -> None:
    actor.require(Role.COORDINATOR)
    preview(actor.language, rule, words_of(actor.language))
    with transaction.atomic():
        actor.language.spelling_rules.update_or_create(
            scope=rule.scope, written=rule.written, defaults={"becomes": rule.becomes}
        )

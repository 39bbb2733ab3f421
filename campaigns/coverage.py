"""Whose voices, which topics and which letters a campaign has, and what it lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Sum
from django.utils.translation import gettext as _

from campaigns import work
from campaigns.models import Campaign
from community.models import Age, Gender, Speaker
from recordings.models import Kind, Prompt, Recording
from speech.spelling import folded

_AGES_SOUGHT = [*Age][1:7]
_LEAST_OF_AGE, _LEAST_OF_GENDER, _MOST_OF_PLACE, _MOST_UNSTATED = 0.05, 0.35, 0.5, 0.3
_LEAST_OF_LETTER, _BARS = 0.002, 9


@dataclass(frozen=True)
class Facet:
    """Accepted milliseconds by group or, for letters, how often each was read."""

    title: str
    rows: list[tuple[str, int]]
    gaps: list[str]
    is_timed: bool = True

    @property
    def most(self) -> int:
        return max((amount for _name, amount in self.rows), default=0)

    @property
    def bars(self) -> list[tuple[str, int]]:
        if not self.is_timed or len(self.rows) <= _BARS + 1:
            return self.rows
        return [*self.rows[:_BARS], (_("Others"), sum(ms for _name, ms in self.rows[_BARS:]))]


def _naming(message: str, names: Iterable[object]) -> list[str]:
    listed = ", ".join(map(str, names))
    return [message % {"names": listed}] if listed else []


def _stated(title: str, rows: list[tuple[str, int]], unstated: int, gaps: list[str]) -> Facet:
    if (share := unstated / (unstated + sum(ms for _name, ms in rows) or 1)) > _MOST_UNSTATED:
        message = _("%(title)s is not stated for %(percent)d%% of the speech.")
        gaps = [*gaps, message % {"title": title, "percent": 100 * share}]
    return Facet(title, rows + [(_("Not stated"), unstated)] * bool(unstated), gaps)


def _by_name(amounts: Iterable[tuple[str, int]]) -> Counter[str]:
    """Add up names that differ only in case or accents, under the first spelling."""
    spellings, totals = {"": ""}, Counter[str]()
    for name, amount in amounts:
        totals[spellings.setdefault(folded(name), name)] += amount
    return totals


def _ages(ms: Counter[str]) -> Facet:
    unstated = ms.pop("", 0)
    few = [each.label for each in _AGES_SOUGHT if ms[each] < _LEAST_OF_AGE * ms.total()]
    rows = [(str(each.label), ms[each]) for each in Age if ms[each] or each in _AGES_SOUGHT]
    gaps = _naming(_("Find more speakers of these ages: %(names)s."), few)
    return _stated(_("Age"), rows, unstated, gaps)


def _genders(ms: Counter[str]) -> Facet:
    unstated = ms.pop("", 0)
    messages = {
        Gender.FEMALE: _("Women have only %(percent)d%% of the speech."),
        Gender.MALE: _("Men have only %(percent)d%% of the speech."),
    }
    gaps = [
        message % {"percent": 100 * ms[gender] / ms.total()}
        for gender, message in messages.items()
        if ms[gender] < _LEAST_OF_GENDER * ms.total()
    ]
    rows = [(str(each.label), ms[each]) for each in Gender if ms[each] or each in messages]
    return _stated(_("Gender"), rows, unstated, gaps)


def _places(ms: Counter[str]) -> Facet:
    unstated = ms.pop("", 0)
    most = [place for place in ms if ms[place] > _MOST_OF_PLACE * ms.total()]
    gaps = _naming(_("Most of the speech is from %(names)s. Visit other places."), most)
    return _stated(_("Place"), ms.most_common(), unstated, gaps)


def _domains(campaign: Campaign, ms: Counter[str], offered: set[str]) -> Facet:
    wanted = [each for each in campaign.topics if each in ms]
    empty = [each for each in wanted if folded(each) not in offered]
    few = [e for e in wanted if e not in empty and ms[e] < ms.total() / len(wanted) / 2]
    gaps = _naming(_("There are no prompts on these topics: %(names)s."), empty)
    gaps += _naming(_("Little has been recorded on these topics: %(names)s."), few)
    unstated = ms.pop("", 0)
    return _stated(_("Topic"), ms.most_common(), unstated, gaps)


def _letters(campaign: Campaign, read: dict[int, list[str]], offered: list[str]) -> Facet:
    """`read` has sentences by how often each was accepted."""
    convention, counts = campaign.language.convention(), Counter[str]()
    for times, texts in read.items():
        counts.update({k: times * n for k, n in convention.count_letters(" ".join(texts)).items()})
    letters = campaign.language.alphabet.casefold().split()
    unheard = [each for each in letters if not counts[each]]
    written = convention.count_letters(" ".join(offered)) if unheard else counts
    absent = [each for each in unheard if not written[each]]
    least = _LEAST_OF_LETTER * sum(counts[each] for each in letters)
    rare = [e for e in letters if e not in absent and counts[e] < least]
    gaps = _naming(_("No sentence has these letters: %(names)s. Add some that do."), absent)
    gaps += _naming(_("These letters have seldom been read: %(names)s."), rare)
    return Facet(_("Letters read"), [(each, counts[each]) for each in letters], gaps, False)


def facets(campaign: Campaign, voices: dict[int, work.Work]) -> list[Facet]:
    traits: list[tuple[Any, ...]] = [
        (*own, voices[pk].accepted_ms)
        for pk, *own in Speaker.objects.order_by("pk").values_list("pk", "age", "gender", "place")
        if pk in voices and voices[pk].accepted_ms
    ]
    ages, genders, places = (_by_name((e[at], e[-1]) for e in traits) for at in range(3))

    accepted = work.recordings(campaign).filter(state=Recording.State.ACCEPTED)
    totals = accepted.values_list("prompt").annotate(Count("pk"), Sum("duration_ms"))
    takes = {prompt: (clips, ms) for prompt, clips, ms in totals}
    prompts = Prompt.objects.filter(language=campaign.language_id, is_listed=True)
    by_domain = Counter(dict.fromkeys(campaign.topics, 0))
    read, sentences, offered = defaultdict(list), [], set()
    for pk, kind, text, domain, is_retired in prompts.values_list(
        "pk", "kind", "text", "domain", "is_retired"
    ):
        if pk in takes:
            by_domain[domain] += takes[pk][1]
            if kind == Kind.SENTENCE:
                read[takes[pk][0]].append(text)
        if not is_retired:
            offered.add(domain)
            if kind == Kind.SENTENCE:
                sentences.append(text)
    return [
        _ages(ages),
        _genders(genders),
        _places(places),
        _domains(campaign, _by_name(by_domain.items()), set(map(folded, offered))),
        _letters(campaign, read, sentences),
    ]

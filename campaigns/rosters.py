"""Participants from a list of names, a form's export or a spreadsheet."""

import re
from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from campaigns import access, lettering
from campaigns.models import VOICE_SKILLS, Campaign, Participant, Skill
from community import cards
from community.access import Actor
from community.models import Account
from community.previews import Preview, Remark, flaw, unreadable
from community.refusals import RefusedError
from speech.errors import InputError
from speech.roster_lists import HEADINGS, Entry, read_roster
from speech.spelling import folded
from speech.tables import unused_columns

MOST_PEOPLE = 10_000
_LONGEST_NAME = 150
# How words for each skill begin, in English, Spanish and Quechua.
_STEMS = {
    Skill.READING: "read|lee|lect|nawi",
    Skill.SPEAKING: "speak|answer|habl|respo|respu|espont|rima|kutich",
    Skill.LISTENING: "listen|check|escuch|valid|uyar",
    Skill.WRITING: "writ|transcr|escri|qillq",
}
_ALL = {"all", "todo", "todos", "todas", "llapan"}


@dataclass(frozen=True)
class Batch:
    people: list[Participant]
    preview: Preview


def _entries(content: bytes, name: str) -> list[Entry]:
    try:
        entries = read_roster(content, name)
    except InputError as error:
        if error.code != "no_header":
            raise unreadable(error) from error
        message = _(
            "Line %(line)s has several columns, and none is headed “name”. Add a first row"
            " that says “name” above the right column."
        )
        raise RefusedError(message % error.details, error.code) from error
    if not entries:
        raise RefusedError(_("There is no text in it."), "empty")
    if len(entries) > MOST_PEOPLE:
        message = _("A list can have %(most)d people at most.") % {"most": MOST_PEOPLE}
        raise RefusedError(message, "too_many")
    return entries


def _skills(text: str, campaign: Campaign) -> list[Skill]:
    words = folded(text)
    if not words or words in _ALL:
        usual = [each for each in campaign.goals if words or each in VOICE_SKILLS]
        return usual or list(campaign.goals)
    return [each for each in campaign.goals if re.search(rf"\b({_STEMS[each]})", words)]


def _reach(contact: str) -> set[str]:
    """A phone is the same with or without its country's code."""
    parts = [part.strip().lower() for part in contact.split(" · ") if part.strip()]
    return {part if "@" in part else re.sub(r"\D", "", part)[-9:] for part in parts} - {""}


class _Known:
    """Two rows with one name are one person, unless their contacts or accounts tell them apart."""

    def __init__(self) -> None:
        self.namesakes: defaultdict[str, list[tuple[bool, set[str], str]]] = defaultdict(list)
        self.accounts: dict[int | None, str] = {}

    def _alike(self, person: Participant) -> list[tuple[bool, set[str], str]]:
        return self.namesakes[" ".join(sorted(folded(person.name).split()))]

    def add(self, person: Participant, note: str) -> None:
        self._alike(person).append((bool(person.account_id), _reach(person.contact), note))
        if person.account_id:
            self.accounts[person.account_id] = note

    def repeat(self, person: Participant) -> str:
        """Return the note of the earlier one, if there is one."""
        own = _reach(person.contact)
        for has_account, theirs, note in self._alike(person):
            may_be_same = not (own and theirs and own.isdisjoint(theirs))
            if may_be_same and not (has_account and person.account_id):
                return note
        return self.accounts.get(person.account_id, "")


def read(campaign: Campaign, content: bytes, name: str) -> Batch:
    entries = _entries(content, name)
    batch = Batch([], Preview([], [], [], unused_columns([e.row for e in entries], HEADINGS)))
    members = Account.objects.filter(memberships__language=campaign.language)
    accounts = dict(members.values_list("username", "pk"))
    known = _Known()
    for person in campaign.participants.all():
        known.add(person, _("It is here already."))
    for entry in entries:
        person = Participant(
            campaign=campaign,
            account_id=accounts.get(entry.user.lower()),
            name=entry.name,
            contact=entry.contact[:200],
            skills=_skills(entry.skills, campaign),
        )
        problem = flaw(entry.name, _LONGEST_NAME, entry.row) or lettering.unprintable(entry.name)
        if not entry.name:
            problem = _("It has no name.")
        elif entry.user and not person.account_id:
            problem = _("Nobody here has the user name “%(name)s”.") % {"name": entry.user}
        elif not person.skills:
            problem = _("“%(text)s” names none of this campaign's skills.") % {"text": entry.skills}
        if problem:
            batch.preview.problems.append(Remark(entry.row.line, entry.name, problem))
        elif note := known.repeat(person):
            batch.preview.duplicates.append(Remark(entry.row.line, entry.name, note))
        else:
            known.add(person, _("It repeats line %(line)d.") % {"line": entry.row.line})
            said = [entry.user, entry.contact, *(str(each.label) for each in person.skills)]
            batch.preview.new.append(
                Remark(entry.row.line, entry.name, " · ".join(filter(None, said)))
            )
            batch.people.append(person)
    return batch


@transaction.atomic
def load(actor: Actor, campaign: Campaign, content: bytes, name: str) -> Preview:
    """Register the people who are new. Those with no account get one, to open with a card."""
    batch = read(access.locked(actor, campaign), content, name)
    newcomers = [each for each in batch.people if not each.account_id]
    accounts = cards.new_accounts(actor.language, [each.name for each in newcomers])
    for person, account in zip(newcomers, accounts, strict=True):
        person.account = account
    Participant.objects.bulk_create(batch.people)
    return batch.preview

"""What a certificate or a poster says, in the active language."""

from collections.abc import Collection

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from campaigns.models import Campaign, Skill
from community import wording

_TITLE, _GIVEN = gettext_noop("Certificate"), gettext_noop("With thanks to")
_BODY = gettext_noop("for their work for our language in the campaign “%(campaign)s”.")
_GOALS: dict[str, str] = {
    Skill.READING: gettext_noop("Sentences read: %(number)d"),
    Skill.SPEAKING: gettext_noop("Minutes of answers: %(number)d"),
    Skill.LISTENING: gettext_noop("Clips checked: %(number)d"),
    Skill.WRITING: gettext_noop("Minutes written down: %(number)d"),
}
_CERTIFICATE = (_TITLE, _GIVEN, _BODY, *_GOALS.values())
POSTER = ("Give your voice to your language", "Point your phone's camera here to join.")


def goal(skill: str, number: int) -> str:
    return _(_GOALS[skill]) % {"number": number}


def achieved(goals: dict[str, int]) -> list[str]:
    return [goal(skill, goals[skill]) + "+" for skill in Skill.values if skill in goals]


def phrases(campaign: Campaign) -> tuple[str, str, str]:
    return _(_TITLE), _(_GIVEN), _(_BODY) % {"campaign": campaign.name}


def dates(campaign: Campaign) -> str:
    return " \u2013 ".join(map(date_format, (campaign.starts_on, campaign.ends_on)))


def languages(campaign: Campaign) -> list[str]:
    """The site has words in no other language of the Andes."""
    return [wording.CODE, "es"] if campaign.language.code == wording.CODE else ["es"]


def unreviewed(campaign: Campaign, originals: Collection[str] = _CERTIFICATE) -> list[str]:
    """Return the originals whose Quechua is still a model's."""
    if wording.CODE not in languages(campaign):
        return []
    return sorted(set(originals) - wording.approved().keys())

"""Load prompts from a file, for the command and the page alike."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from community.models import Language
from community.refusals import RefusedError
from recordings.models import Kind, Prompt
from speech import spelling
from speech.errors import InputError
from speech.prompt_lists import read_prompts
from speech.split_plans import reserve
from speech.tables import Row

LARGEST_FILE = 16 * 1024**2
# Slow readers say about ten letters a second, and a read clip lasts at most 30 s.
LONGEST_TEXT = {Kind.SENTENCE: 250, Kind.QUESTION: 500}


@dataclass(frozen=True)
class Outcome:
    added: int
    known: int
    problems: list[tuple[int, str]]


def _problem(row: Row, text: str, kind: Kind) -> str:
    if row.problem:
        return _("It has more cells than the header. Put a text that has commas in quotes.")
    if not any(map(str.isalpha, text)):
        return _("It has no words.")
    if "\ufffd" in text or "Ã±" in text:
        return _("Its letters are garbled. Type it again, and save the file as UTF-8.")
    if len(text) > LONGEST_TEXT[kind]:
        return _("It is longer than %(most)d characters.") % {"most": LONGEST_TEXT[kind]}
    return ""


def _rows(content: bytes, name: str) -> list[Row]:
    try:
        rows = read_prompts(content, name)
    except InputError as error:
        message = (
            _(
                "Line %(line)s has several columns, and the file has no header. Add a first row"
                " that says “sentence” or “question” above the right column."
            )
            % error.details
            if error.code == "no_header"
            else _("This is not a text file, a CSV file or a spreadsheet.")
        )
        raise RefusedError(message, error.code) from error
    if not rows:
        raise RefusedError(_("There is no text in it."), "empty")
    return rows


def _first_spellings(language: Language, kind: Kind) -> Callable[[str], str]:
    """Return a function that gives a text's key, or that of its earlier spelling."""
    convention = language.convention()
    if not convention.rules:
        return spelling.sentence_key
    known = Prompt.objects.filter(language=language, kind=kind).order_by("is_listed")
    keys = {convention.normalise(text): key for text, key in known.values_list("text", "key")}
    return lambda text: keys.setdefault(convention.normalise(text), spelling.sentence_key(text))


def import_prompts(
    language: Language, content: bytes, name: str, kind: Kind, source: str = ""
) -> Outcome:
    """Add the prompts that are new. A faulty line is listed, and does not stop the others."""
    rows = _rows(content, name)
    prompts: dict[str, Prompt] = {}
    problems, first_spelling = [], _first_spellings(language, kind)
    for row in rows:
        text = spelling.tidy(row["text"])
        if problem := _problem(row, text, kind):
            problems.append((row.line, problem))
        elif (key := first_spelling(text)) not in prompts:
            prompts[key] = Prompt(
                language_id=language.pk,
                kind=kind,
                text=text,
                key=key,
                domain=spelling.tidy(row["domain"])[:200],
                source=spelling.tidy(row["source"] or source)[:200],
            )
    added = _list(language, kind, prompts)
    return Outcome(added, len(rows) - len(problems) - added, problems)


def _list(language: Language, kind: Kind, prompts: dict[str, Prompt]) -> int:
    """Offer prompts to volunteers, those that came with an import too. Return how many are new."""
    known = list(Prompt.objects.filter(language=language, kind=kind))
    unlisted = [each for each in known if each.key in prompts and not each.is_listed]
    keys = {each.key for each in known}
    new = [prompt for key, prompt in prompts.items() if key not in keys]
    if kind == Kind.SENTENCE and (unplanned := [each for each in new + unlisted if not each.split]):
        # Released sentences come last, so that they win over a mere reservation.
        planned = sorted(
            (each for each in known if each.split), key=lambda each: each.split_is_released
        )
        splits = reserve(
            (each.text for each in unplanned), {each.text: each.split for each in planned}
        )
        for prompt in unplanned:
            prompt.split = splits[prompt.text]
    with transaction.atomic():
        Prompt.objects.bulk_create(new, ignore_conflicts=True)
        for prompt in unlisted:
            row = Prompt.objects.filter(pk=prompt.pk)
            row.update(is_listed=True)
            row.filter(split="").update(split=prompt.split)
    return len(new) + len(unlisted)

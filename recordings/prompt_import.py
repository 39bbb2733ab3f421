"""Load prompts from a file, for the command and the page alike."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from community.models import Language
from community.previews import Preview, Remark, flaw, unreadable
from community.refusals import RefusedError
from recordings import pairing
from recordings.models import Kind, Prompt
from speech import spelling
from speech.errors import InputError
from speech.prompt_lists import HEADINGS, read_prompts
from speech.split_plans import reserve
from speech.tables import Row, unused_columns

# Slow readers say about ten letters a second, and a read clip lasts at most 30 s.
LONGEST_TEXT: dict[str, int] = {Kind.SENTENCE: 250, Kind.QUESTION: 500}


@dataclass(frozen=True)
class Batch:
    """`prompts` are the new ones, unsaved, by their keys."""

    language: Language
    kind: str
    prompts: dict[str, Prompt]
    preview: Preview
    shared_keys: list[tuple[str, str]] = field(default_factory=list)


def _rows(content: bytes, name: str) -> list[Row]:
    try:
        rows = read_prompts(content, name)
    except InputError as error:
        if error.code != "no_header":
            raise unreadable(error) from error
        message = _(
            "Line %(line)s has several columns, and the file has no header. Add a first row"
            " that says “sentence” or “question” above the right column."
        )
        raise RefusedError(message % error.details, error.code) from error
    if not rows:
        raise RefusedError(_("There is no text in it."), "empty")
    return rows


def _first_spellings(language: Language, kind: str) -> Callable[[str], str]:
    """Return a function that gives a text's key, or that of its earlier spelling."""
    convention = language.convention()
    if not convention.rules:
        return spelling.sentence_key
    known = Prompt.objects.filter(language=language, kind=kind).order_by("is_listed")
    keys = {convention.normalise(text): key for text, key in known.values_list("text", "key")}
    return lambda text: keys.setdefault(convention.normalise(text), spelling.sentence_key(text))


def of_rows(
    language: Language, rows: list[Row], kind: str, source: str = "", domain: str = ""
) -> Batch:
    """Sort rows and store nothing. `source` and `domain` are for rows that state none."""
    batch = Batch(language, kind, {}, Preview([], [], [], unused_columns(rows, HEADINGS)))
    first_spelling = _first_spellings(language, kind)
    listed = Prompt.objects.filter(language=language, kind=kind, is_listed=True)
    notes = {False: _("It is here already."), True: _("It is here already, and retired.")}
    seen = {key: notes[is_retired] for key, is_retired in listed.values_list("key", "is_retired")}
    repeats = _("It repeats line %(line)d.")
    for row in rows:
        text = spelling.tidy(row["text"])
        if problem := flaw(text, LONGEST_TEXT[kind], row):
            batch.preview.problems.append(Remark(row.line, text, problem))
            continue
        key = first_spelling(text)
        if kind == Kind.SENTENCE and (name := spelling.tidy(row["key"])):
            batch.shared_keys.append((name, key))
        if key in seen:
            batch.preview.duplicates.append(Remark(row.line, text, seen[key]))
        else:
            seen[key] = repeats % {"line": row.line}
            topic = spelling.tidy(row["domain"] or domain)[:200]
            batch.preview.new.append(Remark(row.line, text, topic))
            batch.prompts[key] = Prompt(
                language_id=language.pk,
                kind=kind,
                text=text,
                key=key,
                domain=topic,
                source=spelling.tidy(row["source"] or source)[:200],
            )
    return batch


def read(
    language: Language, content: bytes, name: str, kind: str, source: str = "", domain: str = ""
) -> Batch:
    return of_rows(language, _rows(content, name), kind, source, domain)


def store(batch: Batch) -> None:
    """Offer prompts to volunteers, those that came with an import too."""
    known = list(Prompt.objects.filter(language=batch.language, kind=batch.kind))
    unlisted = [each for each in known if each.key in batch.prompts and not each.is_listed]
    keys = {each.key for each in known}
    new = [prompt for key, prompt in batch.prompts.items() if key not in keys]
    unplanned = [each for each in new + unlisted if not each.split]
    if batch.kind == Kind.SENTENCE and unplanned:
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
        if batch.shared_keys:
            stored = Prompt.objects.filter(language=batch.language, kind=batch.kind)
            by_key = {each.key: each for each in stored}
            pairing.share_keys((name, by_key[key]) for name, key in batch.shared_keys)


def import_prompts(
    language: Language, content: bytes, name: str, kind: str, source: str = "", domain: str = ""
) -> Preview:
    """Add the prompts that are new. A faulty line is listed, and does not stop the others."""
    store(batch := read(language, content, name, kind, source, domain))
    return batch.preview

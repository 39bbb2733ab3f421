"""A speaker's corrections. Whatever is saved is approved, and still keeps to the norms."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from asr_worker.engine.words import Word
from community.access import Actor
from community.models import Language
from community.refusals import RefusedError
from speech.spelling import tidy
from subtitles import cues, export, films
from subtitles.cues import Cue
from subtitles.models import Film, Sentence, Subtitle
from subtitles.training.corpus import Pair


def label(film: Film) -> str:
    if film.subtitles.exists() and not film.subtitles.filter(is_approved=False).exists():
        return _("Approved by a person")
    return export.machine_label(film.is_translated, film.variety)


def _laid_out(typed: Cue) -> list[Cue]:
    """Keep a line break that was typed, if the lines fit. A longer text becomes several cues."""
    start, end = typed.start_ms, typed.end_ms
    lines = [line for each in typed.text.splitlines() if (line := tidy(each))]
    if not lines:
        raise RefusedError(_("Write the subtitle, or delete it."), "empty")
    if not cues.SHORTEST_MS <= end - start <= cues.LONGEST_MS:
        raise RefusedError(_("A subtitle lasts from 0.9 to 7 seconds. Move its end."), "duration")
    if len(lines) <= 2 and max(map(len, lines)) <= cues.LINE:
        return [Cue(start, end, "\n".join(lines))]
    laid_out = cues.lay_out(" ".join(lines), [Word("", start, end, 1)], start, end)
    if laid_out[-1].end_ms > end:
        raise RefusedError(_("That is too much text for so short a time."), "too_long")
    return laid_out


def _make_room(film: Film, own: int | None, start: int, end: int) -> list[Subtitle]:
    """Shorten the neighbours that are in the way, and return them."""
    last = film.duration_ms + cues.LONGEST_MS if film.state == Film.State.DONE else 0
    if end > max(last, film.ready_ms):
        raise RefusedError(_("The subtitles do not reach that far."), "too_late")
    others = list(film.subtitles.filter(start_ms__lt=end, end_ms__gt=start).exclude(pk=own or 0))
    for other in others:
        if other.start_ms < start:
            other.end_ms = start
        else:
            other.start_ms = end
        if other.end_ms - other.start_ms < cues.SHORTEST_MS:
            message = _("That leaves no time for the subtitle beside it. Move or delete that one.")
            raise RefusedError(message, "overlap", 409)
        other.save(update_fields=["start_ms", "end_ms"])
    return others


@transaction.atomic
def save(
    actor: Actor, film_id: int, subtitle_id: int | None, typed: Cue, said: str = ""
) -> list[Subtitle]:
    """Correct a subtitle or, with no id, add one. Return all that have changed."""
    film = get_object_or_404(films.of(actor).select_for_update(), pk=film_id)
    own = (
        Subtitle(film=film)
        if subtitle_id is None
        else get_object_or_404(film.subtitles, pk=subtitle_id)
    )
    changed = _laid_out(typed)
    others = _make_room(film, own.pk, typed.start_ms, typed.end_ms)
    if own.sentence_id and tidy(said):
        film.sentences.filter(pk=own.sentence_id).update(said=tidy(said))
    saved = [
        Subtitle(film=film, sentence_id=own.sentence_id, is_approved=True, **vars(e))
        for e in changed
    ]
    saved[0].pk = own.pk
    for each in saved:
        each.save()
    return saved + others


def delete(actor: Actor, film_id: int, subtitle_id: int) -> None:
    get_object_or_404(films.of(actor), pk=film_id).subtitles.filter(pk=subtitle_id).delete()


def given_pairs(language: Language) -> list[Pair]:
    """Return the wholly approved sentences of the films whose owners have given them."""
    own = Subtitle.objects.filter(sentence=OuterRef("pk"))
    given = Film.objects.filter(language=language, gives_corrections=True, is_translated=True)
    sentences = Sentence.objects.filter(
        Exists(own), ~Exists(own.filter(is_approved=False)), film__in=given.exclude(owner=None)
    )
    return [
        Pair(each.said, tidy(" ".join(cue.text for cue in each.subtitles.all())), "a correction")
        for each in sentences.order_by("pk").prefetch_related("subtitles").iterator(1000)
    ]

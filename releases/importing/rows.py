"""The database rows of imported clips."""

import hashlib

from community.models import Language, Speaker
from recordings.models import Kind, Prompt, Recording, Segment, Source
from releases.importing.entries import Entry, Span
from speech import leaks
from speech.spelling import sentence_key
from validation.models import Transcript
from validation.verdicts import read_verdict


class Cast:
    """The speakers and prompts of one import, each made when it is first needed."""

    def __init__(self, language: Language, source: Source) -> None:
        self.language, self.source = language, source
        self._speakers: dict[str, Speaker] = {}
        self._prompts: dict[tuple[Kind, str], Prompt] = {}

    def _find_speaker(self, entry: Entry) -> Speaker:
        given, corpus = entry.client_id, self.source.name
        if leaks.is_opaque(given):
            # Kept, so that researchers can audit against the corpus that it came from.
            space = leaks.id_space(given) or ("" if entry.is_from_rimay else corpus)
            fields = {"imported_as": given[:64], "id_space": space, **entry.traits}
            return Speaker.objects.get_or_create(client_id=given, defaults=fields)[0]
        # Any other id may be a name, and means something only within its corpus.
        digest = hashlib.sha256(f"{corpus}\n{given}".encode()).hexdigest()
        fields = {"id_space": corpus, **entry.traits} if given else {"id_space": leaks.NO_IDS}
        return Speaker.objects.get_or_create(imported_as=digest, defaults=fields)[0]

    def speaker(self, entry: Entry) -> Speaker:
        if entry.client_id not in self._speakers:
            self._speakers[entry.client_id] = self._find_speaker(entry)
        return self._speakers[entry.client_id]

    def prompt(self, entry: Entry) -> Prompt | None:
        if entry.prompt and (entry.kind, entry.prompt) not in self._prompts:
            self._prompts[entry.kind, entry.prompt] = Prompt.objects.get_or_create(
                language=self.language,
                kind=entry.kind,
                key=sentence_key(entry.prompt),
                defaults={"text": entry.prompt, "domain": entry.domain, "is_listed": False},
            )[0]
        return self._prompts.get((entry.kind, entry.prompt))


def _judge(entry: Entry, segment: Segment, quorum: int) -> None:
    segment.up_votes, segment.down_votes = entry.up_votes, entry.down_votes
    if entry.kind == Kind.SENTENCE:
        segment.verdict = read_verdict(entry.up_votes, entry.down_votes, quorum)
    elif entry.is_gold or entry.is_from_rimay:
        segment.verdict, segment.up_votes = Segment.Verdict.ACCEPTED, max(entry.up_votes, 1)


def annotate(entry: Entry, recording: Recording, segments: list[Segment]) -> list[Transcript]:
    """Put an entry's votes and text on a recording and its segments. Nothing is saved."""
    spans = entry.spans if len(entry.spans) == len(segments) else [Span(0, 0) for _ in segments]
    is_whole = len(segments) > 1 and not any(span.gold for span in spans)
    recording.imported_text = entry.transcript if is_whole else ""
    revisions = []
    for segment, span in zip(segments, spans, strict=True):
        _judge(entry, segment, recording.language.quorum)
        text = entry.transcript if len(segments) == 1 else span.gold
        if entry.kind == Kind.SENTENCE:
            segment.text_state = Segment.Text.READ
        elif text:
            kind = Transcript.Kind.GOLD if entry.is_gold or span.gold else Transcript.Kind.PROPOSED
            segment.text_state = kind.value
            revisions.append(Transcript(segment=segment, kind=kind, text=text, is_imported=True))
        else:
            segment.text_state = Segment.Text.WHOLE if entry.is_gold else Segment.Text.MISSING
        if span.silver:
            segment.drafted_with = span.silver["model"]
            silver = {"kind": Transcript.Kind.SILVER, "is_imported": True, **span.silver}
            revisions.append(Transcript(segment=segment, **silver))
    recording.state = segments[0].verdict
    return revisions

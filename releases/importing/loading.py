"""Import a corpus in batches. Clips are known by checksum, so a second run adds only the rest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from uuid import UUID

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from community.models import Language
from recordings.intake import LARGEST_UPLOAD, LONGEST_MS
from recordings.models import Kind, Prompt, Recording, Segment, SilencedCopy, Source, Tombstone
from recordings.prompt_queue import recount_takes
from releases.importing.entries import Entry, Problem, read_entries
from releases.importing.rows import Cast, annotate
from releases.splits import Assigned
from releases.workspace import workspace
from speech import archives, processes, takes
from speech.checksums import sha256_of
from speech.errors import InputError
from speech.pauses import LONGEST_PIECE_MS
from validation.models import Transcript

_BATCH = 200


@dataclass(frozen=True)
class _Decoding:
    entry: Entry
    sha256: str
    mp3: Path
    take: Future[takes.Take]


def _store(path: Path, sha256: str, ending: str) -> str:
    name = f"imports/{sha256[:2]}/{sha256}.{ending}"
    default_storage.delete(name)  # A killed run may have left half of it.
    with path.open("rb") as file:
        return default_storage.save(name, File(file))


def _spans(entry: Entry, take: takes.Take) -> Iterable[tuple[int, int]]:
    """Keep an archive's own segments, if they cover the audio as ours would."""
    starts = [span.start_ms for span in entry.spans]
    given = list(zip(starts, [*starts[1:], take.duration_ms], strict=False))
    is_sound = starts[:1] == [0] and all(0 < b - a <= LONGEST_PIECE_MS + 200 for a, b in given)
    return given if is_sound else take.spans


class _Import:
    def __init__(
        self, cast: Cast, pool: Executor, scratch: Path, report: Callable[[Problem], None]
    ) -> None:
        self.cast, self.pool, self.scratch, self.report = cast, pool, scratch, report
        self.counts: Counter[str] = Counter()
        self.started: set[str] = set()
        self.assigned = Assigned()

    def refuse(self, problem: Problem) -> None:
        self.counts["refused"] += 1
        self.report(problem)

    def _checksums(self, batch: Iterable[Entry | Problem]) -> Iterator[tuple[Entry, str]]:
        for entry in batch:
            if isinstance(entry, Problem):
                self.refuse(entry)
            elif not entry.file.is_file():
                self.refuse(Problem(entry.where, "its audio file is missing"))
            elif entry.file.stat().st_size > LARGEST_UPLOAD:
                self.refuse(Problem(entry.where, "its audio file is larger than 1 GB"))
            else:
                yield entry, sha256_of(entry.file)

    def start(self, batch: Iterable[Entry | Problem]) -> list[_Decoding]:
        """Have the pool decode the clips that are new."""
        hashed = list(self._checksums(batch))
        sums = [sha256 for _, sha256 in hashed]
        matching = Q(sha256__in=sums) | Q(mp3_sha256__in=sums)
        deleted = {
            each
            for pair in Tombstone.objects.filter(matching).values_list("sha256", "mp3_sha256")
            for each in pair
        }
        stored = Recording.objects.filter(matching).select_related("source", "language")
        known = {key: each for each in stored for key in (each.sha256, each.mp3_sha256)}
        copies = SilencedCopy.objects.filter(sha256__in=sums).select_related("recording")
        known |= {each.sha256: each.recording for each in copies}
        decodings = []
        for entry, sha256 in hashed:
            sentence = entry.prompt if entry.kind == Kind.SENTENCE else ""
            self.assigned.add(entry.split, entry.client_id, sentence)
            if sha256 in deleted:
                self.counts["withdrawn"] += 1
            elif sha256 in known or sha256 in self.started:
                self.counts["known"] += 1
                if sha256 in known:
                    self._update(entry, known[sha256])
            else:
                self.started.add(sha256)
                mp3 = self.scratch / sha256
                take = self.pool.submit(takes.prepare, entry.file, LONGEST_MS[entry.kind], mp3)
                decodings.append(_Decoding(entry, sha256, mp3, take))
        return decodings

    def _update(self, entry: Entry, recording: Recording) -> None:
        """Take what a later edition of a corpus adds, where nobody here has worked on the clip."""
        if recording.source is None:
            return
        row = Recording.objects.filter(pk=recording.pk)
        if self.cast.source.is_redistributable and not recording.source.is_redistributable:
            row.update(source=self.cast.source)
        has_news = entry.is_gold or (
            entry.kind == Kind.SENTENCE and entry.up_votes + entry.down_votes
        )
        if recording.state != Recording.State.OPEN or recording.kind != entry.kind or not has_news:
            return
        with transaction.atomic():
            untouched = row.filter(state=Recording.State.OPEN, segments__votes=None)
            segments = list(recording.segments.select_for_update().order_by("start_ms"))
            if untouched.count() == len(segments) and entry.up_votes >= segments[0].up_votes:
                Transcript.objects.bulk_create(annotate(entry, recording, segments))
                fields = ["up_votes", "down_votes", "verdict", "text_state", "drafted_with"]
                Segment.objects.bulk_update(segments, fields)
                recording.save(update_fields=["state", "imported_text"])

    def _recording(self, decoding: _Decoding, take: takes.Take) -> Recording:
        entry, sha256 = decoding.entry, decoding.sha256
        original = mp3 = _store(entry.file, sha256, take.ending)
        mp3_sha256 = sha256
        if decoding.mp3.exists():
            mp3, mp3_sha256 = _store(decoding.mp3, sha256, "public.mp3"), sha256_of(decoding.mp3)
            decoding.mp3.unlink()
        return Recording(
            uuid=UUID(sha256[:32]),
            language=self.cast.language,
            kind=entry.kind,
            prompt_text=entry.prompt,
            is_repeated=entry.is_repeated,
            source=self.cast.source,
            imported_name=entry.name,
            original=original,
            sha256=sha256,
            mp3=mp3,
            mp3_sha256=mp3_sha256,
            duration_ms=take.duration_ms,
            voice_db=take.voice_db,
            peak=take.peak,
        )

    def finish(self, decodings: Iterable[_Decoding]) -> None:
        """Store a batch's files, and then its rows all at once."""
        ready, segments, revisions = [], [], []
        for decoding in decodings:
            try:
                take = decoding.take.result()
            except InputError as error:
                self.refuse(Problem(decoding.entry.where, str(error)))
                continue
            entry, recording = decoding.entry, self._recording(decoding, take)
            own = [
                Segment(recording=recording, start_ms=a, end_ms=b) for a, b in _spans(entry, take)
            ]
            revisions += annotate(entry, recording, own)
            segments += own
            ready.append((entry, recording))
        with transaction.atomic():
            for entry, recording in ready:
                recording.speaker, recording.prompt = (
                    self.cast.speaker(entry),
                    self.cast.prompt(entry),
                )
                self.counts[entry.kind] += 1
            Recording.objects.bulk_create(recording for _, recording in ready)
            Segment.objects.bulk_create(segments)
            Transcript.objects.bulk_create(revisions)
            recount_takes(Prompt.objects.filter(pk__in={each.prompt_id or 0 for _, each in ready}))


def corpus_name(path: Path) -> str:
    """Return an archive's or a folder's name, or that of a table's folder."""
    path = path.resolve()
    if path.is_file() and not path.name.lower().endswith(archives.ENDINGS):
        return path.parent.name[:200]
    return path.name.removesuffix(".gz").removesuffix(".tgz").removesuffix(".tar")[:200]


def import_corpus(
    language: Language,
    path: Path,
    is_redistributable: bool,
    kind: Kind | None = None,
    report: Callable[[Problem], None] = print,
    progress: Callable[[int], object] = int,
) -> Counter[str]:
    """Return how many clips of each kind were added, and were `known`, `withdrawn` or `refused`."""
    with (
        workspace("import") as scratch,
        archives.unpacked(path, scratch) as files,
        processes.pool(processes.cores()) as pool,
    ):
        source, _ = Source.objects.get_or_create(
            name=corpus_name(path), is_redistributable=is_redistributable, rights_holder=""
        )
        job = _Import(Cast(language, source), pool, scratch, report)
        entries = read_entries(files, language.code, kind)
        previous: list[_Decoding] = []
        while batch := list(islice(entries, _BATCH)):
            decoding = job.start(batch)
            job.finish(previous)
            previous = decoding
            progress(len(batch))
        job.finish(previous)
        job.assigned.make_final(language)
        return job.counts

"""The site's splits: choose them around what is released, and make them final."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from django.db.models import QuerySet

from community.models import Language, Speaker
from recordings.models import Kind, Prompt, Recording
from releases import publishing
from releases.manifest import READ, SUBSETS, Clip, Manifest
from speech import splitting
from speech.leaks import DEV, SPLITS, TEST, TRAIN, UNASSIGNED, sentence_families
from speech.respellings import families
from speech.spelling import bare, sentence_key


def _choose(language: Language, draft: Manifest) -> splitting.Assignment:
    speakers = Speaker.objects.exclude(split="").values_list("client_id", "split")
    released = dict(speakers.filter(split_is_released=True))
    planned = dict(speakers.filter(split_is_released=False))
    recent = Recording.objects.filter(language=language).exclude(publishing.has_waited(language))
    active = set(recent.values_list("speaker__client_id", flat=True).distinct())
    # Someone who is still recording may outlast the sentences of dev or test, and then be worth
    # more in train. Their clips stay unassigned until they rest.
    undecided = {speaker for speaker in active if planned.get(speaker, TRAIN) != TRAIN}

    items, imported, drafted = [], set(), set()
    for clip in draft.clips(*SUBSETS):
        if clip.client_id not in undecided:
            items.append(clip.item)
        if clip.is_from_draft or clip.is_excerpt:
            drafted.add(clip.client_id)
        if clip.corpus:
            imported.add(clip.sentence_id)
    sentences = Prompt.objects.filter(language=language, kind=Kind.SENTENCE).exclude(split="")
    fixed, reserved = {}, {}
    for text, key, split, is_released in sentences.values_list(
        "text", "key", "split", "split_is_released"
    ):
        if is_released:
            fixed[bare(text)] = split
        elif key not in imported:  # Imported readings took no notice of what we reserved.
            reserved[bare(text)] = split
    given = splitting.Given(released, fixed, planned, reserved, only_train=active | drafted)
    return splitting.assign(items, given) or splitting.Assignment(released)


def _placed(clips: Iterable[Clip], assignment: splitting.Assignment) -> Iterator[Clip]:
    for clip in clips:
        if clip.kind in SUBSETS:
            clip.split = assignment.of(clip.item)
        if assignment.speakers.get(clip.client_id) in (DEV, TEST):
            if clip.is_from_draft or clip.is_excerpt:
                clip.split = UNASSIGNED
            # People train on all the silver that they find.
            for part in clip.parts:
                part.silver = None
        yield clip


def with_splits(language: Language, draft: Manifest) -> Iterator[Clip]:
    return _placed(draft.clips(), _choose(language, draft))


def for_training(language: Language, public: Manifest, private: Manifest) -> Iterator[Clip]:
    """Public clips get their splits for good, as in a release, and private ones fit around them.

    Where the public ones are too few to split, all are split together, for this once.
    """
    chosen, items = _choose(language, public), [clip.item for clip in private.clips()]
    if not chosen.speakers:
        everything = [*(clip.item for clip in public.clips()), *items]
        clips = chain(public.clips(), private.clips())
        given = splitting.Given(only_train={each.client_id for each in clips if each.is_excerpt})
        chosen = splitting.assign(everything, given) or chosen
        return _placed(chain(public.clips(), private.clips()), chosen)
    assigned = Assigned()
    for clip in _placed(public.clips(), chosen):
        assigned.add(clip.split, clip.client_id, clip.text if clip.kind == READ else "")
    assigned.make_final(language)
    prompts = Prompt.objects.filter(language=language, split__in=[DEV, TEST])
    held_out = [text for text, split in chosen.sentences.items() if split != TRAIN]
    held_out += map(bare, prompts.values_list("text", flat=True))
    family = sentence_families(items, held_out)
    closed = {family[text] for text in held_out}
    around = splitting.Assignment(
        {item.speaker: TRAIN for item in items} | dict(chosen.speakers),
        {item.text: TRAIN for item in items if item.is_read and family[item.text] not in closed},
    )
    return chain(_placed(public.clips(), chosen), _placed(private.clips(), around))


class Assigned:
    """The speakers and sentences that some clips put in a split."""

    def __init__(self) -> None:
        self.speakers: dict[str, str] = {}
        self.sentences: dict[str, str] = {}

    def add(self, split: str, client_id: str, read_sentence: str) -> None:
        if split in SPLITS:
            self.speakers[client_id] = split
            if read_sentence:
                self.sentences[read_sentence] = split

    def make_final(self, language: Language) -> None:
        """Record these splits as released, unless one contradicts what was released before."""
        prompts = Prompt.objects.filter(language=language, kind=Kind.SENTENCE)
        released = dict(prompts.filter(split_is_released=True).values_list("text", "split"))
        family = families([*released, *self.sentences])
        taken = {family[text]: split for text, split in released.items()}
        keys = {
            sentence_key(text): split
            for text, split in self.sentences.items()
            if taken.setdefault(family[text], split) == split
        }
        _fix(Speaker.objects.all(), "client_id", self.speakers)
        _fix(prompts, "key", keys)


def _fix(rows: QuerySet[Speaker] | QuerySet[Prompt], field: str, splits: dict[str, str]) -> None:
    for split in SPLITS:
        remaining = (value for value, its in splits.items() if its == split)
        while batch := list(islice(remaining, 2000)):
            open_rows = rows.filter(split_is_released=False, **{f"{field}__in": batch})
            open_rows.update(split=split, split_is_released=True)

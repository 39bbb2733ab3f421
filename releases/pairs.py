"""Give each clip its partners in other languages. A key has one split, in every release."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from django.db.models import QuerySet

from community.models import Language
from recordings.models import Kind, SharedKey, clip_name
from recordings.pairing import Link
from releases import publishing
from releases.manifest import SUBSETS, Clip, Manifest, Pair
from releases.models import Member
from speech.leaks import DEV, SPLITS, TEST, TRAIN, UNASSIGNED


def _partners(language: Language) -> QuerySet:
    own = SharedKey.objects.filter(prompts__language=language)
    return Link.objects.filter(sharedkey__in=own).exclude(prompt__language=language)


def exist(language: Language) -> bool:
    return _partners(language).exists()


def _released_clips(language: Language) -> dict[int, dict[str, list[str]]]:
    """Return the file names of each partner's clips, by split, from its language's release."""
    others = Language.objects.exclude(pk=language.pk)
    newest = [each for other in others for each in publishing.served(other)[:1]]
    members = Member.objects.filter(
        release__in=newest, recording__prompt__in=_partners(language).values("prompt")
    )
    fields = ("pk", "kind", "language__code", "prompt", "prompt__split", "speaker__split")
    rows = members.order_by("recording").values_list(*(f"recording__{each}" for each in fields))
    found: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for pk, kind, code, prompt, sentence_split, split in rows:
        found[prompt][UNASSIGNED].append(name := clip_name(code, kind, pk))
        if split in SPLITS and sentence_split in ("", split):
            found[prompt][split].append(name)
    return found


def _splits(keys: dict[int, list[str]], manifest: Manifest) -> dict[str, str]:
    """Held-out clips are scarce, so they decide a key that is not yet released."""
    seen = defaultdict(set)
    for clip in manifest.clips(*SUBSETS):
        for key in keys.get(clip.prompt_id or 0, ()):
            seen[key].add(clip.split)
    chosen = {key: min(own, key=[TEST, DEV, TRAIN, UNASSIGNED].index) for key, own in seen.items()}
    return chosen | dict(SharedKey.objects.exclude(split="").values_list("name", "split"))


def with_pairs(language: Language, manifest: Manifest) -> Iterator[Clip]:
    keys, partners, clips = defaultdict(list), defaultdict(list), _released_clips(language)
    own = Link.objects.filter(prompt__language=language).order_by("pk")
    for prompt, key in own.values_list("prompt", "sharedkey__name"):
        keys[prompt].append(key)
    for link in (
        _partners(language)
        .select_related("sharedkey", "prompt__language")
        .order_by("pk")
        .iterator()
    ):
        other = link.prompt
        # An unlisted sentence came with audio, and is ours to publish only if that is.
        is_public = not other.is_retired if other.is_listed else other.pk in clips
        text = other.text if other.kind == Kind.SENTENCE and is_public else ""
        partners[link.sharedkey.name].append((other.pk, other.language.code, text))
    splits = _splits(keys, manifest)
    for clip in manifest.clips():
        for key in keys.get(clip.prompt_id or 0, ()) if clip.kind in SUBSETS else ():
            for prompt, code, text in partners[key] if splits[key] == clip.split else ():
                names = clips.get(prompt, {}).get(clip.split) or [""]
                if (name := names[clip.id % len(names)]) or text:
                    clip.pairs.append(Pair(key, code, text, name))
        yield clip


def make_final(splits: Iterable[tuple[str, str]]) -> None:
    by_split = defaultdict(set)
    for key, split in splits:
        by_split[split].add(key)
    for split in SPLITS:
        remaining = iter(by_split[split])
        while batch := list(islice(remaining, 2000)):
            SharedKey.objects.filter(name__in=batch, split="").update(split=split)

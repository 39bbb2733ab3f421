"""Which sentences are one sentence, however they are punctuated or respelled.

It errs towards calling two sentences the same: that costs a clip, and the reverse is a leak.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from speech.spelling import bare

# What writers of Quechua disagree on, in order: huk/juk, nuqaq/nuqaj, iskay/ishkay, wasi/huasi,
# killa/quilla, chakra/chaqra, qilla/qella, llamk'ay/llank'ay, allqu/alqu.
_FOLDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("ch", "C"),
        ("j(?=[aeiou])|h|[' \u0300-\u036f]", ""),
        ("[qcj]", "k"),
        ("[ey]", "i"),
        ("[ow]", "u"),
        ("kui", "ki"),
        ("m", "n"),
        ("z", "s"),
        ("v", "b"),
        (r"(\D)\1+", r"\1"),
    ]
]
# One more letter may differ for every this many. Such sentences are found by a shared end.
_LETTERS_PER_EDIT = 16
_END = _LETTERS_PER_EDIT // 2


def skeleton(text: str) -> str:
    """Return what is left of a sentence once the usual differences of spelling are set aside."""
    text = unicodedata.normalize("NFD", bare(text))
    for pattern, replacement in _FOLDS:
        text = pattern.sub(replacement, text)
    return text


def _near_pairs(skeletons: Iterable[str]) -> Iterable[tuple[str, str]]:
    sharing: defaultdict[tuple[bool, str], list[str]] = defaultdict(list)
    for one in sorted(skeletons, key=len):
        if edits := len(one) // _LETTERS_PER_EDIT:
            for end in ((True, one[:_END]), (False, one[-_END:])):
                shorter = sharing[end]
                near = process.extract(
                    one, shorter, scorer=OSA.distance, score_cutoff=edits, limit=None
                )
                yield from ((one, other) for other, _, _ in near)
                shorter.append(one)


def families(texts: Iterable[str], same: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
    """Return a name for each text that its respellings share. `same` are pairs known to be one."""
    skeletons = {text: skeleton(text) for text in set(texts)}
    parents = {each: each for each in skeletons.values()}

    def root(each: str) -> str:
        while (parent := parents[each]) != each:
            parents[each] = each = parents[parent]
        return each

    known = [(skeletons[one], skeletons[other]) for one, other in same]
    for pair in [*known, *_near_pairs(parents)]:
        first, last = sorted(map(root, pair))
        parents[last] = first
    return {text: root(each) for text, each in skeletons.items()}

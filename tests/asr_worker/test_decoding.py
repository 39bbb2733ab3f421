from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest

from asr_worker.engine.decoding import Decoder
from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.original import Original
from asr_worker.engine.reading import Reader
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.search import Search, Weights
from asr_worker.engine.sources import locate
from asr_worker.engine.words import read_frames, sentence
from asr_worker.training import language_model
from asr_worker.training.examples import Example
from speech.ngrams import Ngram
from tests import models, sounds

SPELLINGS = ["", "", " ", *"akqñ'"]
TEXTS = ["aka qaña", "qaña aka", "aka aka qaña", "qaña"]


def likelihoods(text, for_q):
    """Each letter and a blank after it. `for_q` is how likely q and k are where q is said."""
    frames = np.full((2 * len(text), len(SPELLINGS)), 1e-4, np.float32)
    frames[1::2, 0] = 1
    for at, letter in enumerate(text):
        frames[2 * at, SPELLINGS.index(letter)] = 1
        if letter == "q":
            frames[2 * at, [SPELLINGS.index("q"), SPELLINGS.index("k")]] = for_q
    return frames


def dev(for_q, clips=6):
    texts = [" ".join(["qaña", *["aka"] * (3 + number)]) for number in range(clips)]
    examples = [Example(None, None, text) for text in texts]
    return language_model.Dev(examples, [likelihoods(text, for_q) for text in texts], SPELLINGS)


def test_an_ngram_that_helps_on_dev_mends_words_and_keeps_their_times_and_doubt(tmp_path):
    assert language_model.add(tmp_path, TEXTS, tmp_path, dev((0.4, 0.6))).endswith("to 0.00")
    logits = np.log(likelihoods("aka qaña", (0.4, 0.6)))
    symbols = Decoder(tmp_path, SPELLINGS).symbols(logits, np.arange(16))
    first, second = read_frames([symbols], SPELLINGS)
    assert (first.text, second.text, second.start_ms, second.end_ms) == ("aka", "qaña", 160, 300)
    assert (first.confidence, second.confidence) == pytest.approx((1, 0.74), abs=0.01)


def test_it_stays_off_without_a_gain(tmp_path):
    assert "no gain" in language_model.add(tmp_path, TEXTS, tmp_path, dev((0.9, 0.1)))
    assert not any(tmp_path.iterdir())


def test_it_never_learns_the_dev_sentences_and_keeps_that_of_the_base(tmp_path):
    heard, base = dev((0.4, 0.6)), tmp_path / "base"
    texts = [each.text for each in heard.examples]
    assert "lack of text" in language_model.add(tmp_path, texts, base, heard)
    base.mkdir()
    (base / "ngram.arpa").write_text("".join(Ngram.of(TEXTS).arpa()))
    assert language_model.add(tmp_path, ["ñaña"], base, heard).endswith("to 0.00")
    mixed = Ngram.read((tmp_path / "ngram.arpa").read_text())
    assert {tuple("ñaña"), tuple("qaña")} <= mixed.probability.keys()


def test_the_routes_use_it_and_it_is_part_of_the_models_version(tmp_path):
    folder, sound = models.wav2vec2(tmp_path / "model"), [sounds.voice(3)].copy
    plain = locate(str(folder), tmp_path).version
    (folder / "ngram.arpa").write_text("".join(Ngram.of("ka" * n for n in range(1, 40)).arpa()))
    Weights(ngram=6, blank=-3, space=0).write(folder)
    original = Recogniser(Original(locate(str(folder), tmp_path)), Reader(), "")
    exported = load_recogniser(str(folder), tmp_path)
    for recogniser in (original, exported, exported):
        assert sentence(recogniser.recognise(sound)).startswith("kakaka")
    assert exported.version != plain


@pytest.mark.parametrize("seed", range(10))
def test_the_search_finds_the_text_that_trying_every_path_does(tmp_path, seed):
    spellings, weights, ngram = ["", " ", "a", "k"], Weights(0.8, 0, 0), Ngram.of(["aka k", "ka"])
    (file := tmp_path / "ngram.arpa").write_text("".join(ngram.arpa()))
    frames = np.random.default_rng(seed).dirichlet([0.5] * 4, 5)

    def text_of(path):
        # A sound begins as if after a space.
        return "".join(spellings[symbol] for symbol, _ in groupby([1, *path]))[1:]

    heard = Counter()
    for path in product(range(4), repeat=5):
        heard[text_of(path), path[-1]] += frames[range(5), path].prod()
    best, _ = max(heard, key=lambda e: np.log(heard[e]) + 0.8 * np.log10(ngram.of_text(e[0])))
    assert text_of(Search(file, spellings).path(frames, weights)) == best

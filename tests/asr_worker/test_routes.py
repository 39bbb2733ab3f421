"""Each way to run a model, against transformers' own."""

import io
from functools import partial

import numpy as np
import pytest
import torch
from rapidfuzz.distance import Levenshtein

from asr_worker.engine import export, gpu
from asr_worker.engine.checked_gpu import CheckedGpu
from asr_worker.engine.errors import ModelError
from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.original import Original
from asr_worker.engine.reading import PooledReader, Reader
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.runtime import PRECISIONS, Export
from asr_worker.engine.sources import locate
from asr_worker.engine.stretches import normalised
from asr_worker.engine.words import sentence
from speech import audio
from speech.errors import InputError
from tests import models, sounds
from tests.data import MODEL, TINY_MODEL, radio, shared

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def source_of(tmp_path, shape, **options):
    folder = models.wav2vec2(tmp_path / shape, shape, **options)
    return locate(f"{folder}:quz" if shape == "mms" else str(folder), tmp_path)


def sound(*parts):
    return partial(list, parts)


def batched(source):
    return Recogniser(gpu.OnGpu(Original(source), DEVICE), Reader(), "")


def all_words(recogniser, clips):
    return [words for _, words in recogniser.transcribe(enumerate(map(sound, clips)))]


@pytest.mark.parametrize("shape", models.SHAPES)
@pytest.mark.parametrize(("width", "error"), [(32, 0.003), (128, 0.1)])
def test_an_export_computes_what_transformers_does(tmp_path, shape, width, error):
    original, samples = Original(source_of(tmp_path, shape, width=width)), sounds.voice(3.3, 0)
    export.write(original, tmp_path / "export")
    expected, exported = original.logits(samples), Export(tmp_path / "export")
    for convolutions in PRECISIONS:
        apart = np.abs(exported.logits(samples, convolutions) - expected)
        assert apart.mean() < error * expected.std()


@pytest.mark.parametrize("shape", models.SHAPES)
def test_a_packed_batch_computes_what_transformers_does_for_each_clip(tmp_path, shape):
    source, clips = source_of(tmp_path, shape), [sounds.voice(each, 0) for each in (2, 0.4, 5)]
    packed = batched(source).route.packed.logits(list(map(normalised, clips)), gpu.SMALLEST)
    for start, clip in zip((0, 100, 120), clips, strict=True):
        expected = Original(source).logits(clip)
        own = packed[start : start + len(expected)].float().cpu().numpy()
        assert np.abs(own - expected).max() < (0.1 if packed.is_cuda else 0.001)


@pytest.mark.parametrize("shape", ["base", "xlsr"])
def test_a_clips_words_do_not_depend_on_its_neighbours(tmp_path, shape):
    recogniser = batched(source_of(tmp_path, shape))
    clips = [sounds.voice(each, 0) for each in (3, 0.5, 27, 1, 8, 2)] + [sounds.voice(1) * 3e4]
    alone = [recogniser.recognise(sound(clip)) for clip in clips]
    assert all(alone)
    assert all_words(recogniser, clips) == alone
    assert all_words(recogniser, clips[::-1]) == alone[::-1]

    def interrupted():
        """As a long recording is, for a new answer."""
        for number, clip in enumerate(clips):
            assert recogniser.recognise(sound(clips[1])) == alone[1]
            yield number, sound(clip)

    assert [words for _, words in recogniser.transcribe(interrupted())] == alone


def test_running_out_of_memory_shrinks_the_batch_and_loses_nothing(tmp_path, monkeypatch):
    recogniser = batched(source_of(tmp_path, "xlsr"))
    route, clips = recogniser.route, [sounds.voice(9) for _ in range(12)]
    route.capacity, logits = 2 * gpu.SMALLEST, route.packed.logits
    expected = all_words(recogniser, clips)

    def on_a_small_card(stretches, capacity):
        if capacity > 2 * gpu.SMALLEST:
            raise torch.OutOfMemoryError
        return logits(stretches, capacity)

    monkeypatch.setattr(route.packed, "logits", on_a_small_card)
    route.capacity = gpu.LARGEST
    assert all_words(recogniser, clips) == expected
    assert route.capacity == 2 * gpu.SMALLEST


@pytest.mark.parametrize("fault", [None, "overflow", "no kernel"])
def test_packed_batches_are_used_only_if_they_agree_with_the_original(tmp_path, fault):
    source, clips = source_of(tmp_path, "xlsr"), [sounds.voice(each, 0) for each in (1, 9, 2)]
    route = CheckedGpu(Original(source), DEVICE)
    head = route.packed.packed.model.lm_head
    if fault:
        head.weight.data = head.weight * torch.inf if fault == "overflow" else head.weight[:, :1]
    heard, expected = (
        list(map(sentence, all_words(Recogniser(each, Reader(), ""), clips)))
        for each in (route, Original(source))
    )
    assert ("disagrees" if fault else "packed") in route.name
    assert route.name.startswith("packed") != bool(fault)
    assert Levenshtein.normalized_distance(" ".join(heard), " ".join(expected)) < 0.03


def test_decoding_in_other_processes_keeps_the_order_and_lets_a_bad_file_fail_alone(tmp_path):
    route = batched(source_of(tmp_path, "xlsr")).route
    files = [sounds.encoded(sounds.voice(2), "mp3"), b"damaged", sounds.encoded(sounds.voice(20))]
    clips = [(n, partial(audio.decode, io.BytesIO(file))) for n, file in enumerate(files * 3)]
    here, there = (
        dict(Recogniser(route, reader, "").transcribe(clips))
        for reader in (Reader(), PooledReader(1))
    )
    assert list(there) == list(range(9))
    assert all(isinstance(there.pop(number), InputError) for number in (1, 4, 7))
    assert there == {number: here[number] for number in there}


def test_mms_writes_with_the_adapter_that_is_named(tmp_path):
    folder, voice = models.wav2vec2(tmp_path / "mms", "mms"), sound(sounds.voice(3, 0))
    recogniser = load_recogniser(f"{folder}:quz", tmp_path)
    model = Original(locate(f"{folder}:quz", tmp_path))
    text = sentence(recogniser.recognise(voice))
    assert recogniser.route.name.startswith(("ONNX", "packed"))
    assert set(text) <= set(models.ALPHABETS["quz"] + " ")
    expected = sentence(Recogniser(model, Reader(), "").recognise(voice))
    # Half precision on a GPU can change a letter.
    assert Levenshtein.distance(text, expected) <= 1 < len(expected)
    with pytest.raises(ModelError, match="name one after a colon"):
        Original(locate(str(folder), tmp_path))


def test_another_ctc_family_runs_on_transformers(tmp_path):
    folder = models.wav2vec2(tmp_path / "hubert", "base", family="hubert")
    recogniser = load_recogniser(str(folder), tmp_path)
    assert recogniser.route.name == "transformers fp32"
    assert recogniser.recognise(sound(sounds.voice(2, 0)))


@pytest.mark.parametrize("name", [str(TINY_MODEL), "openai/whisper-tiny"])
def test_silence_yields_no_text(model_cache, name):
    recogniser = load_recogniser(name, model_cache)
    silences = [sounds.room(5), np.zeros(16_000, np.float32), sounds.voice(0.01)]
    assert all_words(recogniser, silences) == [[], [], []]


def test_whisper_gives_words_with_times_and_confidence(model_cache):
    speech = sounds.decoded(radio("I_conductor_008"))
    words = load_recogniser("openai/whisper-base", model_cache).recognise(
        sound(sounds.room(40), speech)
    )
    assert "radio" in sentence(words)
    assert [word.start_ms for word in words] == sorted(word.start_ms for word in words)
    assert 39_500 < words[0].start_ms < 41_500
    assert abs(words[-1].end_ms - 40_000 - len(speech) / 16) < 1500
    assert all(word.start_ms < word.end_ms and 0 < word.confidence <= 1 for word in words)


def test_a_long_file_has_the_words_of_its_clips_at_their_times(model_cache):
    recogniser = load_recogniser(MODEL, model_cache)
    clips = [sounds.decoded(file) for file in sorted(shared("qxp-radio/clips").iterdir())[:8]]
    parts = [part for clip in clips for part in (clip, sounds.room(3))]
    starts = np.cumsum([0, *map(len, parts)])[:-1:2] / 16
    alone = [
        (word.text, start + word.start_ms)
        for start, words in zip(starts, all_words(recogniser, clips), strict=True)
        for word in words
    ]
    together = recogniser.recognise(sound(*parts))
    texts = [word.text for word in together], [text for text, _ in alone]
    # An English model wavers on Quechua as its context changes, so the texts are only close.
    assert abs(len("".join(texts[0])) / len("".join(texts[1])) - 1) < 0.05
    same = [
        abs(together[block.a + at].start_ms - alone[block.b + at][1])
        for block in Levenshtein.opcodes(*texts).as_matching_blocks()
        for at in range(block.size)
    ]
    assert len(same) > 40
    assert np.percentile(same, 90) <= 40


def test_no_model_may_fetch_kernels_from_the_hub(tmp_path):
    assert not Original(source_of(tmp_path, "base")).model.use_kernels

"""Spanish speech as words with times, capitals and punctuation."""

import re
from pathlib import Path

from faster_whisper import BatchedInferencePipeline, WhisperModel

from asr_worker.engine import sources
from asr_worker.engine.errors import ModelError
from asr_worker.engine.words import Word
from speech.audio import RATE, Samples
from speech.spelling import tidy
from subtitles.engine import converted

# Whisper's own marks of no speech, and of a text that goes round in circles.
_NO_SPEECH, _UNLIKELY, _REPETITIVE = 0.6, -1, 2.4
# It learnt from subtitles, and writes their credits over a song.
_CREDITS = re.compile(r"amara\.org|^\W*subt[ií]tulos (realizados )?por\b", re.I)
_MOST_TOKENS_A_SECOND = 12


class Spanish:
    """Any number of threads may use it at once."""

    def __init__(self, name: str, cache: Path) -> None:
        with sources.explained(name):
            source = sources.locate(name, cache)
            if source.config.get("model_type") != "whisper":
                raise ModelError("Spanish recognition needs a Whisper model")
            self.model = WhisperModel(
                str(converted.converted(source, cache)),
                cpu_threads=converted.threads(),
                **converted.runtime_settings(),
            )

    def __call__(self, samples: Samples, no_repeats_of: int = 0) -> list[Word]:
        """Hear up to 30 s."""
        seconds = len(samples) / RATE
        segments, _ = BatchedInferencePipeline(self.model).transcribe(
            samples,
            language="es",
            beam_size=1,
            no_repeat_ngram_size=no_repeats_of,
            max_new_tokens=16 + int(_MOST_TOKENS_A_SECOND * seconds),
            clip_timestamps=[{"start": 0, "end": seconds}],
            word_timestamps=True,
        )
        words: list[Word] = []
        for segment in segments:
            if segment.compression_ratio > _REPETITIVE and not no_repeats_of:
                return self(samples, no_repeats_of=4)
            is_noise = segment.no_speech_prob > _NO_SPEECH and segment.avg_logprob < _UNLIKELY
            if is_noise or (_CREDITS.search(segment.text) and len(segment.words) < 10):
                continue
            for each in segment.words:
                text, start, end = tidy(each.word), round(1000 * each.start), round(1000 * each.end)
                # It parts "3,5" and "bien-estar" at their punctuation.
                if words and not each.word.startswith(" "):
                    text, start = words[-1].text + text, words.pop().start_ms
                words += [Word(text, start, end, each.probability)] * bool(text)
        return words

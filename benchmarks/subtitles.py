"""The cascade on es-read's clips among music: `-m benchmarks.subtitles TRANSLATOR speed|memory`."""

import re
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import platformdirs

from benchmarks.alignment import rimay
from speech.audio import RATE
from speech.scoring import error_rates
from speech.spelling import bare
from subtitles import cascade, hearing
from tests import films, sounds

WHISPER, CACHE = "openai/whisper-small", Path(platformdirs.user_cache_dir("rimay"))
Route = Callable[[Path], tuple[str, float]]


def own(translator: str) -> Route:
    hear, translate = hearing.spanish(WHISPER, CACHE), hearing.translator(translator, CACHE)

    def run(film: Path) -> tuple[str, float]:
        made = cascade.passages(hearing.words(film, hearing.SPANISH, hear), translate)
        said, first = next(made).said, time.perf_counter()
        return " ".join([said, *(each.said for each in made)]), first

    return run


def plain(translator: str, times: str | bool) -> Route:
    import transformers

    from subtitles.engine.translator import BEAMS, NO_REPEATS_OF, most_tokens

    transformers.logging.set_verbosity_error()
    hear = transformers.pipeline("automatic-speech-recognition", WHISPER, dtype="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(translator)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(translator)
    search = {"num_beams": BEAMS, "no_repeat_ngram_size": NO_REPEATS_OF, "early_stopping": True}

    def run(film: Path) -> tuple[str, float]:
        greedy = {"language": "es", "num_beams": 1}
        said = hear(sounds.decoded(film), return_timestamps=times, generate_kwargs=greedy)["text"]
        first = time.perf_counter()
        for sentence in re.split(r"(?<=[.?!]) ", said):
            given = tokenizer(sentence, return_tensors="pt")
            model.generate(**given, **search, max_new_tokens=most_tokens(given.input_ids.shape[1]))
        return said, first

    return run


def speed(translator: str, folder: Path) -> None:
    clips, texts = zip(*films.readings(), strict=True)
    sound = films.soundtrack(clips)[0]
    film = films.video(sound, target=folder / "a.mp4")
    short = films.video(clips[-1], target=folder / "b.mp4")
    routes = {
        "Rimay": own(translator),
        "transformers, word times": plain(translator, "word"),
        "transformers, sentence times": plain(translator, True),
    }
    for run in routes.values():
        run(short)
    print(f"The film lasts {len(sound) / RATE:.0f} s")
    for name, run in [*routes.items()] * 2:
        started = time.perf_counter()
        said, first = run(film)
        wer = error_rates([(bare(" ".join(texts)), bare(said))]).wer
        seconds = time.perf_counter() - started
        print(f"{name:30}{seconds:6.1f} s, first after {first - started:.1f} s, WER {wer:.1f}")


def memory(translator: str, folder: Path) -> None:
    """As in a drama, people speak for under half of the time."""
    scenes = [
        np.concatenate([clip, films.music(14, seed)])
        for seed, (clip, _) in enumerate(films.readings())
    ]
    for minutes in (10, 100):
        sound = np.concatenate(list(islice(cycle(scenes), 3 * minutes)))[: minutes * 60 * RATE]
        film = films.video(sound, target=folder / f"{minutes}.mp4")
        del sound
        cost = rimay("subtitle", film, "--translator", translator, "--output", f"{film}.srt")
        print(f"{minutes} minutes, seconds and MiB: {cost}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"speed": speed, "memory": memory}[sys.argv[2]](sys.argv[1], Path(scratch))

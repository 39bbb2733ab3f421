"""A language of three tones, which a tiny model learns in seconds."""

import random

import numpy as np

from speech import audio
from tests import sounds

PITCHES = {"a": 400, "k": 1100, "ñ": 2600}
LETTER_MS = 120
WORDS = ["ka", "ña", "aka", "kaña"]


def said(text, pitches=PITCHES):
    time = np.arange(LETTER_MS * 16) / audio.RATE
    letters = [
        0.3 * np.hanning(len(time)) * np.sin(2 * np.pi * pitches.get(each, 0) * time)
        for each in text
    ]
    samples = np.concatenate(letters).astype(np.float32)
    return samples + sounds.room(len(samples) / audio.RATE + 0.01)[: len(samples)]


def corpus(folder, clips=24, seed=0, speakers="abcdefghijkl", words=WORDS, pitches=PITCHES):
    folder.mkdir()
    draw, rows = random.Random(seed), ["Client ID;Path;Sentence;Age;Gender"]
    for number in range(clips):
        text, speaker = " ".join(draw.choices(words, k=5)), speakers[number % len(speakers)]
        samples = said(text, pitches) * draw.uniform(0.5, 1)
        (folder / f"{number}.wav").write_bytes(sounds.encoded(samples))
        traits = "twenties;female_feminine" if number % 2 else ";"
        rows.append(f"{speaker};{number}.wav;{text.capitalize()}.;{traits}")
    (folder / "clips.csv").write_text("\n".join(rows))
    return folder

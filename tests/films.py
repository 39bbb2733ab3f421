"""Films made of real Spanish speech, with music and silence between, and small translators."""

import csv
import io
import json
import random
from fractions import Fraction

import av
import numpy as np

from speech.audio import RATE
from tests import sounds
from tests.data import shared

WORDS = {"niño": "wawa", "pan": "t'anta", "ojo": "ñawi", "agua": "unu", "casa": "wasi"}
SRT = """1
00:00:01,000 --> 00:00:03,000
<i>Niño pan</i>

2
00:00:03,100 --> 00:00:05,000
ojo agua.

3
00:00:06,000 --> 00:00:07,000
[Música]

4
00:00:08,000 --> 00:00:10,000
- Casa pan.
"""


def music(seconds, seed=0):
    """Plucked chords under a tune, with a drum."""
    draw, time = np.random.default_rng(seed), np.arange(RATE // 2) / RATE
    beats = []
    for _ in range(int(2 * seconds)):
        root = 110 * 2 ** (draw.choice([0, 3, 5, 7, 10]) / 12)
        notes = [root, 1.5 * root, 2 * root, 4 * root * draw.choice([1, 1.2, 1.5])]
        chord = sum(np.sin(2 * np.pi * f * n * time) / n**1.5 for f in notes for n in range(1, 6))
        drum = draw.standard_normal(len(time)) * np.exp(-40 * time)
        beats.append(0.05 * chord * np.exp(-3 * time) + 0.1 * drum)
    return np.concatenate(beats).astype(np.float32)


def readings():
    with shared("es-read/clips.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    return [(sounds.decoded(shared("es-read/clips") / e["path"]), e["sentence"]) for e in rows]


def soundtrack(clips):
    """Return the sound, and where each clip starts and ends in milliseconds."""
    parts, spans = [], []
    for number, samples in enumerate(clips):
        parts += [music(4, number) if number % 2 == 0 else sounds.room(2), sounds.room(0.5)]
        start = sum(map(len, parts)) * 1000 // RATE
        spans.append((start, start + len(samples) * 1000 // RATE))
        parts.append(samples)
    return np.concatenate([*parts, music(4)]), spans


def video(samples, form="mp4", target=None, delay=0, other_track=None):
    """Two pictures a second. The sound starts `delay` seconds in, after any English track."""
    codecs = ("libvpx", "libopus") if form == "webm" else ("libx264", "aac")
    with av.open(file := target or io.BytesIO(), "w", form) as container:
        picture = container.add_stream(codecs[0], 2, width=320, height=180, pix_fmt="yuv420p")
        given = {"eng": other_track} if other_track is not None else {}
        tracks = {
            container.add_stream(codecs[1], RATE, layout="mono"): (language, sound)
            for language, sound in (given | {"spa": samples}).items()
        }
        for track, (language, _) in tracks.items():
            track.metadata["language"] = language
        for number in range(2 * (delay + len(samples) // RATE + 1)):
            colour = np.full((180, 320, 3), (60 + number % 60, 90, 140), np.uint8)
            frame = av.VideoFrame.from_ndarray(colour, "rgb24")
            frame.pts = number
            container.mux(picture.encode(frame))
            at = (number - 2 * delay) * RATE // 2
            for track, (_, sound) in tracks.items():
                if 0 <= at < len(sound):
                    part = av.AudioFrame.from_ndarray(
                        sound[None, at : at + RATE // 2], "fltp", "mono"
                    )
                    part.rate, part.time_base, part.pts = RATE, Fraction(1, RATE), at + delay * RATE
                    container.mux(track.encode(part))
        for stream in container.streams:
            container.mux(stream.encode(None))
    return target or file.getvalue()


def phrase_book(file, lines=400, seed=0):
    draw = random.Random(seed)
    said = [draw.choices(list(WORDS), k=draw.randint(1, 3)) for _ in range(lines)]
    rows = [
        f"{' '.join(e).capitalize()}.;{' '.join(map(WORDS.get, e)).capitalize()}." for e in said
    ]
    file.write_text("\n".join(["Español;Quechua", *rows]))
    return file


def translator(folder, family):
    """A model with random weights. Like t5-small, the T5 and the Marian cannot write ñ."""
    import sentencepiece
    import torch
    import transformers as tf

    folder.mkdir()
    letters = "abcdefghijklmnopqrstuvwxyz"
    spare = [first + second + "x" for first in "bf" for second in letters]
    pieces = [
        "▁",
        ".",
        ",",
        *letters,
        *letters.upper(),
        *(f"▁{e}" for e in WORDS if e.isascii()),
        *spare,
    ]
    shape = {
        "d_model": 64,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "dropout": 0.0,
        "init_std": 0.1,
    }
    shape |= {
        f"{side}_{k}": v
        for side in ("encoder", "decoder")
        for k, v in [("ffn_dim", 128), ("attention_heads", 4)]
    }
    if family == "t5":
        vocabulary = [(each, -5.0) for each in ["<pad>", "</s>", "<unk>", *pieces]]
        tokenizer = tf.T5Tokenizer(vocab=vocabulary, extra_ids=0)
        sizes = {"d_model": 64, "d_kv": 16, "d_ff": 128, "num_layers": 2, "num_heads": 4}
        config = tf.T5Config(
            vocab_size=len(tokenizer), dropout_rate=0.0, decoder_start_token_id=0, **sizes
        )
    elif family == "marian":
        with (folder / "pieces.spm").open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter([" ".join(pieces[1:55])]),
                model_writer=file,
                model_type="char",
                minloglevel=2,
            )
        names = ["</s>", "<unk>", ">>quy<<", *pieces, "<pad>"]
        (folder / "ids.json").write_text(json.dumps({each: at for at, each in enumerate(names)}))
        tokenizer = tf.MarianTokenizer(
            *(str(folder / e) for e in ("pieces.spm", "pieces.spm", "ids.json"))
        )
        ends = {"pad_token_id": len(names) - 1, "decoder_start_token_id": len(names) - 1}
        config = tf.MarianConfig(
            vocab_size=len(names), eos_token_id=0, scale_embedding=True, **ends, **shape
        )
    else:
        names = ["<s>", "<pad>", "</s>", "<unk>", *pieces[:55], *"ñÑ'"]
        tokenizer = tf.NllbTokenizer(vocab={each: at for at, each in enumerate(names)}, merges=[])
        config = tf.M2M100Config(
            vocab_size=len(tokenizer), encoder_layerdrop=0.0, decoder_layerdrop=0.0, **shape
        )
    torch.manual_seed(0)
    for part in (tokenizer, tf.AutoModelForSeq2SeqLM.from_config(config)):
        part.save_pretrained(folder)
    return folder

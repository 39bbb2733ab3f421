import json
import tarfile

import pytest

from benchmarks import alignment
from tests import sounds
from tests.data import MODEL, TINY_MODEL, shared, size


@pytest.mark.parametrize(
    ("name", "wer", "cer"), [("scripted", 24.47, 3.05), ("spontaneous", 20.22, 2.43)]
)
def test_score_reproduces_the_published_figures(site, name, wer, cer):
    tables = [shared(f"qxp-scoring/{name}-{side}.tsv") for side in ("reference", "hypothesis")]
    rates = json.loads(site.run("score", *tables, "--json").stdout)
    assert (round(rates["wer"], 2), round(rates["cer"], 2)) == (wer, cer)
    assert 0 < rates["uwer"] < wer


def test_score_can_set_case_punctuation_and_apostrophes_aside(site):
    (site.folder / "r.tsv").write_text("path\tsentence\na\t¿Mayqin t'anta?")
    (site.folder / "h.tsv").write_text("path\tsentence\na\tmayqin tʼanta")
    assert site.run("score", "r.tsv", "h.tsv").stdout.startswith("WER 100.00")
    assert site.run("score", "r.tsv", "h.tsv", "--normalise").stdout.startswith("WER 0.00")


def test_a_real_model_transcribes_the_radio_corpus(site):
    header, *rows = shared("qxp-radio/clips.tsv").read_text().splitlines()
    (site.folder / "clips").symlink_to(shared("qxp-radio/clips"))
    (site.folder / "clips.tsv").write_text("\n".join([header, *rows[:: size(7, 1)]]))
    site.run("transcribe", "clips.tsv", "--model", MODEL, "--output", "out.tsv")
    rates = json.loads(site.run("score", "clips.tsv", "out.tsv", "--json").stdout)
    assert rates["clips"] == size(13, 85)
    assert rates["cer"] < 65  # An English model: wrong words, but many of the right sounds.


def test_every_kind_of_source_is_read_and_a_bad_file_fails_alone(site):
    (clips := site.folder / "corpus" / "clips").mkdir(parents=True)
    (clips / "a.wav").write_bytes(sounds.encoded(sounds.voice(40)))
    (clips / "b.MP3").write_bytes(b"damaged")
    (clips.parent / "test.csv").write_text("Path;Sentence\na.wav;x\ngone.wav;y\n")
    with tarfile.open(site.folder / "corpus.tar.gz", "w:gz") as tar:
        tar.add(clips / "a.wav", "cv/qxp/clips/c.wav")
    site.env["RIMAY_ASR_MODEL"] = str(TINY_MODEL)
    done = site.run("transcribe", "corpus", "corpus/test.csv", "corpus.tar.gz", check=False)
    assert [line.split("\t")[0] for line in done.stdout.splitlines()] == [
        "path",
        "a.wav",
        "a.wav",
        "c.wav",
    ]
    assert done.returncode == 1
    assert [line.split(":")[0] for line in done.stderr.splitlines()] == [
        "b.MP3",
        "gone.wav",
        "rimay",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["score", "none.tsv", "none.tsv"], "none.tsv: No such file or directory"),
        (["score", "a.wav", "a.wav"], "not a text file"),
        (["import_prompts", "a.wav"], "not a text file"),
        (["transcribe", "a.wav", "--model", "./none"], "there is no such file or folder"),
        (["transcribe", "a.wav", "--output", "gold.tsv"], "gold.tsv exists"),
        (["train", "gold.tsv", "--base", "a/b", "--output", "."], "not empty"),
    ],
)
def test_a_failure_is_one_line(site, arguments, cause):
    (site.folder / "a.wav").write_bytes(sounds.encoded(sounds.voice()))
    (site.folder / "gold.tsv").write_text("client_id\tpath\tsentence\n")
    done = site.run(*arguments, check=False)
    assert done.returncode == 1
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1


def test_align_finds_each_line_and_with_no_text_cuts_at_pauses(rimay, tmp_path):
    clips = alignment.clips(shared("qxp-radio/clips.tsv"))[:3]
    material = alignment.joined(clips)
    (tmp_path / "a.flac").write_bytes(sounds.encoded(material.samples, "flac"))
    (tmp_path / "a.txt").write_text("\n".join(material.lines))
    rimay("align", "a.flac", "a.txt", "--model", MODEL, "--output", "a.tsv")
    rows = alignment.rows(tmp_path / "a.tsv")
    for row, (_, end) in zip(rows, material.truth, strict=True):
        assert end.start - 1000 < 1000 * float(row["end"]) < end.stop + 1000
    rimay("align", "a.flac", "--model", MODEL, "--output", "a.tsv")
    rows = alignment.rows(tmp_path / "a.tsv")
    assert {each["status"] for each in rows} == {"draft"}
    assert all(e["heard"] and float(e["end"]) - float(e["start"]) <= 30 for e in rows)

"""Releases opened by the libraries that researchers use, with the page's own snippets."""

import csv
import html
import re
import subprocess

import datasets
import lhotse
import mlcroissant
import pandas
import pytest

from releases.formats import parquet
from speech.spelling import tidy
from tests import factories as make
from tests import sounds
from tests.live import fetch
from tests.releases.archives import built

SENTENCES = ['"Hamuy nin', 'Pay "ari" nin', "=1+1 iskay", "huk\tiskay", "nan"]
RELEASED = sorted(text.replace("\t", " ") for text in SENTENCES)


@pytest.fixture
def snippets(live_server, tmp_path, monkeypatch):
    """Download a release into the current folder with the curl snippet, and return the others."""
    monkeypatch.setattr(parquet, "SHARD_BYTES", 15_000)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "DOWNLOADED_DATASETS_PATH", tmp_path / "downloads")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    for text in SENTENCES:
        make.publishable(make.recording(of=make.prompt(tidy(text))))
        make.gold(make.publishable(make.answer()).segments.get(), text)
    long = make.publishable(make.answer(seconds=40))
    make.gold(long.segments.last(), "tukuy")
    make.silver(long.segments.first(), '"qullqi')
    built()
    page = fetch(f"{live_server.url}/downloads/").decode()
    found = re.findall(r"<summary>([^<]+)</summary><pre[^>]*>(.*?)</pre>", page, re.DOTALL)
    snippets = {title: html.unescape(code) for title, code in found}
    (tmp_path / "release").mkdir()
    monkeypatch.chdir(tmp_path / "release")
    subprocess.run(["bash", "-e", "-c", snippets["curl"]], check=True, capture_output=True)
    return snippets


def data_of(snippet):
    names = {}
    exec(snippet, names)
    return names["data"]


def test_datasets_opens_the_shards_from_the_site_and_from_a_folder(snippets, tmp_path):
    from_site = data_of(snippets["Hugging Face datasets"])["unassigned"]
    assert isinstance(from_site.features["audio"], datasets.Audio)
    assert sorted(from_site["sentence"]) == RELEASED
    clip = from_site.cast_column("audio", datasets.Audio(decode=False))[0]
    assert len(sounds.decoded(clip["audio"]["bytes"])) == 16 * clip["duration_ms"]
    answers = datasets.load_dataset(str(tmp_path / "release"), "spontaneous", split="unassigned")
    assert sorted(answers["sentence"]) == ["", *RELEASED]
    assert [part["sentence"] for part in answers["segments"][-1]][-2:] == [None, "tukuy"]


def test_lhotse_validates_the_cuts_and_loads_their_audio(snippets):
    cuts = data_of(snippets["Lhotse"]).to_eager()
    assert sorted(cut.supervisions[0].text for cut in cuts) == RELEASED
    answers = lhotse.CutSet.from_file("cuts-spontaneous-unassigned.jsonl.gz").to_eager()
    for each in (cuts, answers):
        lhotse.validate(each, read_data=True)
    last = list(answers.trim_to_supervisions())[-1]
    assert last.supervisions[0].text == "tukuy"
    assert last.load_audio().shape[1] == round(32_000 * last.duration) < 32_000 * 31


def test_mlcroissant_validates_the_metadata_and_reads_the_records(snippets):
    records = list(data_of(snippets["Croissant"]))
    assert sorted(record["read/sentence"].decode() for record in records) == RELEASED
    assert not mlcroissant.Dataset("croissant.json").metadata.issues.errors


def test_pandas_reads_every_table_alike_with_quoting_and_without(snippets, tmp_path):
    assert sorted(data_of(snippets["pandas"])["sentence"].str.strip()) == RELEASED
    tables = list((tmp_path / "release").rglob("*.tsv"))
    assert len(tables) == 15
    for table in tables:
        default = pandas.read_csv(table, sep="\t")
        pandas.testing.assert_frame_equal(
            default, pandas.read_csv(table, sep="\t", quoting=csv.QUOTE_NONE)
        )
        assert len(default) == table.read_text().count("\n") - 1
        assert not re.search(r"(^|\t)[=+@]", table.read_text(), re.MULTILINE)

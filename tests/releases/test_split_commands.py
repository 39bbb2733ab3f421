import csv
import json

from tests.data import shared


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def splits(folder):
    return {name: table(folder / f"{name}.tsv") for name in ("train", "dev", "test", "unassigned")}


def test_split_keeps_three_quarters_of_the_real_table_in_train_with_no_leak(site):
    source = shared("qxp-tables/scripted.tsv")
    site.run("split", source, "--output", "out")
    parts, rows = splits(site.folder / "out"), table(source)
    assert sorted(tuple(row.items()) for part in parts.values() for row in part) == sorted(
        tuple(row.items()) for row in rows
    )
    del parts["unassigned"]
    for name, least in [("train", 0.75), ("dev", 0.04), ("test", 0.04)]:
        assert len(parts[name]) >= least * len(rows)
        assert len({row["client_id"] for row in parts[name]}) >= 5
    for column in ("client_id", "sentence", "sentence_id"):
        values = [{row[column] for row in part} for part in parts.values()]
        assert len(set.union(*values)) == sum(map(len, values))
    assert "unknown" not in site.run("audit", "out/train.tsv", "out/dev.tsv", "out/test.tsv").stdout


def test_more_tables_are_split_around_earlier_splits_and_unknown_overlap_is_said(site):
    sources = [
        shared(f"qxp-tables/{name}.tsv")
        for name in ("scripted", "spontaneous-train", "spontaneous-dev")
    ]
    site.run("split", sources[0], "--output", "first")
    assert (
        "overlap is unknown"
        in site.run("split", *sources, "--output", "all", "--keep", "first").stdout
    )
    first, both = splits(site.folder / "first"), splits(site.folder / "all")
    for name in ("train", "dev", "test"):
        assert {row["path"] for row in first[name]} < {row["path"] for row in both[name]}
    assert "overlap is unknown" in site.run("audit", "all/train.tsv", "all/test.tsv").stdout


def test_audit_finds_the_published_leak(site):
    tables = [shared(f"qxp-leak/{name}.tsv") for name in ("train", "test")]
    done = site.run("audit", *tables, check=False)
    assert done.returncode == 1
    assert done.stdout.startswith("370 of the 371 clips")
    (overlap,) = json.loads(site.run("audit", *tables, "--json", check=False).stdout)
    assert len(overlap["leaked"]) == overlap["same_clip"] == 370


def test_audit_sees_through_a_respelling_but_not_a_shared_file_name(site):
    (site.folder / "a.csv").write_text("Speaker;Path;Sentence\na;1.wav;Iskay allqu.\n")
    (site.folder / "b.tsv").write_text(
        "client_id\tpath\tsentence\nb\t1.wav\thuk misi\nb\t2.wav\tishkay alqo"
    )
    (overlap,) = json.loads(site.run("audit", "a.csv", "b.tsv", "--json", check=False).stdout)
    assert overlap["leaked"] == ["2.wav"]


def test_split_says_when_there_are_too_few_speakers(site):
    done = site.run("split", shared("qxp-radio/clips.tsv"), "--output", "out", check=False)
    assert "9 speakers are too few" in done.stderr
    assert not (site.folder / "out").exists()

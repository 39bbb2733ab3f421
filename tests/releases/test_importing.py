import gzip
import io
import subprocess
import tarfile

import psutil
import pytest
from django.core.management import call_command

from community.models import Speaker
from community.site import site_language
from recordings.models import Kind, Prompt, Recording
from recordings.prompt_import import import_prompts
from recordings.prompt_queue import offered
from releases.importing.loading import import_corpus
from speech import audio
from speech.errors import InputError
from tests import factories as make
from tests import sounds
from tests.data import shared
from tests.live import eventually
from tests.releases.archives import built, members, rows
from validation import listening, writing
from validation.voting import cast_vote

pytestmark = pytest.mark.django_db
READER, TALKER = "a" * 128, "b" * 32


def mp3(seconds=1.0):
    audio.write_mp3(io.BytesIO(sounds.encoded(sounds.voice(seconds))), file := io.BytesIO())
    return file.getvalue()


def tsv(*lines):
    return "".join(line.replace("|", "\t") + "\n" for line in lines).encode()


def archive(path, files, top="cv-corpus-25.0/qxp"):
    with tarfile.open(path, "w:gz") as tar:
        for name, content in files.items():
            member = (
                content
                if isinstance(content, tarfile.TarInfo)
                else tarfile.TarInfo(f"{top}/{name}")
            )
            member.size = len(content) if isinstance(content, bytes) else 0
            tar.addfile(member, io.BytesIO(content) if member.size else None)
    return path


def load(path, is_redistributable=False, **options):
    problems = []
    counts = import_corpus(
        site_language(), path, is_redistributable, report=problems.append, **options
    )
    return dict(counts), [f"{each.where}: {each.reason}" for each in problems]


@pytest.fixture
def scripted():
    header = "client_id|path|sentence|up_votes|down_votes|age|gender|accent|locale"
    valid = f'{READER}|a.mp3|"Hamuy, t’antata mikhuy|3|1|twenties|female|Arapa|qxp'
    return {
        "validated.tsv": tsv(header, valid),
        "train.tsv": tsv(header, valid),
        "invalidated.tsv": tsv(header, f"{READER}|b.mp3|Mana|0|2||||qxp"),
        "other.tsv": tsv(header, f"{READER}|c.mp3|Manaraq|1|0||||qxp"),
        "clip_durations.tsv": tsv("clip|duration[ms]", "a.mp3|1000"),
        **{f"clips/{name}.mp3": mp3() for name in "abc"},
    }


@pytest.fixture
def spontaneous(tmp_path):
    table = tsv(
        "client_id|audio_id|audio_file|prompt|transcription|votes|split",
        f"{TALKER}|1|s-1.mp3|¿Imaynalla?|Allillanmi [noise]|1|test",
        f"{TALKER}|2|s-2.mp3|¿Imaynalla?|Manaraq qhawasqa|0|",
        f"{TALKER}|3|s-3.mp3|¿Imaynalla?||0|",
        f"{TALKER}|4|s-4.mp3|¿Imaynalla?|Suni willakuy|2|",
    )
    audios = {f"audios/s-{n}.mp3": mp3(40 if n == 4 else 1) for n in range(1, 5)}
    return archive(tmp_path / "sps.tar.gz", {"ss-corpus-qxp.tsv": table, **audios}, "sps")


def test_an_old_scripted_archive_brings_its_speakers_and_votes_once(tmp_path, scripted):
    path = archive(tmp_path / "cv.tar.gz", scripted)
    assert load(path) == ({"sentence": 3}, [])
    assert load(path) == ({"known": 3}, [])
    valid, _, undecided = recordings = Recording.objects.order_by("imported_name")
    assert [each.state for each in recordings] == ["accepted", "rejected", "open"]
    assert (valid.prompt_text, valid.original.read()) == (
        "\"Hamuy, t'antata mikhuy",
        scripted["clips/a.mp3"],
    )
    speaker = Speaker.objects.get()
    assert (speaker.client_id, speaker.gender, speaker.place) == (
        READER,
        "female_feminine",
        "Arapa",
    )
    (segment,) = listening.hold_next(person := make.validator(), 5)
    cast_vote(person, segment.pk, True)
    segment.refresh_from_db()
    assert segment.verdict == "accepted"
    assert segment.recording == undecided


def test_imported_sentences_are_offered_only_once_a_coordinator_loads_them(tmp_path, scripted):
    load(archive(tmp_path / "cv.tar.gz", scripted))
    assert not offered(site_language())
    assert len(import_prompts(site_language(), b"manaraq.", "a.txt", Kind.SENTENCE).new) == 1
    assert (offered(site_language()).get().takes, Prompt.objects.count()) == (1, 3)


def test_audio_is_published_again_only_when_it_is_redistributable(tmp_path, scripted, spontaneous):
    paths = [archive(tmp_path / "cv.tar.gz", scripted), spontaneous]
    call_command("import_corpus", *paths)
    assert built() is None
    call_command("import_corpus", *paths, "--redistributable")
    files = members(built(), "sentence") | members(built(), "question")
    (row,) = rows(files["validated.tsv"])
    assert (row["up_votes"], row["down_votes"], row["age"]) == ("3", "1", "")
    answers = [(row["transcription"], row["votes"]) for row in rows(files["ss-corpus-qxp.tsv"])]
    assert answers == [("Allillanmi [noise]", "1"), ("Suni willakuy", "2")]


def test_our_transcripts_of_audio_that_stays_private_are_released_by_its_own_names(spontaneous):
    load(spontaneous)
    person = make.validator()
    for segment in listening.hold_next(person, 5):
        cast_vote(person, segment.pk, True)
    assert writing.hold_next(person).transcripts.get().text == "Manaraq qhawasqa"
    make.gold(writing.hold_next(make.validator()), "Musuq qillqa")
    files = {file.name: file.file.read() for file in built().public_files}
    assert files.keys() == {"transcripts.tsv", "README.md", "croissant.json", "SHA256SUMS"}
    (row,) = rows(files["transcripts.tsv"])
    assert (row["corpus"], row["audio_file"], row["transcription"]) == (
        "sps",
        "s-3.mp3",
        "Musuq qillqa",
    )


def test_a_later_edition_brings_its_new_votes(tmp_path, scripted):
    load(archive(tmp_path / "v25.tar.gz", scripted))
    scripted["other.tsv"] = scripted["other.tsv"].replace(b"\t1\t0", b"\t2\t0")
    load(archive(tmp_path / "v26.tar.gz", scripted))
    assert Recording.objects.get(imported_name="c.mp3").state == "accepted"


def test_rows_that_cannot_be_taken_are_listed_with_their_reasons(tmp_path, scripted):
    (tmp_path / "secret.mp3").write_bytes(mp3())
    faulty = [
        "gone.mp3|A|2|qxp",
        "bad.mp3|A|2|qxp",
        f"{tmp_path}/secret.mp3|A|2|qxp",
        "a.mp3||2|qxp",
        "b.mp3|A|x|qxp",
        "c.mp3|A|2|es",
    ]
    files = {name: file for name, file in scripted.items() if ".mp3" in name} | {
        "clips/bad.mp3": b"bad"
    }
    files["validated.tsv"] = tsv("path|sentence|up_votes|locale", *faulty)
    counts, problems = load(archive(tmp_path / "cv.tar.gz", files))
    assert counts == {"refused": 6}
    reasons = [
        "is missing",
        "cannot be read",
        "leaves the corpus",
        "no sentence",
        "number of votes",
        "it is in es",
    ]
    for line, (problem, reason) in enumerate(zip(sorted(problems), reasons, strict=True), 2):
        assert f"line {line} " in problem
        assert reason in problem


def special(name, kind=tarfile.REGTYPE, **fields):
    member = tarfile.TarInfo(name)
    member.type = kind
    for field, value in fields.items():
        setattr(member, field, value)
    return member


@pytest.mark.parametrize(
    ("hostile", "cause"),
    [
        (lambda folder: special("../escaped.mp3"), "leaves its folder"),
        (lambda folder: special(f"{folder}/escaped.mp3"), "leaves its folder"),
        (lambda folder: special("clips/link.mp3", tarfile.SYMTYPE, linkname=str(folder)), "a link"),
        (lambda folder: bytes(80 * 1024**2), "unpacks to more"),
        (
            lambda folder: special("x", pax_headers={"comment": "0" * 80 * 1024**2}),
            "unpacks to more",
        ),
    ],
)
def test_a_hostile_archive_is_refused_whole(tmp_path, scripted, settings, hostile, cause):
    with pytest.raises(InputError, match=cause):
        load(archive(tmp_path / "cv.tar.gz", scripted | {"last": hostile(tmp_path)}))
    assert not Recording.objects.exists()
    assert not [*tmp_path.rglob("escaped*"), *settings.RIMAY_DATA.glob("*scratch")]


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:-9], lambda whole: gzip.compress(b"no tar" * 999)]
)
def test_a_damaged_archive_is_refused(tmp_path, scripted, damage):
    path = archive(tmp_path / "cv.tar.gz", scripted)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="damaged or cut short"):
        load(path)


def test_a_plain_table_of_real_radio_is_imported_without_its_speakers_names():
    assert load(shared("qxp-radio"), is_redistributable=True) == ({"question": 85}, [])
    assert load(shared("qxp-radio/clips.tsv")) == ({"known": 85}, [])
    table = members(built(), "question")["ss-corpus-qxp.tsv"]
    assert len({row["client_id"] for row in rows(table)}) == 9
    assert all(row["transcription"] for row in rows(table))
    assert b"narradora" not in table


def test_a_killed_import_resumes_and_leaves_no_process_or_file_behind(site):
    corpus, clips = site.folder / "corpus", 573
    corpus.mkdir()
    for number in range(clips):
        (corpus / f"{number}.wav").write_bytes(sounds.encoded(sounds.voice(0.5)))
    rows = [f"{number % 23}\t{number}.wav\trimay {number}" for number in range(clips)]
    (corpus / "clips.tsv").write_text("\n".join(["client_id\tpath\tsentence", *rows]))
    process = subprocess.Popen([*site.command, "import_corpus", corpus], env=site.env)
    eventually(lambda: len(list(site.folder.glob("data/files/imports/*/*"))) > 450, 120)
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    assert 0 < site.status()["recordings"] < clips
    site.run("import_corpus", corpus)
    status = site.status()
    assert (status["recordings"], status["speakers"]) == (clips, 23)
    assert len(list(site.folder.glob("data/files/imports/*/*"))) == 2 * clips
    assert not [each for each in workers if each.is_running() and each.status() != "zombie"]


def test_exporting_and_importing_into_an_empty_site_loses_nothing(site, tmp_path):
    for number in range(16):
        person = make.actor()
        make.speaker(person, age="twenties", gender="female_feminine", place="Nuñoa")
        read = make.recording(person, make.prompt(f'={number} "{number * 7919}'))
        make.publishable(make.votes(read, *[False] * (number % 2)))
        make.gold(make.publishable(make.answer(person)).segments.get(), f'"quri {number}')
    for texts in [("huk", "iskay", "kimsa"), ("huk",)]:
        long = make.publishable(make.answer(seconds=70))
        for segment, text in zip(long.segments.all(), texts, strict=False):
            make.gold(segment, text)
        make.silver(long.segments.last(), "qullqi")
    call_command("release", output=tmp_path / "first")
    site.run("import_corpus", tmp_path / "first", "--redistributable")
    site.run("release", "--output", tmp_path / "second")

    def content(folder):
        files = {}
        for path in folder.glob("*.tar.gz"):
            with tarfile.open(path) as tar:
                files |= {
                    each.name.rpartition("/")[2]: tar.extractfile(each).read() for each in tar
                }
        return {
            name: sorted(
                [
                    files.get(cell, cell.encode())
                    for column, cell in row.items()
                    if column not in ("audio_id", "prompt_id")
                ]
                for row in rows(table)
            )
            for name, table in files.items()
            if name.endswith(".tsv")
        }

    first = content(tmp_path / "first")
    assert len(first["test.tsv"]) >= 4
    assert content(tmp_path / "second") == first
    assert load(next((tmp_path / "first").glob("cv-*.tar.gz"))) == ({"known": 16}, [])


def test_another_sites_splits_never_contradict_ours(tmp_path):
    ours = make.publishable(make.recording(of=make.prompt("Iskay allqu")))
    for model in (Speaker, Prompt):
        model.objects.update(split="train", split_is_released=True)
    table = tsv("client_id|path|sentence|up_votes", f"{'c' * 64}|a.mp3|Ishkay alqo|2")
    files = {"rimay.json": b"{}", "validated.tsv": table, "test.tsv": table, "clips/a.mp3": mp3()}
    load(archive(tmp_path / "theirs.tar.gz", files), is_redistributable=True)
    tables = members(built(), "sentence")
    assert [row["path"] for row in rows(tables["train.tsv"])] == [ours.public_name]
    assert (len(rows(tables["validated.tsv"])), rows(tables["test.tsv"])) == (2, [])

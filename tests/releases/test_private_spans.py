import gzip
import io

import numpy as np
import pyarrow.parquet as pq
import pytest

from asr_worker.retraining import corpus
from community.refusals import RefusedError
from community.site import site_language
from recordings.deletion import delete_recordings
from recordings.models import PrivateSpan, Recording, Segment, SilencedCopy
from releases import editions, publishing
from releases.importing.loading import import_corpus
from tests import factories as make
from tests import sounds
from tests.data import radio
from tests.releases.archives import built, members, rows
from tests.releases.test_withdrawal import named, run_schedule
from validation import privacy, reports, transcribing, writing
from validation.models import Report

pytestmark = pytest.mark.django_db(transaction=True)
START, END = 2000, 3200
SAID, HIDDEN = "sutiyqa Pakasqa Mamani nisqa", "sutiyqa [private] nisqa"


@pytest.fixture
def segment():
    speech = sounds.decoded(radio("I_conductor_009"))
    first = make.publishable(make.recording(samples=speech, kind="question")).segments.get()
    make.silver(first, "sutiyqa pakaska mamani nisqa")
    make.gold(first, SAID)
    return first


def loudest(mp3, start_ms, end_ms):
    return np.abs(sounds.decoded(mp3)[16 * start_ms : 16 * end_ms]).max()


def sounds_in(release):
    archive = members(release, "question")
    with release.files.get(content="parquet").file.open() as shard:
        (row,) = pq.read_table(shard).to_pylist()
    return [
        *(each for name, each in archive.items() if name.endswith(".mp3")),
        row["audio"]["bytes"],
    ]


def texts_in(release):
    found = list(members(release, "question").values())
    for each in release.files.all():
        content = each.file.read()
        if each.content == "parquet":
            content = str(pq.read_table(io.BytesIO(content)).drop(["audio"]).to_pylist()).encode()
        found.append(gzip.decompress(content) if each.name.endswith(".gz") else content)
    return b"".join(found).lower()


def test_a_private_span_leaves_the_sound_and_text_of_releases_that_are_being_served(
    segment, client_of, client
):
    cited = named(client_of, built())
    make.publishable(make.recording())
    nightly, original = built(), segment.recording.original.read()
    assert loudest(sounds_in(cited)[0], START, END) > 0.05
    assert b"pakasqa" in texts_in(cited)
    urls = [f"/downloads/{each.number}/SHA256SUMS" for each in (cited, nightly)]
    urls.append(sample := f"/downloads/1/samples/{segment.recording_id}/")
    assert [client.get(url).status_code for url in urls] == [200, 200, 200]

    sent = {"start_ms": START, "end_ms": END}
    client_of(make.validator()).post(f"/api/segments/{segment.pk}/private/", sent)
    assert 200 not in [client.get(url).status_code for url in urls]
    run_schedule()
    served = list(publishing.served(site_language()))
    assert [each.version for each in served] == ["3.0", "1.1"]
    assert client.get(sample).status_code == 404
    for release in served:
        assert b"pakas" not in texts_in(release)
        assert b"mamani" not in texts_in(release)
    for mp3 in sounds_in(served[1]) + [
        each for name, each in members(served[0], "question").items() if name.endswith(".mp3")
    ]:
        # MP3 smears a sound over one frame.
        assert loudest(mp3, START + 40, END - 40) < 1e-4
        assert min(loudest(mp3, 0, START), loudest(mp3, END, END + 2000)) > 0.05
    assert Recording.objects.get(pk=segment.recording_id).original.read() == original

    reviewer = make.validator()
    assert writing.hold_next(reviewer) == segment
    with pytest.raises(RefusedError, match=r"\[private\]"):
        transcribing.review(reviewer, transcribing.current(segment).pk, SAID)
    transcribing.review(reviewer, transcribing.current(segment).pk, HIDDEN.replace("p", "P"))
    answers = members(built(), "question")
    assert rows(answers["ss-corpus-qxp.tsv"])[0]["transcription"] == HIDDEN
    assert rows(answers["segments.tsv"])[0]["normalised"] == "sutiyqa nisqa"
    assert rows(answers["silver-segments.tsv"]) == []


def test_a_span_marked_during_a_build_withholds_that_release(segment, monkeypatch):
    publish = editions.publish

    def late(*arguments):
        privacy.mark(make.validator(), segment.pk, START, END)
        publish(*arguments)

    monkeypatch.setattr(editions, "publish", late)
    built()
    assert not publishing.served(site_language())


def test_a_model_does_not_learn_the_private_word(segment, tmp_path):
    privacy.mark(make.validator(), segment.pk, START, END)
    transcribing.review(make.validator(), transcribing.current(segment).pk, HIDDEN)
    corpus.write(site_language(), tmp_path)
    assert "akas" not in (tmp_path / "question.tsv").read_text()
    assert loudest(next(tmp_path.glob("own/*")).read_bytes(), START + 40, END - 40) < 1e-4


def test_a_silenced_copy_is_known_on_import_and_goes_with_its_recording(
    segment, tmp_path, settings
):
    privacy.mark(make.validator(), segment.pk, START, END)
    (archive := tmp_path / "out.tar.gz").write_bytes(
        built().files.get(content="question").file.read()
    )
    assert import_corpus(site_language(), archive, True) == {"known": 1}
    copy = settings.MEDIA_ROOT / str(SilencedCopy.objects.get().mp3)
    delete_recordings(Recording.objects.all())
    assert not copy.exists()
    assert import_corpus(site_language(), archive, True) == {"withdrawn": 1}
    assert len(list(publishing.withdrawn(site_language()))) == 1


def test_an_imported_text_of_a_whole_answer_is_withheld_too():
    first = make.cleared(seconds=40)
    Segment.objects.update(text_state="whole")
    Recording.objects.update(imported_text=SAID)
    assert b"pakasqa" in texts_in(built())
    privacy.mark(make.validator(), first.pk, START, END)
    assert b"pakasqa" not in texts_in(built())


def test_only_its_marker_or_a_coordinator_makes_a_span_public_again(segment):
    marker, other = make.validator(), make.validator()
    privacy.mark(marker, segment.pk, START, END)
    with pytest.raises(RefusedError, match="Only whoever marked it"):
        privacy.unmark(other, segment.pk, PrivateSpan.objects.get().pk)
    privacy.mark(other, segment.pk, END - 100, END + 500)
    span = PrivateSpan.objects.get(start_ms=START, end_ms=END + 500)
    with pytest.raises(RefusedError, match="Only whoever marked it"):
        privacy.unmark(other, segment.pk, span.pk)
    privacy.unmark(make.coordinator(), segment.pk, span.pk)
    assert loudest(sounds_in(built())[0], START, END) > 0.05


def test_a_coordinator_silences_what_was_reported_and_keeps_the_rest(segment, client_of):
    reports.report_recording(make.validator(), segment.recording.uuid, "private", segment.pk)
    with pytest.raises(RefusedError, match="reported"):
        privacy.mark(make.validator(), segment.pk, START, END)
    chief = make.coordinator()
    assert f"/write/?segment={segment.pk}" in client_of(chief).get("/manage/reports/").text
    privacy.mark(chief, segment.pk, START, END)
    reports.decide(chief, Report.objects.get().pk, uphold=False)
    assert loudest(sounds_in(built())[0], START + 40, END - 40) < 1e-4

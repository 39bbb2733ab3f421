"""Praat itself, and pympi for ELAN, read what goes out and write what comes back."""

import io
import zipfile

import parselmouth
import pympi
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from parselmouth.praat import call

from tests import factories as make
from validation import privacy, transcribing
from validation.models import Transcript

pytestmark = pytest.mark.django_db
GOLD = 'ñuqa "ari" <b>nini</b> & rini'


class Answer:
    """Its segments have gold text, a draft and nothing."""

    def __init__(self, client, folder):
        self.segments = list(make.cleared(seconds=70).recording.segments.order_by("start_ms"))
        self.recording, self.client = self.segments[0].recording, client
        self.url, self.folder = f"/write/answers/{self.recording.uuid}/", folder
        make.gold(self.segments[0], GOLD)
        self.draft = make.silver(self.segments[1], "tantata munani")

    def download(self, ending):
        content = b"".join(self.client.get(f"{self.url}download/").streaming_content)
        zipfile.ZipFile(io.BytesIO(content)).extractall(self.folder)
        return next(self.folder.glob(f"*.{ending}"))

    def upload(self, content):
        file = SimpleUploadedFile("corrected", content)
        return self.client.post(self.url, {"file": file}, format="multipart").text

    def from_praat(self, grid, how="Save as text file"):
        call(grid, how, str(self.folder / "saved"))
        return self.upload((self.folder / "saved").read_bytes())

    def texts(self):
        now = map(transcribing.current, self.segments[:3])
        return [each and (each.kind, each.text) for each in now]


@pytest.fixture
def answer(client_of, tmp_path):
    return Answer(client_of(make.validator()), tmp_path / "download")


@pytest.mark.parametrize("how", ["Save as text file", "Save as short text file"])
def test_corrections_come_back_from_praat(answer, how):
    grid = parselmouth.read(str(answer.download("TextGrid")))
    assert call(grid, "Get label of interval", 1, 1) == GOLD
    assert call(grid, "Get end time of interval", 1, 1) == answer.segments[0].end_ms / 1000
    assert "New revisions: 0." in answer.from_praat(grid, how)
    call(grid, "Set interval text", 1, 2, "t’antata munani")
    call(grid, "Insert boundary", 1, 3.0)
    call(grid, "Set interval text", 1, 2, "chayman")
    call(grid, "Insert point tier", 1, "tones")
    assert "New revisions: 2." in answer.from_praat(grid, how)
    assert "New revisions: 0." in answer.from_praat(grid, how)
    assert answer.texts() == [("gold", f"{GOLD} chayman"), ("proposed", "t'antata munani"), None]
    assert transcribing.current(answer.segments[1]).based_on == answer.draft


def test_corrections_come_back_from_elan(answer):
    document = pympi.Eaf(str(answer.download("eaf")))
    assert (
        document.get_linked_files()[0]["RELATIVE_MEDIA_URL"] == f"./{answer.download('wav').name}"
    )
    rows = sorted(document.get_annotation_data_for_tier("transcript"))
    assert rows[0] == (0, answer.segments[0].end_ms, GOLD)
    document.remove_annotation("transcript", rows[2][0] + 500)
    document.add_annotation("transcript", rows[2][0] + 100, rows[2][0] + 900, "musuq")
    document.add_tier("gloss")
    document.to_file(str(answer.folder / "saved"))
    assert "New revisions: 1." in answer.upload((answer.folder / "saved").read_bytes())
    assert answer.texts() == [("gold", GOLD), None, ("proposed", "musuq")]


def test_the_sound_goes_out_without_its_private_spans(answer):
    privacy.mark(make.validator(), answer.segments[0].pk, 1000, 2000)
    sound = parselmouth.Sound(str(answer.download("wav")))
    assert sound.duration == pytest.approx(70)
    assert sound.get_rms(1.001, 1.999) == 0 < sound.get_rms(2, 4)


def test_what_changed_on_the_site_meanwhile_is_not_overwritten(answer):
    grid = parselmouth.read(str(answer.download("TextGrid")))
    transcribing.propose(make.validator(), answer.segments[1].pk, "newer")
    for number in (2, 3):
        call(grid, "Set interval text", 1, number, "older")
    assert "Someone else has changed" in answer.from_praat(grid)
    assert answer.texts()[1:] == [("proposed", "newer"), ("proposed", "older")]


def test_words_do_not_cross_from_one_segment_to_another(answer):
    grid = parselmouth.read(str(answer.download("TextGrid")))
    call(grid, "Remove right boundary", 1, 1)
    assert answer.from_praat(grid).count("runs over its edge") == 2
    assert answer.texts() == [("gold", GOLD), None, None]


def test_a_wrong_file_is_named_for_what_it_is_and_changes_nothing(answer, tmp_path):
    eaf, grid = (answer.download(each).read_bytes() for each in ("eaf", "TextGrid"))
    other = Answer(answer.client, tmp_path / "other").download("eaf").read_bytes()
    before = Transcript.objects.count()
    for content, message in [
        (other, "belongs to another answer"),
        (eaf.replace(b'"rimay"', b'"notes"'), "no tier named “rimay”"),
        (eaf[:-200], "not a whole ELAN file"),
        (grid[:500], "no tier named “rimay”"),
        (answer.download("wav").read_bytes()[:9000], "not a whole ELAN file"),
        (b"[]", "not a whole ELAN file"),
    ]:
        assert message in answer.upload(content).partition('class="note error"')[2]
    assert Transcript.objects.count() == before

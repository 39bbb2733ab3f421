import pytest

from community.models import Speaker
from recordings.models import Prompt, Recording
from releases.models import Release
from speech.errors import InputError
from tests import campaign
from tests import factories as make
from tests.data import size
from tests.releases.archives import built, members, rows

pytestmark = pytest.mark.django_db
SPLITS = ("train", "dev", "test")


def test_a_simulated_campaign_can_use_nine_clips_in_ten_and_never_moves_one():
    assigned, scale = {}, size((90, 12_000), (150, campaign.REAL_CLIPS))
    for release in campaign.run(0, built, 25, *scale):
        files = members(release, "sentence")
        tables = {split: rows(files[f"{split}.tsv"]) for split in SPLITS}
        now = {row["path"]: split for split, table in tables.items() for row in table}
        assert assigned.items() <= now.items()
        assigned = now
    clips = Recording.objects.count()
    assert len(rows(files["validated.tsv"])) == clips > size(11_760, 25_000)
    assert len(assigned) >= 0.9 * clips
    for split in ("dev", "test"):
        assert len(tables[split]) >= 0.04 * clips
        assert len({row["client_id"] for row in tables[split]}) >= 5
    for column in ("client_id", "sentence_id"):
        values = [{row[column] for row in table} for table in tables.values()]
        assert len(set.union(*values)) == sum(map(len, values))


@pytest.fixture
def village():
    """Sixteen people, each with a read clip, a gold answer and an answer with only silver."""
    for number in range(16):
        person = make.actor()
        make.publishable(make.recording(person, make.prompt(f"{number} {number * 7919}")))
        make.gold(make.publishable(make.answer(person)).segments.get(), "quri")
        make.silver(make.publishable(make.answer(person)).segments.get(), "qullqi")


def test_a_speaker_has_one_split_across_both_kinds_and_held_out_silver_is_not_published(village):
    release = built()
    files = members(release, "sentence") | members(release, "question")
    split_of = {row["client_id"]: split for split in SPLITS for row in rows(files[f"{split}.tsv"])}
    assert sorted(split_of.values()) == ["dev"] * 5 + ["test"] * 5 + ["train"] * 6
    answers = rows(files["ss-corpus-qxp.tsv"])
    for row in answers:
        own = split_of[row["client_id"]]
        assert row["split"] == (own if row["transcription"] or own == "train" else "unassigned")
    speaker_of = {row["audio_file"]: row["client_id"] for row in answers}
    assert {
        split_of[speaker_of[row["audio_file"]]] for row in rows(files["silver-segments.tsv"])
    } == {"train"}
    assert b"overlap is unknown" not in files["README.md"]
    assert built() == release


def test_a_small_site_publishes_everything_unassigned():
    make.publishable(make.recording())
    files = members(built(), "sentence")
    assert [len(rows(files[f"{name}.tsv"])) for name in ("validated", *SPLITS)] == [1, 0, 0, 0]
    assert b"too few speakers" in files["README.md"]
    assert not Speaker.objects.get().split_is_released


def test_a_release_that_fails_the_audit_is_not_published():
    for text, split in [("Iskay allqu", "train"), ("Ishkay alqo", "test")]:
        recording = make.publishable(make.recording(of=make.prompt(text)))
        for model, pk in [(Speaker, recording.speaker_id), (Prompt, recording.prompt_id)]:
            model.objects.filter(pk=pk).update(split=split, split_is_released=True)
    with pytest.raises(InputError, match="the audit fails"):
        built()
    assert not Release.objects.exists()

"""A coordinator's run, with its commands in this process. tests/browser has the real processes."""

import json
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from asr_worker import drafts, held_model, stored_models, work
from asr_worker.models import DraftingModel, TrainingRun
from asr_worker.retraining import corpus, job, runs, trial
from asr_worker.training.examples import Example, for_training, held_out
from asr_worker.training.record import Record
from community.models import Speaker
from community.refusals import RefusedError
from community.site import site_language
from jobs import queue
from jobs.models import Job
from recordings.deletion import delete_recordings
from recordings.models import Recording
from speech.convention import Convention
from tests import factories as make
from tests import models, tones
from validation.reports import report_recording

PEOPLE = [f"{number:032x}" for number in range(18)]


@pytest.fixture
def train(rimay, settings, tmp_path, monkeypatch, updates):
    """Return a function that carries out a run. `meanwhile` is called after each command."""
    settings.RIMAY_DATA = tmp_path
    settings.RIMAY_ASR_MODEL = str(tmp_path / "base")
    monkeypatch.setattr(held_model, "_held", None)

    def train(meanwhile=lambda: None):
        def command(attempt, watch, *arguments):
            output = rimay(*arguments)
            watch()
            meanwhile()
            return output

        monkeypatch.setattr(job._Attempt, "command", command)
        run = runs.start(make.coordinator(), 5, "quick")
        queue.run(runs.TRAIN.jobs.get(subject=run.pk).pk)
        run.refresh_from_db()
        return run

    return train


def imported(rimay, folder, *options, **settings):
    rimay("import_corpus", tones.corpus(folder, **settings), "--kind=question", *options)


def test_a_better_model_takes_over_and_one_click_goes_back(
    train, rimay, tmp_path, learner, client_of
):
    Record({"clips": set(), "texts": set(), "speakers": set()}, [], []).write(learner)
    imported(rimay, tmp_path / "tones", clips=54, speakers=PEOPLE)
    run, answer = train(), make.answer(seconds=2)
    assert (run.state, run.outcome, work.current_model()) == ("done", "better", run.model)
    assert not any((tmp_path / "training").iterdir())
    held_model.load(run.model_id)
    drafts.do_shift(0)
    assert answer.segments.get().transcripts.get().model == run.model_name

    public = client_of().get("/benchmark/results.json").json()["sets"][0]
    new, old = (each["groups"][0] for each in public["results"])
    assert new["cer"]["value"] < old["cer"]["value"] / 2 and new["speakers"] >= 5
    assert "kaña" not in json.dumps(public, ensure_ascii=False)
    page = client_of().get("/benchmark/").text
    assert run.model_name in page and str(tmp_path) not in page

    client, base = client_of(make.coordinator()), run.model.replaced
    assert "Go back to base" in client.get("/manage/models/").text
    for _ in range(2):
        client.post(f"/manage/models/{base.pk}/use/")
        assert work.current_model() == base
    assert f"Go back to {run.model_name}" in client.get("/manage/models/").text


def test_without_a_fair_test_the_coordinator_decides(train, rimay, tmp_path, client_of, settings):
    models.wav2vec2(tmp_path / "base")
    imported(rimay, tmp_path / "tones", clips=3)
    run = train()
    assert (run.outcome, work.current_model().name) == ("untested", settings.RIMAY_ASR_MODEL)
    client = client_of(make.coordinator())
    assert "Use it for the drafts" in client.get("/manage/models/").text
    assert (
        client_of(make.validator()).post(f"/manage/models/{run.model_id}/use/").status_code == 403
    )
    client.post(f"/manage/models/{run.model_id}/use/")
    assert work.current_model() == run.model
    delete_recordings(Recording.objects.filter(pk=1))
    assert "1 of its recordings has been deleted" in client.get("/manage/models/").text

    TrainingRun.objects.update(outcome="no_better")
    DraftingModel.objects.update(is_current=False, replaced=None)
    with pytest.raises(RefusedError):
        work.current_model()
        runs.use(make.coordinator(), run.model_id)


def test_a_model_is_kept_when_the_one_in_use_cannot_be_compared(train, rimay, tmp_path):
    models.wav2vec2(tmp_path / "base")
    imported(rimay, tmp_path / "tones", clips=2)
    run = train(lambda: (tmp_path / "base/config.json").unlink())
    assert (run.outcome, list(runs.awaiting())) == ("untested", [run.model])
    assert "config.json" in run.error


def test_a_voice_deleted_during_a_run_is_not_in_its_model(train, rimay, tmp_path):
    models.wav2vec2(tmp_path / "base")
    imported(rimay, tmp_path / "tones", clips=3)
    first = Recording.objects.order_by("pk")[0]
    run = train(lambda: delete_recordings(Recording.objects.filter(pk=first.pk)))
    record = json.load(default_storage.open(run.model.files["training.json"]))
    assert len(record["clips"]) == 2 and first.mp3_sha256[:16] not in record["clips"]


def test_a_failure_is_explained_and_leaves_no_audio_behind(train, rimay, tmp_path, client_of):
    with pytest.raises(RefusedError, match="no checked recordings"):
        train()
    imported(rimay, tmp_path / "tones", clips=2)
    assert train().state == "failed"
    assert "no such file" in client_of(make.coordinator()).get("/manage/models/").text
    run = runs.start(make.coordinator(), 5, "quick")
    with pytest.raises(RefusedError, match="already"):
        runs.start(make.coordinator(), 5, "quick")
    (tmp_path / f"training/{run.pk}").mkdir()
    runs.TRAIN.jobs.update(state=Job.State.FAILED, error="killed")
    job.tidy()
    assert TrainingRun.objects.get(pk=run.pk).error == "killed"
    assert not any((tmp_path / "training").iterdir())


def test_the_corpus_has_imports_but_nothing_withheld_too_new_or_of_a_test_speaker(rimay, tmp_path):
    imported(rimay, tmp_path / "public", "--redistributable", clips=36, speakers=PEOPLE)
    imported(rimay, tmp_path / "private", clips=19, seed=1, speakers=[*PEOPLE, "other"])
    kept, reported, fresh = (make.publishable(make.recording()) for _ in range(3))
    report_recording(make.validator(), reported.uuid, "private")
    Recording.objects.filter(pk=fresh.pk).update(created_at=timezone.now() - timedelta(days=1))
    (folder := tmp_path / "corpus").mkdir()
    ids = set(corpus.write(site_language(), folder))
    assert kept.pk in ids and not ids & {reported.pk, fresh.pk}
    fixed = dict(Speaker.objects.filter(split_is_released=True).values_list("client_id", "split"))
    learnt = [each for each in for_training(folder, Convention(), False) if each.split == "train"]
    assert {fixed.get(each.speaker) for each in learnt} == {"train", None}
    for split, examples in held_out(folder, Convention()).items():
        assert {fixed[each.speaker] for each in examples} == {split}


def test_only_what_neither_model_can_have_heard_decides(tmp_path):
    def example(name, speaker, is_read=False):
        (file := tmp_path / name).parent.mkdir(exist_ok=True)
        file.write_text(name)
        return Example(file, None, name, speaker=speaker, is_read=is_read)

    answer, read, other = example("own/a", "a"), example("own/b", "b", True), example("own/c", "c")
    dev = [answer, read, other, brought := example("imported/d", "d")]
    blank = Record({"clips": set(), "texts": set(), "speakers": set()}, [], [])
    met = blank.adding("earlier", [example("own/e", "c")])
    assert trial.unheard(dev, [blank, met]) == [answer, read, brought]
    assert trial.unheard(dev, [met, Record(blank.heard, [], ["published"])]) == [answer]


@pytest.mark.parametrize(
    ("new", "low", "outcome"),
    [(9, 0.2, "better"), (9, -0.2, "close"), (9, None, "close"), (10, 0, "no_better")],
)
def test_a_gain_that_may_be_chance_does_not_promote(new, low, outcome):
    results = [
        {"groups": [{"cer": {"value": v}}], "cer_above_best": {"low": low}} for v in (new, 10)
    ]
    assert trial.outcome({"results": results}) == outcome


def test_old_models_expire_and_an_operators_new_model_takes_over(db, tmp_path, settings):
    own = work.current_model()
    stored = [stored_models.store(models.wav2vec2(tmp_path / f"m{n}", seed=n)) for n in range(4)]
    for model in stored[1:3]:
        work.make_current(model)
    stored_models.expire()
    exists = [default_storage.exists(each.files["config.json"]) for each in stored]
    assert exists == [False, True, True, True]
    assert set(runs.earlier()) == {own, stored[1]}
    settings.RIMAY_ASR_MODEL = "another/model"
    assert (work.current_model().name, list(runs.earlier())) == ("another/model", [stored[2]])

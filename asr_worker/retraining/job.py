"""Carry out a run with the public commands, each in a process that can be ended at once."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from filelock import FileLock

from asr_worker import curves, stored_models, work
from asr_worker.engine import sources
from asr_worker.models import DraftingModel, TrainingRun
from asr_worker.retraining import corpus, runs, trial
from asr_worker.training.examples import held_out
from asr_worker.training.recipes import UNFINISHED
from asr_worker.training.record import Record
from jobs.models import Job
from speech.errors import InputError
from speech.leaks import DEV, TEST

State = TrainingRun.State
_LOOK_SECONDS, _RECOUNT_SECONDS = 1, 15


class _StoppedError(Exception):
    pass


class _WithdrawnError(Exception):
    """One of the run's recordings was deleted or reported."""


def _scratch() -> Path:
    return settings.RIMAY_DATA / "training"


class _Attempt:
    """What it has done stays in its folder, where the next attempt finds it after a kill."""

    def __init__(self, run: TrainingRun) -> None:
        self.run, self.folder = run, _scratch() / str(run.pk)
        self.corpus, self.model = self.folder / "site", self.folder / run.model_name
        self.counted_at = 0.0

    @property
    def row(self) -> QuerySet[TrainingRun]:
        return runs.under_way().filter(pk=self.run.pk)

    def report(self, **fields: object) -> None:
        if not self.row.update(**fields):
            raise _StoppedError

    def recount(self) -> None:
        self.counted_at = time.monotonic()
        if runs.withdrawn_from(self.run):
            raise _WithdrawnError

    def command(self, watch: Callable[[], None], *arguments: object) -> str:
        out, errors = self.folder / "out", self.folder / "errors"
        with out.open("wb") as stdout, errors.open("wb") as stderr:
            line = [sys.executable, "-P", "-m", "rimay", *map(str, arguments)]
            process = subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        try:
            while process.poll() is None:
                time.sleep(_LOOK_SECONDS)
                watch()
                if not self.row.exists():
                    raise _StoppedError
                if time.monotonic() - self.counted_at > _RECOUNT_SECONDS:
                    self.recount()
        finally:
            process.kill()
            process.wait()
        if process.returncode < 0:  # The queue tries again, and the run resumes.
            raise ChildProcessError(f"{arguments[0]} was killed, perhaps for lack of memory")
        # `evaluate` fails, after its results, where a model has heard the test set.
        if process.returncode and not (arguments[0] == "evaluate" and out.stat().st_size):
            why = errors.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise InputError(why.removeprefix("rimay: "))
        return out.read_text("utf-8")

    def gather(self, folder: Path) -> None:
        self.report(state=State.GATHERING, points=[])
        folder.mkdir()
        self.run.recordings = corpus.write(self.run.language, folder)
        self.report(recordings=self.run.recordings)

    def note_curves(self) -> None:
        with suppress(FileNotFoundError, ValueError):
            if (points := json.loads((self.model / curves.POINTS).read_bytes())) != self.run.points:
                self.run.points = points
                self.report(points=points)

    def train(self) -> None:
        if (self.model / UNFINISHED).exists() or not self.model.exists():
            self.report(state=State.TRAINING)
            how = ("--minutes", self.run.minutes, "--recipe", self.run.recipe)
            where = (f"--base={self.run.base}", "--output", self.model)
            self.command(self.note_curves, "train", self.corpus, *where, *how)

    def compare(self, against: DraftingModel) -> dict[str, Any]:
        """Return the results on dev and on test, where there are those."""
        self.report(state=State.COMPARING)
        models, records = [str(self.model), stored_models.located(against, self.folder)], []
        for name in models:
            with sources.explained(name):
                records.append(Record.of(sources.locate(name, settings.RIMAY_MODEL_CACHE)))
        found = held_out(self.corpus, self.run.language.convention())
        found[DEV] = trial.unheard(found[DEV], records)
        sets = [trial.as_corpus(own, self.folder / name) for name, own in found.items() if own]
        if not sets:
            return {}
        named = (f"--model={name}" for name in models)
        report = json.loads(self.command(lambda: None, "evaluate", *sets, *named, "--json"))
        for result in (result for each in report["sets"] for result in each["results"]):
            result["words"] = []  # They would outlive the deletion of their recordings.
        return {each["name"]: each for each in report["sets"]}

    def finish(self, against: DraftingModel, results: dict[str, Any]) -> None:
        self.recount()
        model = stored_models.store(self.model)
        outcome = trial.outcome(results.get(DEV))
        found = {"model": model, "dev": results.get(DEV), "test": results.get(TEST)}
        with transaction.atomic():
            if outcome == trial.Outcome.BETTER and work.current_model() != against:
                outcome = trial.Outcome.UNTESTED
            has_ended = runs.end(self.row, State.DONE, outcome=outcome, **found)
            if has_ended and outcome == trial.Outcome.BETTER:
                work.make_current(model)

    def carry_out(self) -> None:
        sources.made_once(self.corpus, self.gather)
        self.recount()
        self.train()
        against = work.current_model()
        try:
            results = self.compare(against)
        except InputError as error:  # The other model may be at fault, and this one took hours.
            self.report(error=str(error))
            results = {}
        self.finish(against, results)


def train(run_id: int) -> None:
    with FileLock(settings.RIMAY_DATA / "training.lock"):
        while run := runs.under_way().filter(pk=run_id).first():
            attempt = _Attempt(run)
            try:
                attempt.carry_out()
            except InputError as error:
                runs.end(attempt.row, State.FAILED, error=str(error))
            except _WithdrawnError:
                shutil.rmtree(attempt.folder)
            except _StoppedError:
                pass
        tidy()


def tidy() -> None:
    """End a run whose job has failed for good, and erase what ended runs have left."""
    for job in runs.TRAIN.jobs.filter(state=Job.State.FAILED):
        runs.end(TrainingRun.objects.filter(pk=job.subject), State.FAILED, error=job.error)
    for folder in _scratch().glob("[0-9]*"):
        if not runs.under_way().filter(pk=int(folder.name)).exists():
            shutil.rmtree(folder, ignore_errors=True)
    if not runs.under_way().exists():
        stored_models.expire()

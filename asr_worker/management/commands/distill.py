from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from asr_worker.training_command import TrainingCommand

if TYPE_CHECKING:
    from asr_worker.training.courses import Course
    from asr_worker.training.setting import Corpora, Setting


class Command(TrainingCommand):
    help = "Train a smaller model on a teacher's output, on the audio of train speakers."
    measure = "CER against the teacher"

    def add_models(self, parser: ArgumentParser) -> None:
        parser.add_argument("--teacher", required=True, help="the model to imitate")
        parser.add_argument("--base", help="the student, if not a pruned copy of the teacher")

    def course(self, setting: Setting, corpora: Corpora, options: dict[str, Any]) -> Course:
        from asr_worker.training import courses

        if options["base"]:
            return courses.from_transcripts(setting, options["teacher"], options["base"], corpora)
        return courses.distilling(setting, options["teacher"], corpora)

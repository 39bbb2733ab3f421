from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from asr_worker.training import recipes
from asr_worker.training_command import TrainingCommand
from speech.errors import InputError

if TYPE_CHECKING:
    from asr_worker.training.courses import Course
    from asr_worker.training.setting import Corpora, Setting


class Command(TrainingCommand):
    help = "Fine-tune wav2vec2, XLS-R, MMS or Whisper on transcribed speech."
    measure = "CER"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--recipe", choices=recipes.NAMES, default=recipes.QUICK)
        parser.add_argument(
            "--method", choices=recipes.METHODS, help="how to keep what the base model knows"
        )
        parser.add_argument(
            "--old",
            action="append",
            default=[],
            type=Path,
            metavar="CORPUS",
            help="earlier training data, to pool with the new",
        )

    def course(self, setting: Setting, corpora: Corpora, options: dict[str, Any]) -> Course:
        from asr_worker.training import courses

        if options["method"] == recipes.POOLED and not options["old"]:
            raise InputError("pooling needs the earlier training data: name it with --old")
        old = {f"{name} (old)": each for name, each in self.unpacked(options["old"]).items()}
        return courses.fine_tuning(
            setting, options["base"], corpora, old, options["recipe"], options["method"]
        )

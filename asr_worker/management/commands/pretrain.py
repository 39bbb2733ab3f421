from typing import TYPE_CHECKING, Any

from asr_worker.training_command import TrainingCommand

if TYPE_CHECKING:
    from asr_worker.training.courses import Course
    from asr_worker.training.setting import Corpora, Setting


class Command(TrainingCommand):
    help = "Continue the pre-training of wav2vec2 or XLS-R, on the audio of train speakers."
    measure = "Loss"

    def course(self, setting: Setting, corpora: Corpora, options: dict[str, Any]) -> Course:
        from asr_worker.training import courses

        return courses.pretraining(setting, options["base"], corpora)

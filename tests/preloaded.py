"""What every model's helper imports. The tests' helpers are forked after it."""

from importlib import import_module

from speech.processes import collect_seldom

collect_seldom()
for name in (
    "asr_worker.engine.original",
    "asr_worker.engine.export",
    "speech.takes",
    "transformers.models.t5.modeling_t5",
    "ctranslate2.converters",
):
    import_module(name)
for part in ("modeling", "feature_extraction", "tokenization"):
    import_module(f"transformers.models.wav2vec2.{part}_wav2vec2")

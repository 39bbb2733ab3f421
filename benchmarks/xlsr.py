"""A model of XLS-R-300M's shape with random weights. It serves for timing, and nothing else."""

from pathlib import Path

from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2ForCTC, set_seed

from asr_worker.training.alphabet import tokenizer_for


def write(folder: Path) -> Path:
    set_seed(0)
    folder.mkdir()
    tokenizer = tokenizer_for(["abcdefghijklmnopqrstuvwxyzáéíóúñ'"], folder)
    config = Wav2Vec2Config(
        vocab_size=len(tokenizer),
        hidden_size=1024,
        num_hidden_layers=24,
        num_attention_heads=16,
        intermediate_size=4096,
        feat_extract_norm="layer",
        do_stable_layer_norm=True,
        conv_bias=True,
    )
    features = Wav2Vec2FeatureExtractor(return_attention_mask=True)
    for part in (Wav2Vec2ForCTC(config), tokenizer, features):
        part.save_pretrained(folder)
    return folder

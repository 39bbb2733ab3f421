import argparse
import functools
import http.server
import json
import os
import pickle
import shutil
import sys
import threading

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

from asr_worker.engine.errors import ModelError
from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.original import Original
from asr_worker.engine.sources import locate
from tests import models, sounds
from tests.data import TINY_MODEL


@pytest.mark.parametrize(
    ("name", "spellings"),
    [("xlsr", ["", "", "", "", "a", " ", "n"]), ("base", ["", "", "", " ", "a", "n", "u"])],
)
def test_a_converted_checkpoint_computes_what_real_fairseq_did(model_cache, name, spellings):
    folder = TINY_MODEL.with_name(name)
    model, expected = Original(locate(str(folder), model_cache)), np.load(folder / "expected.npz")
    np.testing.assert_allclose(model.logits(expected["samples"]), expected["logits"], atol=1e-3)
    assert model.spellings[:7] == spellings
    assert model.spellings[-2:] == ["'", "ñ"]
    assert not {"fairseq", "omegaconf"} & sys.modules.keys()


def test_a_checkpoint_is_converted_once(tmp_path):
    locate(str(TINY_MODEL), tmp_path)
    (weights,) = tmp_path.glob("*/model.safetensors")
    written = weights.stat().st_mtime_ns
    locate(str(TINY_MODEL / "checkpoint_best.pt"), tmp_path)
    assert [each.stat().st_mtime_ns for each in tmp_path.glob("*/*.safetensors")] == [written]


class Call:
    def __init__(self, function, argument):
        self.call = function, (argument,)

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize("way", ["mkdir", "exec", "bare pickle"])
def test_code_in_a_checkpoint_never_runs(tmp_path, way):
    trace, file = tmp_path / "trace", tmp_path / "checkpoint_best.pt"
    call = Call(exec, f"open({str(trace)!r}, 'w')") if way == "exec" else Call(os.mkdir, str(trace))
    if way == "bare pickle":
        file.write_bytes(pickle.dumps(call))
    else:
        torch.save({"cfg": call, "args": argparse.Namespace()}, file)
    with pytest.raises(ModelError):
        load_recogniser(str(file), tmp_path / "cache")
    assert not trace.exists()


def test_a_model_that_was_never_fine_tuned_is_refused(tmp_path, model_cache):
    folder = shutil.copytree(locate(str(TINY_MODEL), model_cache).location, tmp_path / "model")
    AutoModel.from_config(AutoConfig.from_pretrained(folder)).save_pretrained(folder)
    with pytest.raises(ModelError, match="not fine-tuned"):
        load_recogniser(str(folder), tmp_path)


def test_a_version_follows_the_weights_and_not_the_folder(tmp_path):
    first = models.wav2vec2(tmp_path / "first")
    copy, other = shutil.copytree(first, tmp_path / "copy"), models.wav2vec2(tmp_path / "b", seed=1)
    versions = [locate(str(each), tmp_path).version for each in (first, copy, other)]
    assert versions[0] == versions[1] != versions[2]


class Hub(http.server.SimpleHTTPRequestHandler):
    """A model hub whose every repository holds only the tiny fairseq checkpoint."""

    COMMIT = "0" * 40

    def send_head(self):
        if self.path.startswith("/api/"):
            size = (TINY_MODEL / "checkpoint_best.pt").stat().st_size
            tree = [{"type": "file", "path": "checkpoint_best.pt", "size": size, "oid": "1" * 40}]
            info = {
                "id": "a/b",
                "sha": self.COMMIT,
                "siblings": [{"rfilename": "checkpoint_best.pt"}],
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(tree if "/tree/" in self.path else info).encode())
            return None
        self.path = self.path.rpartition("/")[2]
        return super().send_head()

    def end_headers(self):
        self.send_header("X-Repo-Commit", self.COMMIT)
        self.send_header("ETag", f'"{"1" * 40}"')
        super().end_headers()


def test_the_default_model_is_downloaded_and_converted_and_then_needs_no_network(site, tmp_path):
    hub = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Hub, directory=TINY_MODEL))
    threading.Thread(target=hub.serve_forever, daemon=True).start()
    del site.env["RIMAY_ASR_MODEL"]
    site.env |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(tmp_path / "hf"),
    }
    (tmp_path / "a.wav").write_bytes(sounds.encoded(sounds.voice()))
    try:
        online = site.run("transcribe", "a.wav").stdout
    finally:
        hub.shutdown()
        hub.server_close()
    assert online.startswith("path\tsentence\na.wav\t")
    assert (tmp_path / "hf/hub/models--QuechuaBase--xls-r-cpt-qxp-cv26-silver").is_dir()
    assert site.run("transcribe", "a.wav").stdout == online

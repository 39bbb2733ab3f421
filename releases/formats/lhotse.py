"""Lhotse cut manifests. Their audio paths hold in the folder where the archives are unpacked."""

import gzip
import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from releases.formats.common_voice import audio_path
from releases.manifest import SUBSETS, Clip, Edition, Manifest
from speech.audio import MP3_RATE


def _cut(clip: Clip, edition: Edition) -> dict[str, Any]:
    name, seconds = clip.name.removesuffix(".mp3"), clip.duration_ms / 1000
    spans = [(part.start_ms, part.end_ms, part.gold) for part in clip.parts if part.gold]
    if clip.text and not spans:
        spans = [(0, clip.duration_ms, clip.text)]
    return {
        "id": name,
        "start": 0,
        "duration": seconds,
        "channel": 0,
        "supervisions": [
            {
                "id": f"{name}-{start}",
                "recording_id": name,
                "start": start / 1000,
                "duration": (end - start) / 1000,
                "channel": 0,
                "text": text,
                "language": edition.code,
                "speaker": clip.client_id,
                "gender": clip.gender or None,
            }
            for start, end, text in spans
        ],
        "recording": {
            "id": name,
            "sources": [{"type": "file", "channels": [0], "source": audio_path(clip, edition)}],
            "sampling_rate": MP3_RATE,
            "num_samples": clip.duration_ms * MP3_RATE // 1000,
            "duration": seconds,
            "channel_ids": [0],
        },
        "type": "MonoCut",
    }


def write(manifest: Manifest, edition: Edition, folder: Path) -> list[Path]:
    files: dict[Path, gzip.GzipFile] = {}
    with ExitStack() as stack:
        for clip in manifest.clips(*SUBSETS):
            if (path := folder / f"cuts-{SUBSETS[clip.kind]}-{clip.split}.jsonl.gz") not in files:
                files[path] = stack.enter_context(gzip.GzipFile(path, "wb", 3, mtime=0))
            files[path].write(f"{json.dumps(_cut(clip, edition))}\n".encode())
    return sorted(files)

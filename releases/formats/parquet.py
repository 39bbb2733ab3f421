"""Parquet shards with their audio inside, which Hugging Face `datasets` opens with no script."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from releases.formats.audio import mp3_of
from releases.manifest import SUBSETS, Clip, Manifest
from speech.audio import MP3_RATE

SHARD_BYTES = 400 * 1024**2
_ROW_GROUP_BYTES = 8 * 1024**2
_ROW_GROUP_ROWS = 1000

TEXT_COLUMNS = (
    "path",
    "sentence",
    "normalised",
    "prompt",
    "client_id",
    "age",
    "gender",
    "accents",
    "split",
)
NUMBER_COLUMNS = ("duration_ms", "up_votes", "down_votes")
_SPAN = pa.struct([("start_ms", pa.int32()), ("end_ms", pa.int32()), ("sentence", pa.string())])
_FEATURES = {"audio": {"_type": "Audio", "sampling_rate": MP3_RATE}}
_SCHEMA = pa.schema(
    [
        ("audio", pa.struct([("bytes", pa.binary()), ("path", pa.string())])),
        *((name, pa.string()) for name in TEXT_COLUMNS),
        *((name, pa.int32()) for name in NUMBER_COLUMNS),
        ("is_repeated", pa.bool_()),
        ("is_machine_verified", pa.bool_()),
        ("segments", pa.list_(_SPAN)),
    ],
    metadata={"huggingface": json.dumps({"info": {"features": _FEATURES}})},
)


def _row(clip: Clip) -> dict[str, Any]:
    return {
        "audio": {"bytes": mp3_of(clip), "path": clip.name},
        "path": clip.name,
        "sentence": clip.text,
        "normalised": clip.normalised,
        "prompt": clip.prompt,
        "client_id": clip.client_id,
        "age": clip.age,
        "gender": clip.gender,
        "accents": clip.place,
        "split": clip.split,
        "duration_ms": clip.duration_ms,
        "up_votes": clip.up_votes,
        "down_votes": clip.down_votes,
        "is_repeated": clip.is_repeated,
        "is_machine_verified": clip.is_machine_verified,
        "segments": [
            {"start_ms": part.start_ms, "end_ms": part.end_ms, "sentence": part.gold}
            for part in clip.parts
        ],
    }


class _Shards:
    def __init__(self, folder: Path, stem: str) -> None:
        self.folder, self.stem = folder, stem
        self.paths: list[Path] = []
        self.rows: list[dict[str, Any]] = []
        self.writer: pq.ParquetWriter | None = None
        self.in_rows = self.in_shard = 0

    def add(self, row: dict[str, Any]) -> None:
        self.rows.append(row)
        self.in_rows += len(row["audio"]["bytes"])
        if self.in_shard + self.in_rows >= SHARD_BYTES:
            self.close()
        elif self.in_rows >= _ROW_GROUP_BYTES or len(self.rows) >= _ROW_GROUP_ROWS:
            self._flush()

    def _flush(self) -> None:
        if self.writer is None:
            self.paths.append(self.folder / f"{self.stem}-{len(self.paths):05}.parquet")
            packed = dict.fromkeys(TEXT_COLUMNS, "zstd")
            self.writer = pq.ParquetWriter(
                self.paths[-1],
                _SCHEMA,
                compression=packed,
                use_dictionary=False,
                write_statistics=False,
            )
        self.writer.write_table(pa.Table.from_pylist(self.rows, _SCHEMA))
        self.rows, self.in_rows, self.in_shard = [], 0, self.in_shard + self.in_rows

    def close(self) -> None:
        if self.rows:
            self._flush()
        if self.writer:
            self.writer.close()
        self.writer, self.in_shard = None, 0


def write(manifest: Manifest, folder: Path) -> list[Path]:
    """Write `SUBSET-SPLIT-NUMBER.parquet` for each subset and split that has clips."""
    shards: dict[str, _Shards] = {}
    for clip in manifest.clips(*SUBSETS):
        if (stem := f"{SUBSETS[clip.kind]}-{clip.split}") not in shards:
            shards[stem] = _Shards(folder, stem)
        shards[stem].add(_row(clip))
    for each in shards.values():
        each.close()
    return sorted(path for each in shards.values() for path in each.paths)


def by_subset_and_split(names: list[str]) -> dict[str, dict[str, list[str]]]:
    subsets: dict[str, dict[str, list[str]]] = {}
    for name in names:
        subset, split, _ = name.split("-")
        subsets.setdefault(subset, {}).setdefault(split, []).append(name)
    return subsets

"""Our volunteers' gold text for imported audio that may not be published again."""

from pathlib import Path

from releases.manifest import TEXT_ONLY, Manifest
from speech.tables import write_row


def write(manifest: Manifest, folder: Path) -> Path:
    with (path := folder / "transcripts.tsv").open("w", encoding="utf-8", newline="") as table:
        write_row(table, ["corpus", "audio_file", "start_ms", "end_ms", "transcription"])
        for clip in manifest.clips(TEXT_ONLY):
            for part in clip.parts:
                if part.gold:
                    write_row(
                        table, [clip.corpus, clip.name, part.start_ms, part.end_ms, part.gold]
                    )
    return path

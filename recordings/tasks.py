from jobs.queue import Work

ENCODE = Work("encode", "recordings.encoding.make_mp3")
ERASE = Work("erase", "recordings.deletion.erase_files")

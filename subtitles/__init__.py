"""Film in, Quechua subtitles out."""

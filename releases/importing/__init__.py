"""Loading a corpus, with its speakers, votes and transcripts."""

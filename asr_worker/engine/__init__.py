"""Speech recognition. It knows no Django, so that it runs on a bare GPU machine."""

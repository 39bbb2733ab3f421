"""Long recordings on the site: upload, alignment, checking by ear, and cutting into clips."""

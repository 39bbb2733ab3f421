"""Background work. Celery delivers and schedules; the database row is the truth."""

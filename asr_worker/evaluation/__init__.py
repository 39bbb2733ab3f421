"""Compare models on test sets. Like the engine, it knows no Django."""

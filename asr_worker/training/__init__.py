"""Fine-tuning. Like the engine, it knows no Django."""

"""Fine-tune a translator on parallel text. It knows no Django."""

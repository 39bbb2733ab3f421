"""The models that hear and translate a film. They know no Django."""

"""These modules turn a finished run into a recipe."""

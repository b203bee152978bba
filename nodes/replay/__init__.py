"""These modules replay a recipe: code does its steps, and a model only those that code cannot."""

"""A recipe is a finished run, saved so that it can be done again with no model."""

"""A schedule runs a recipe or an errand at set times, and can call a webhook afterwards."""

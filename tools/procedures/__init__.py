"""Learning a procedure from what the model did, and applying it to a row. No model is used."""

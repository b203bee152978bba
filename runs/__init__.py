"""This folder holds a run's life: starting, following, answering, cancelling and resuming it."""

"""The A2A server offers Handiwork to other agents. A task is a run, and a context a session."""

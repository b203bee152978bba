"""The check of figures says these phrases to the user."""

from ...domain.catalogue import Phrases

say = Phrases("figures")

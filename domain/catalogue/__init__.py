"""The catalogue holds all that Handiwork says to a person, in English and in Chinese.

`phrases/` has what code says by key, in a language that it knows. `zh/` has the Chinese for errors
and warnings, which are raised in English and translated where they leave the server.
"""

from .messages import translate
from .phrasebook import Phrases
from .tables import phrase_table

__all__ = ["Phrases", "phrase_table", "translate"]

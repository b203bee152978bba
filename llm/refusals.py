"""Which features one question goes without, and which of them were really to blame."""

from .dialect import MODES, Feature

_FORMS = {*MODES, Feature.TOOLS}


class Refusals:
    def __init__(self) -> None:
        self.left_out: set[Feature] = set()
        self._cleared: set[Feature] = set()
        self._suspects: set[Feature] = set()
        self._words = ""

    @property
    def culprits(self) -> set[Feature]:
        """Those whose absence changed the endpoint's answer."""
        return self.left_out - self._cleared

    def blame(self, feature: Feature, words: str = "") -> None:
        """Leave out a feature, after a refusal in these words or a reply that ignored it."""
        if not words or words != self._words:
            self._suspects = set()
        # Each form of reply replaces the last, so the same words may well refuse them all.
        elif not {feature, *self._suspects} <= _FORMS:
            self._cleared |= self._suspects
            self._suspects = set()
        self._words = words
        self._suspects.add(feature)
        self.left_out.add(feature)

    def skip(self, feature: Feature) -> None:
        """Leave out a feature that is not at fault."""
        self.left_out.add(feature)
        self._cleared.add(feature)

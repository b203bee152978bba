"""Whether a list was read whole, judged by what its page says of it."""

from dataclasses import dataclass, field

from ....domain.language import Language
from .readings import Reading, Survey
from .totals import announced_pages, announced_total
from .wording import say


@dataclass
class Evidence:
    """Gathers the signs that a list has more than was read."""

    title: str
    survey: Survey = field(default_factory=Survey)
    """The latest."""
    total: int = 0
    """How many rows the page announces; 0 if it does not."""
    _first_page: int | None = None
    _passed_over: int = 0
    _below: int = 0
    _width: int = 0

    def heed(self, survey: Survey) -> None:
        self.survey = survey
        announced = max(announced_total(survey.remarks, self.title), survey.declared_rows)
        self.total = announced or self.total
        if self._first_page is None:
            self._first_page = survey.page or announced_pages(survey.remarks)[0]

    def saw(self, reading: Reading) -> None:
        self._passed_over += reading.passed_over
        self._below = reading.below
        widths = (sum(cell.columns for cell in row.cells) for row in reading.rows[:5])
        self._width = max(self._width, max(widths, default=0))

    def confirms(self, rows: int) -> bool:
        """Tell whether the page's own count has been reached."""
        return 0 < self.total <= rows

    def tally(self, language: Language, rows: int) -> str:
        """Say how many of how many rows were read, if the page announces more."""
        return say(language, "tally", rows=rows, total=self.total) if self.total > rows else ""

    def gap(self, language: Language, rows: int) -> str:
        """Say so if rows in the middle of what was read were never drawn."""
        missed = self._passed_over and not self.confirms(rows)
        return say(language, "passed_over", n=self._passed_over) if missed else ""

    def missing_columns(self, language: Language) -> str:
        """Say so if the grid announces columns that are neither read nor known to be hidden."""
        total, hidden = self.survey.declared_columns, len(self.survey.hidden_columns)
        short = self._width + hidden < total
        return say(language, "few_columns", n=self._width, total=total) if short else ""

    def doubt(self, language: Language, rows: int) -> str:
        """Name what speaks against the end having been reached, if anything does."""
        page, pages = announced_pages(self.survey.remarks)
        if tally := self.tally(language, rows):
            return tally
        if page < pages and not self.confirms(rows):
            return say(language, "pages_left", page=page, pages=pages)
        if self._below and not self.confirms(rows):
            return say(language, "room", rows=rows, total=rows + self._below)
        if (self._first_page or 0) > 1 and not self.confirms(rows):
            return say(language, "began_late")
        return say(language, "goes_on") if self.survey.goes_on else ""

"""Letters after a number that have two readings: 1.2m is metres, minutes or a million."""

from decimal import Decimal
from typing import Literal, NamedTuple

from .headings import read_heading
from .meanings import meaning_of
from .quantities import Quantity
from .units import LETTER_SCALES, convert, is_currency


class Doubt(NamedTuple):
    letter: str
    kept_as: Literal["unit", "text"]


def with_letters_read(
    header: str, found: dict[int, Quantity]
) -> tuple[dict[int, Quantity], Doubt | None]:
    """Read each such letter as the other cells or the header show, or report that none does."""
    spellings = {(q.scale, q.unit) for q in found.values()}
    units = {unit for _, unit in spellings if unit}
    letters = {unit for scale, unit in spellings if not scale and unit in ("m", "b", "t", "W")}
    multiples = {scale for scale, unit in spellings if scale and not unit}
    heading = read_heading(header)
    meaning = meaning_of(header)

    def beside(kind: str) -> bool:
        others = (units - letters) | ({heading.unit or ""} - {heading.doubtful})
        return any(convert(Decimal(1), unit, kind) is not None for unit in others)

    if beside("min") or meaning == "duration":
        minutes = {"m": "min", "分": "分钟"}
        found = {r: q._replace(unit=minutes.get(q.unit or "", q.unit)) for r, q in found.items()}
        letters -= {"m"}
    if beside("m") or beside("kg") or beside("W") or meaning not in (None, "amount"):
        # A multiple cannot be trusted here: 1.5M under "Size", 5k under "Distance".
        odd = sorted(letter for letter in multiples if len(letter) == 1 and letter.isascii())
        return found, Doubt(odd[0], "text") if odd else None
    # A plain price beside "200 W" proves nothing: the column may list one product's properties.
    scaled = {unit for scale, unit in spellings if scale and unit}
    money = any(map(is_currency, scaled | {heading.unit or ""}))
    # Tonnes and watts are sold and counted too, so only other multiples can outweigh them.
    counted = (meaning == "amount" and letters != {"t"}) or money
    if counted or len({letter.lower() for letter in letters | multiples}) > 1:
        return {
            row: q._replace(scale=LETTER_SCALES[q.unit], unit=None)
            if q.unit in letters and not q.scale
            else q
            for row, q in found.items()
        }, None
    if multiples == {"T"}:
        return found, Doubt("T", "text")
    return found, Doubt("m", "unit") if "m" in letters else None

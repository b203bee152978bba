"""Sharing a width among the columns of a table."""

from ..measure import pieces, text_width
from .blocks import Table


def column_widths(table: Table, width: float, size: float, padding: float) -> list[float]:
    """Each column first gets its longest word. The rest goes to those whose text would wrap."""
    least, wanted = [], []
    for cells in zip(*table.rows[:200], strict=True):
        texts = [cell.text[:200] for cell in cells]
        words = (piece.rstrip() for text in texts for piece in pieces(text))
        longest = max((text_width(word, size) for word in words), default=0)
        least.append(min(longest * 1.08, width / 3) + padding)
        wanted.append(max(text_width(text, size) for text in texts) * 1.08 + padding)
    if sum(wanted) <= width or sum(least) >= width:
        chosen = wanted if sum(wanted) <= width else least
        return [each * width / sum(chosen) for each in chosen]
    share = (width - sum(least)) / (sum(wanted) - sum(least))
    return [low + (high - low) * share for low, high in zip(least, wanted, strict=True)]

"""How much one model can be sent, as configured and as experience corrects it."""

import math

# For the chat template, the instruction on the reply's form, and a correction.
_MARGIN = 400
_LEAST_ROOM = 512
# In smaller prompts, the template's own tokens drown the ratio.
_TELLING_SIZE = 1500
# No server's window is smaller, so a lower count is only a wrong count.
_SMALLEST_WINDOW = 2000
# Prompts grow to fill their room, and a million tokens would be paid for at every step.
_MOST_ROOM_UNASKED = 128_000

SHORT_REPLY = 4096
"""What is kept free for a reply, and a limit that every endpoint takes."""
# Thinking counts against the limit, so it leaves space for that.
_USUAL_REPLY = 8192
_LONGEST_REPLY = 32_768


class Window:
    """Sizes are in our own count of tokens, except where they are called `reported`."""

    def __init__(self, context: int, max_output: int | None, *, use_all: bool = True) -> None:
        self._context = context
        self._max_output = max_output
        self._ratio = 1.0
        self._ceiling = context if use_all else _MOST_ROOM_UNASKED

    def room(self) -> int:
        # In steps of a tenth, so that equal texts keep being cut into equal chunks.
        ratio = max(math.ceil(round(self._ratio * 10, 6)) / 10, 1)
        free = int((self._context - self._reserve) / ratio) - _MARGIN
        return max(min(free, self._ceiling), _LEAST_ROOM)

    def output_limit(self, sent: int, *, raised: bool = False) -> int:
        """Servers such as vLLM refuse a limit that the prompt leaves no space for."""
        left = self._context - int(sent * max(self._ratio, 1) * 1.25) - _MARGIN
        wanted = self._max_output or (_LONGEST_REPLY if raised else _USUAL_REPLY)
        return min(wanted, max(left, self._reserve))

    def calibrate(self, sent: int, reported: int) -> None:
        if sent >= _TELLING_SIZE and reported:
            seen = min(reported / sent, 2.5)
            self._ratio = max(seen, 0.9 * self._ratio + 0.1 * seen, 1)

    def overflowed(self, sent: int, room_then: int, stated: int | None) -> None:
        """Measured from the room when the prompt was made, so parallel failures count once."""
        if stated:
            self._context = min(self._context, stated)
        if self.room() >= (too_much := min(sent, room_then)):
            self._ceiling = too_much * 3 // 4

    def was_cut(self, sent: int, reported: int) -> bool:
        """Far fewer tokens were read than sent, or fewer and just a round window's worth."""
        if sent < _SMALLEST_WINDOW or not reported:
            return False
        brim = reported >= _SMALLEST_WINDOW and -reported % 2048 <= 1
        return reported < sent * (0.85 if brim else 0.45)

    def shrink_to(self, reported: int) -> bool:
        """Take what a server read of a cut prompt as its window. False if that teaches nothing."""
        if not _SMALLEST_WINDOW <= reported < self._context:
            return False
        self._context = reported
        return True

    @property
    def _reserve(self) -> int:
        return min(self._max_output or SHORT_REPLY, self._context // 4)

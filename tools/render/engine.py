"""Turning a chart's SVG into PNG, through vl-convert.

vl-convert holds the interpreter's lock while it works, which would freeze every run even from
another thread. So it works in a process of its own, of which this file is also the program.
"""

import subprocess
import sys
from functools import cache

_SECONDS = 180
_GLYPH = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">'
    '<text y="16" font-family="sans-serif">{}</text></svg>'
)


def chart_png(svg: str) -> bytes:
    return _call("png", svg)


def lacks_font_for(text: str) -> bool:
    from .measure import has_chinese

    return has_chinese(text) and not has_chinese_font()


@cache
def has_chinese_font() -> bool:
    return _call("font") == b"True"


def _call(job: str, argument: str = "") -> bytes:
    from ...domain.errors import ActionError

    command = [sys.executable, "-P", __file__, job]
    try:
        done = subprocess.run(
            command, input=argument.encode(), capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise ActionError(f"The chart engine took more than {_SECONDS} seconds.") from None
    if done.returncode:
        raise ActionError(f"The chart engine failed: {done.stderr.decode(errors='replace')[-300:]}")
    return done.stdout


def _work(job: str, argument: str) -> bytes:
    import vl_convert

    if job == "png":
        return vl_convert.svg_to_png(argument, scale=2)
    # Without a font for them, all characters are drawn as the same box.
    first, second = (vl_convert.svg_to_png(_GLYPH.format(character)) for character in "中文")
    return str(first != second).encode()


if __name__ == "__main__":
    sys.stdout.buffer.write(_work(sys.argv[1], sys.stdin.buffer.read().decode()))

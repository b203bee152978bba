import sys

import pytest

from handiwork.domain.errors import ActionError
from handiwork.tools.render.engine import chart_png, has_chinese_font


@pytest.mark.skipif(sys.platform != "linux", reason="hides the fonts through fontconfig")
def test_a_machine_without_chinese_fonts_is_recognised(tmp_path, monkeypatch):
    config = tmp_path / "fonts.conf"
    config.write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>", encoding="utf-8")
    monkeypatch.setenv("FONTCONFIG_FILE", str(config))
    assert not has_chinese_font.__wrapped__()


def test_a_failure_of_the_engine_is_an_action_error():
    with pytest.raises(ActionError, match="The chart engine failed"):
        chart_png("no chart")

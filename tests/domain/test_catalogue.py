import re
import runpy
from pathlib import Path
from string import Formatter

import pytest

from handiwork.domain import catalogue
from handiwork.domain.catalogue import phrase_table, translate
from handiwork.domain.catalogue.messages import translations, web_wordings

FOLDER = Path(catalogue.__file__).parent
SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "messages.py"))


def test_every_error_and_warning_has_its_chinese():
    assert SCRIPT["untranslated"]() == {}, "`python scripts/messages.py` lists what to add"


def test_every_translation_fits_the_values_of_its_message():
    for english, chinese in translations().items():
        values = [field for _, field, _, _ in Formatter().parse(english) if field is not None]
        for wording in filter(None, [chinese, *web_wordings().get(english, [])]):
            assert wording.format(*["x"] * len(values)), english
    assert web_wordings().keys() <= translations().keys()


def test_a_web_user_is_never_sent_to_a_command_that_a_message_names():
    for english in translations():
        if re.search(r"`handiwork |or run: |in a \.env", english):
            assert english in web_wordings()


@pytest.mark.parametrize("topic", [path.stem for path in FOLDER.glob("phrases/*.json")])
def test_every_phrase_has_both_languages_with_the_same_values(topic):
    for key, both in phrase_table(topic).items():
        english, chinese = ({*re.findall(r"\{([a-z]\w*)", phrase)} for phrase in both)
        assert english == chinese, key


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("No run has the id a.b.", "找不到任务 a.b。"),
        ("file: cannot add a.pdf: the PDF is damaged", "file: 无法添加 a.pdf：该 PDF 已损坏"),
        (
            "The model endpoint h did not accept the key (HTTP 401: Bad (old) key). Check X.",
            "模型接口 h 不接受此密钥（HTTP 401: Bad (old) key）。请检查 X。",
        ),
        (
            "No run has the id 1. No file has the id 2.\nSome {page} text. No dialog is open.",
            "找不到任务 1。找不到文件 2。\nSome {page} text. 当前没有对话框。",
        ),
        (
            "The replay of tea stopped at task 1, step 2 (wait): It made no dataset.",
            "配方 tea 的重放停在任务 1 第 2 步（wait）：没有生成数据集。",
        ),
        (
            "配方 tea 的重放停在附件 1：It made no dataset.",
            "配方 tea 的重放停在附件 1：没有生成数据集。",
        ),
        ("Words of a page: nothing that we say.", "Words of a page: nothing that we say."),
    ],
)
def test_a_message_is_translated_with_those_inside_it_and_foreign_text_is_kept(english, chinese):
    assert translate(english, "zh") == chinese
    assert translate(english, "en") == english

"""The browser's reading actions."""

from dataclasses import replace

from ...data.actions import read_table
from .collecting import collect
from .content import extract_content
from .search import web_search

# Every step's prompt holds the description, and here the file is nearly always a download.
_read_download = replace(read_table, schema={**read_table.schema, "description": "Of a download."})

ACTIONS = [web_search, extract_content, collect, _read_download]

"""Every setting, command, option, notice and signal is on its page, and every link leads somewhere."""

import argparse
import re
from pathlib import Path

import pytest

from fc_lsp.cli.arguments import make_parser
from fc_lsp.deep.codes import RemoteCode
from fc_lsp.files.reasons import Reason
from fc_lsp.lsp.requests import COMMANDS
from fc_lsp.navigate import weights
from fc_lsp.notices import Code
from fc_lsp.search.rank.network import REFINED, instant_name, shipped
from fc_lsp.settings import RemoteSettings, Settings
from fc_lsp.types import SearchRequest

ROOT = Path(__file__).parent.parent


def command_words(parser, prefix="fc-lsp"):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield f"{prefix} {name}"
                yield from command_words(subparser, f"{prefix} {name}")
        elif action.help != argparse.SUPPRESS:
            yield from [option for option in action.option_strings if option.startswith("--")][:1]


NAMES = {
    "settings.md": [
        *(f"`{name}`" for name in Settings.__struct_fields__ if name != "remote"),
        *(f"`remote.{name}`" for name in RemoteSettings.__struct_fields__),
    ],
    "cli.md": list(command_words(make_parser(""))),
    "protocol.md": [f"`{name}`" for name in (*COMMANDS, *SearchRequest.__struct_fields__)],
    "troubleshooting.md": [f"`{code}`" for code in Code],
    "deep-search.md": [f"`{code}`" for code in RemoteCode],
    "indexing.md": [f"`{reason}`" for reason in Reason if reason is not Reason.OTHER_TIER],
    "ranking.md": [
        f"`{name}`"
        for name in (*shipped(instant_name(True)).columns, *shipped(REFINED).columns, *weights.shipped(True))
    ],
}


@pytest.mark.parametrize(("page", "names"), NAMES.items(), ids=NAMES)
def test_a_page_names_everything(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert [name for name in names if name not in text] == []


def test_links_lead_somewhere():
    broken = []
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, path, anchor))
    assert broken == []

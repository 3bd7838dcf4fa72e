"""The Neovim plugin with other plugins. FC_LSP_NVIM_PLUGINS names a folder that holds clones of them."""

import os
from pathlib import Path

import pytest

from tests.editors import thin_clients as shared
from tests.editors.nvim import WITH_PLUGIN, Neovim
from tests.editors.thin_clients import QUERY, START, rows_of, rows_on

PICKERS = {"snacks": ["snacks.nvim"], "telescope": ["telescope.nvim", "plenary.nvim"], "fzf-lua": ["fzf-lua"]}
PROMPT = "Fc search ("

start = shared.starter(Neovim)


def with_plugins(*names):
    folders = [Path(os.environ.get("FC_LSP_NVIM_PLUGINS", os.devnull), name) for name in names]
    if not all(folder.is_dir() for folder in folders):
        pytest.skip(f"set FC_LSP_NVIM_PLUGINS to a folder with {' and '.join(names)}")
    return "".join(f"vim.opt.runtimepath:prepend([[{folder}]])\n" for folder in folders)


@pytest.fixture(params=PICKERS)
def nvim(request, project, start):
    project.write(shared.WIDE | shared.AWKWARD)
    editor = start(START, init=WITH_PLUGIN + with_plugins(*PICKERS[request.param]))
    # Telescope lists upwards.
    editor.next_row = "Up" if request.param == "telescope" else "Down"
    return editor


def pick(nvim, query):
    nvim.command("Fc search")
    nvim.wait_for(PROMPT)
    nvim.type(query)


def wait_for_first(nvim, title):
    nvim.until(lambda: rows_on(nvim.screen()).get(1, ("", ""))[1] == title)


def test_lists_in_the_servers_order_and_resumes(project, nvim, service):
    query = f"{QUERY} path:src/billing"
    pick(nvim, query)
    expected = rows_of(project.serve().search(query, limit=20))
    nvim.until(lambda: rows_on(nvim.screen()) == dict(enumerate(expected, 1)))
    ranks = list(rows_on(nvim.screen()))
    assert ranks == sorted(ranks, reverse=nvim.next_row == "Up")

    nvim.press(nvim.next_row)
    nvim.press("Enter")
    nvim.wait_for_cursor(*expected[1][2:])
    nvim.command("edit README.md")
    nvim.command("Fc resume")
    nvim.until(lambda: query in nvim.screen() and len(rows_on(nvim.screen())) == len(expected))
    nvim.press("Enter")
    nvim.wait_for_cursor(*expected[1][2:])

    nvim.command("Fc resume")
    wait_for_first(nvim, expected[0][1])
    nvim.press("C-q")
    nvim.until(lambda: [entry["lnum"] for entry in nvim.get("vim.fn.getqflist()")] == [row[3] for row in expected])
    assert service.calls == []


def test_previews_and_jumps(project, nvim):
    pick(nvim, "levitateZeppelin")
    wait_for_first(nvim, "levitateZeppelin")
    nvim.wait_for("console.log")
    nvim.press("Enter")
    nvim.wait_for_cursor("src/wide.js", 1, shared.WIDE_PREFIX)
    nvim.press("C-o")
    nvim.wait_for_cursor(START, 1)

    nvim.command(f"call append(0, '{shared.UNSAVED}') | edit README.md")
    pick(nvim, "juggle flamingos")
    nvim.wait_for(shared.UNSAVED)
    nvim.press("C-v")
    nvim.wait_for_cursor(START, 1, "def ")
    assert nvim.get("vim.fn.winnr('$')") == 2

    nvim.command("only")
    pick(nvim, shared.AWKWARD_QUERY)
    nvim.wait_for("def polish_meteorite():")
    nvim.press("Enter")
    nvim.until(lambda: nvim.get("vim.api.nvim_buf_get_name(0)") == str(project.root / shared.AWKWARD_NAME))
    assert not list(project.root.glob("ran*"))


def test_takes_a_half_typed_filter_quietly_then_goes_deep(nvim, service):
    release = shared.hold_answer(service)
    pick(nvim, "total price lang:pyth")
    nvim.wait_for("Unknown language")
    nvim.type("on")
    nvim.until(lambda: rows_on(nvim.screen()))
    nvim.press("C-o")
    nvim.wait_for("2: Allow")
    nvim.type("2\r")
    assert nvim.wait_for_list("Fc deep total price lang:python (local hits so far)")
    release()
    assert nvim.wait_for_list("Fc deep total price lang:python")


def test_keeps_pasted_lines(project, nvim):
    expected = rows_of(project.serve().search(shared.TRACE, limit=20))
    pick(nvim, "")
    nvim.paste(shared.TRACE)
    nvim.until(lambda: [rows_on(nvim.screen()).get(rank) for rank in range(1, 8)] == expected[:7])
    nvim.press("Enter")
    nvim.wait_for_cursor(*expected[0][2:])
    assert nvim.get("vim.g.FC_LSP_HISTORY[1]") == shared.TRACE.replace("\n", "⏎")


def test_refines_after_a_pause_unless_the_user_has_moved(project, installed, nvim):
    refiner, query = shared.SlowRefiner(project, installed), f"{QUERY} path:src/billing"
    expected = rows_of(project.serve().search(query, limit=20, refine=False))
    nvim.search("NextDelay")
    nvim.command("cclose")
    pick(nvim, query)
    refiner.wait_until_asked()
    nvim.press(nvim.next_row)
    nvim.get("0")
    refiner.answer()
    assert nvim.get("vim.wait(100) or true") and rows_on(nvim.screen()) == dict(enumerate(expected, 1))
    nvim.press("Enter")
    nvim.wait_for_cursor(*expected[1][2:])

    pick(nvim, query)
    nvim.until(lambda: rows_on(nvim.screen()) == dict(enumerate(expected[::-1], 1)))
    nvim.press("Enter")
    nvim.wait_for_cursor(*expected[-1][2:])


def test_shows_the_whole_question_when_a_plugin_asks_it(start):
    init = WITH_PLUGIN + with_plugins("snacks.nvim") + "require('snacks').setup({ picker = {} })"
    nvim = start(START, init=init)
    nvim.command(f"Fc deep {QUERY}")
    for text in ("Not now", "this use."):
        nvim.wait_for(text)
    nvim.press("Enter")
    nvim.wait_for("Deep search ended.")
    assert "this use." not in nvim.screen()


def test_installs_with_lazy_as_documented(project, start):
    clone = shared.clone_with(project, "editors/nvim")
    spec = shared.documented("neovim.md", "config = function").replace("/path/to/fc-lsp", str(clone))
    nvim = start(init=with_plugins("lazy.nvim") + f"require('lazy').setup({{ {spec} }})")
    nvim.until(lambda: nvim.get("vim.fn.exists(':Fc')"))
    assert nvim.search("NextDelay")[0][2] == "src/net/retry.go"
    assert "fc-lsp-install" in nvim.get("vim.fn.getcompletion('fc-lsp', 'help')")

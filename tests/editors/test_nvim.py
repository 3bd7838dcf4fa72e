"""The Neovim plugin with no picker plugin installed."""

import json
import re

import pytest

from tests.editors import thin_clients as shared
from tests.editors.conftest import OTHER_SERVER
from tests.editors.nvim import WITH_OTHER_SERVER, WITH_PLUGIN, Neovim
from tests.editors.terminal import PROJECT
from tests.editors.thin_clients import QUERY, START, rows_of
from tests.support.sandbox import write_files
from tests.support.windsurf import http_error, stall

start = shared.starter(Neovim)


def test_searches_jumps_and_relates_beside_another_server(project, start):
    project.write(shared.WIDE)
    server = project.serve()
    nvim = start(START, init=WITH_PLUGIN + WITH_OTHER_SERVER)
    nvim.until(lambda: nvim.get("#vim.lsp.get_clients({ bufnr = 0 })"))

    hits = nvim.search(QUERY)
    assert hits == rows_of(server.search(QUERY, limit=20))
    nvim.wait_for(f"{len(hits)} hits.")

    nvim.search("levitateZeppelin")
    nvim.press("Enter")
    nvim.wait_for_cursor("src/wide.js", 1, shared.WIDE_PREFIX)
    nvim.press("C-o")
    nvim.wait_for_cursor(START, 1)

    assert nvim.get("vim.tbl_map(function(c) return c.name end, vim.lsp.get_clients({ bufnr = 0 }))") == ["other"]
    nvim.command("lua vim.lsp.buf.workspace_symbol('invoice')")
    nvim.until(lambda: nvim.quickfix() == [("Function", "other_symbol", "", 1)])

    nvim.command("cclose | 5Fc related")
    related = nvim.wait_for_list("Fc related refund.py:5")
    assert related
    assert related == rows_of(server.related(START, 5, limit=20))

    nvim.command("cclose | cexpr []")
    nvim.command("Fc resume")
    assert nvim.wait_for_list("Fc related refund.py:5") == related

    nvim.command("cclose")
    nvim.type("6GVjj")
    nvim.command("Fc related")
    assert nvim.wait_for_list("Fc related refund.py:6") == shared.related_to_lines(server, 6, 8)


def test_searches_unsaved_text_until_it_is_dropped(start):
    nvim = start(START)
    nvim.command(f"call append(0, '{shared.UNSAVED}')")
    assert nvim.search("juggle_flamingos")[0] == ("", "juggle_flamingos", START, 1)

    nvim.command(r"""cclose | call append(0, ["# stray bytes: \xff \xed\xa0\x80 \xc3", ""])""")
    assert nvim.search("juggle flamingos")[0] == ("", "juggle_flamingos", START, 3)

    nvim.command("cclose | edit!")
    nvim.command("Fc search juggle_flamingos lang:go")
    nvim.wait_for("No hits.")
    assert "juggle_flamingos" not in [title for _, title, _, _ in nvim.search("juggle flamingos refund")]


def test_deep_search_asks_then_ends_without_taking_focus(service, start):
    release = shared.hold_answer(service)
    nvim = start(START, init=WITH_PLUGIN + WITH_OTHER_SERVER)
    nvim.command(f"Fc deep {QUERY}")
    nvim.wait_for("unsaved edits included")
    nvim.type("1\r")
    nvim.wait_for("Deep search ended.")
    assert service.calls == []

    nvim.command(f"Fc deep {QUERY}")
    nvim.wait_for("2: Allow")
    nvim.type("2\r")
    assert {hit[0] for hit in nvim.wait_for_list(f"Fc deep {QUERY} (local hits so far)")} == {""}
    nvim.wait_for("fc-lsp: Deep search")

    nvim.command("cclose")
    nvim.type("Otyping")
    nvim.wait_for("-- INSERT --")
    release()
    hits = nvim.wait_for_list(f"Fc deep {QUERY}")
    assert shared.DEEP_HIT in [(source, path) for source, _, path, _ in hits]
    nvim.type(" on")
    nvim.wait_for_cursor(START, 1, "typing on")
    assert nvim.get("vim.fn.winnr('$')") == 1


def test_deep_search_can_be_cancelled_and_can_fail(project, service, start):
    project.run("remote", "allow")
    service.script(stall())
    nvim = start()
    nvim.command(f"Fc deep {QUERY}")
    service.wait_until(lambda: service.streams)
    nvim.command("Fc cancel")
    service.wait_until(lambda: service.hangups)
    assert nvim.wait_for_list(f"Fc deep {QUERY} (cancelled)")
    nvim.until(lambda: nvim.get("require('fc-lsp').activity()") == "")

    service.script(http_error(401, "unauthenticated"))
    nvim.command("Fc deep next retry")
    assert nvim.wait_for_list("Fc deep next retry")
    nvim.wait_for("credential")

    service.script(stall())
    nvim.command("Fc deep idle sockets")
    service.wait_until(lambda: service.streams)
    nvim.command("Fc revoke")
    nvim.wait_for_list("Fc deep idle sockets (cancelled)")
    nvim.wait_for("will ask again")
    nvim.command("Fc status")
    nvim.wait_for("Deep search: needs consent")
    nvim.press("Enter")
    nvim.command("Fc allow")
    nvim.wait_for("2: Allow")
    nvim.type("2\r")
    nvim.wait_for("Deep search is allowed here.")


def test_prompts_completes_and_remembers(project, start):
    nvim = start(START, init=WITH_PLUGIN + "vim.keymap.set({ 'n', 'x' }, 'gs', '<Plug>(fc-search)')")
    nvim.type("4Gwvegs")
    nvim.wait_for("Search: refund_amount")
    nvim.type(" fee\r")
    assert nvim.wait_for_list("Fc search refund_amount fee")[0][2] == START

    def completions(line):
        return nvim.get(f"vim.fn.getcompletion('{line}', 'cmdline')")

    assert completions("Fc re") == ["reindex", "related", "resume", "revoke"]
    assert "fee" in completions("Fc deep refund_amount f")
    assert completions("Fc search retry in:d") == ["in:docs"]

    nvim.command("cexpr []")
    nvim.command("Fc history")
    nvim.wait_for(": refund_amount fee")
    nvim.type("1\r")
    assert nvim.wait_for_list("Fc search " + project.serve().search("refund_amount fee", limit=20)["followUp"][0])


def test_rows_uses_and_pasted_lines(project, start):
    server = project.serve()
    nvim = start(START)
    nvim.search("NextDelay")
    nvim.wait_for("src/net/retry.go|9 col 19| Backoff.NextDelay func (b *Backoff) NextDelay() int {")
    nvim.until(lambda: re.search(r"\x1b\[[\d;]+mNextDelay\x1b", nvim.screen("-e")))

    nvim.command("cclose")
    nvim.type("gg$")
    nvim.command("Fc uses")
    assert [row[0] for row in nvim.wait_for_list("Fc uses Invoice")] == shared.USES

    expected, title = rows_of(server.search(shared.TRACE, limit=20)), "Fc search " + shared.TRACE.replace("\n", "⏎")
    nvim.command("cclose | cexpr []")
    nvim.type(":Fc search ")
    nvim.wait_for(":Fc search")
    nvim.paste(shared.TRACE)
    nvim.press("Enter")
    assert nvim.wait_for_list(title) == expected

    (project.home / "trace").write_text(shared.TRACE)
    nvim.command("cclose | cexpr [] | terminal cat ~/trace")
    nvim.wait_for("Process exited")
    nvim.type("ggV5jy")
    nvim.command('Fc paste "')
    assert nvim.wait_for_list(title) == expected
    nvim.command("cclose | cexpr []")
    nvim.type("gv")
    nvim.command("Fc search")
    assert nvim.wait_for_list(title) == expected


def test_follows_settings_and_searches_a_buffer_without_a_name(start):
    nvim = start(init=WITH_PLUGIN + "vim.g.fc_lsp = { settings = { exclude = { 'net' } } }")
    nvim.command(f"call append(0, ['', '{shared.UNSAVED}']) | hide edit README.md")
    assert nvim.search("juggle flamingos")[0][2:] == ("untitled:1", 2)
    nvim.press("Enter")
    nvim.wait_for_cursor("", 2)

    assert "src/net/retry.go" not in [row[2] for row in nvim.search("NextDelay refund")]
    nvim.command("cclose | let g:fc_lsp = {}")
    assert nvim.search("NextDelay")[0][2] == "src/net/retry.go"


def test_a_repository_of_dotfiles_is_not_the_project(project, start):
    project.git("init", cwd=project.home)
    write_files(project.home, {".gitignore": "*\n", "notes/a.py": shared.UNSAVED})
    assert start("a.py", folder=project.home / "notes").search("juggle_flamingos")[0][2] == "a.py"


def test_names_and_queries_stay_text(project, start):
    project.write(shared.AWKWARD)
    nvim = start()
    assert nvim.search(shared.AWKWARD_QUERY)[0][2] == shared.AWKWARD_NAME.replace("\x1b", "�").replace("\n", "�")
    nvim.press("Enter")
    nvim.until(lambda: nvim.get("vim.api.nvim_buf_get_name(0)") == str(project.root / shared.AWKWARD_NAME))
    assert nvim.cursor()[1:] == (3, "def ")
    assert not list(project.root.glob("ran*"))


def test_says_what_to_do_without_a_server_and_starts_it_again(installed, start):
    hidden = installed.rename(installed.with_name("hidden"))
    nvim = start()
    nvim.command(f"Fc search {QUERY}")
    nvim.wait_for("`fc-lsp` was not found. Install it")

    hidden.rename(installed)
    assert nvim.search(QUERY)
    shared.kill_server(nvim.get("vim.fn.getpid()"))
    nvim.wait_for("Search again to restart it")
    assert nvim.search("NextDelay")[0][2] == "src/net/retry.go"


def test_says_when_the_server_is_too_old(start):
    nvim = start(init=f"{WITH_PLUGIN}vim.g.fc_lsp = {{ cmd = vim.json.decode([[{json.dumps(OTHER_SERVER)} ]]) }}")
    nvim.command(f"Fc search {QUERY}")
    nvim.wait_for("older than this plugin")


def test_status_reindex_health_and_help(start):
    watch = "vim.cmd([[autocmd User FcActivity lua vim.g.seen = vim.g.seen .. require('fc-lsp').activity()]])"
    nvim = start(START, init=f"{WITH_PLUGIN}vim.g.seen = ''\n{watch}")
    nvim.search(QUERY)
    nvim.command("cclose | Fc reindex")
    nvim.wait_for("Indexing again.")
    assert nvim.search("NextDelay")
    assert "Indexing" in nvim.get("vim.g.seen")

    status = "vim.lsp.get_clients()[1]:request_sync('fc/status', vim.empty_dict(), 30000).result.state"
    nvim.until(lambda: nvim.get(status) == "ready")
    nvim.command("cclose | Fc status")
    nvim.wait_for("It is indexed")
    nvim.press("Enter")
    nvim.command("let g:fc_lsp = #{limt: 3} | checkhealth fc-lsp")
    for text in ("OK fc-lsp", "vim.g.fc_lsp.limt is not an option", "Model: loaded"):
        nvim.wait_for(text)

    help_text = (PROJECT / "editors/nvim/doc/fc-lsp.txt").read_text(encoding="utf-8")
    for name in nvim.get("vim.fn.getcompletion('Fc ', 'cmdline')"):
        assert f"*:Fc-{name}*" in help_text
        assert f":Fc-{name}" in nvim.get("vim.fn.getcompletion(':Fc-', 'help')")


def test_installs_with_vim_pack_as_documented(project, start):
    clone = shared.clone_with(project, "editors/nvim")
    snippet = shared.documented("neovim.md", "vim.pack.add").replace("/path/to/fc-lsp", str(clone))
    # Asked for confirmation, the user says yes.
    nvim = start(init=f"vim.fn.confirm = function() return 1 end\nif vim.pack then\n{snippet}\nend")
    if not nvim.get("vim.pack ~= nil"):
        pytest.skip("vim.pack needs Neovim 0.12")
    assert nvim.search("NextDelay")[0][2] == "src/net/retry.go"

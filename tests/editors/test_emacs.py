"""The Emacs package, and the server under plain Eglot."""

import json
import re

from tests.editors import thin_clients as shared
from tests.editors.conftest import OTHER_SERVER
from tests.editors.emacs import WITH_PACKAGE, Emacs, eglot_with
from tests.editors.thin_clients import QUERY, START, rows_of, rows_on
from tests.support.windsurf import http_error, stall

BESIDE_EGLOT = WITH_PACKAGE + eglot_with(OTHER_SERVER)

start = shared.starter(Emacs)


def sources_and_paths(hits):
    return [(source, path) for source, _, path, _ in hits]


def test_searches_jumps_and_relates_beside_eglot(project, start):
    project.write(shared.WIDE)
    server = project.serve()
    emacs = start(START, init=BESIDE_EGLOT)
    emacs.until(lambda: emacs.get("(and (eglot-current-server) t)"))

    hits = emacs.search(QUERY)
    assert hits == rows_of(server.search(QUERY, limit=20))
    emacs.press("C-c", "C-e")
    emacs.wait_for("*xref*")
    exported = re.findall(r"\d+\. (\S+)\n *(\d+): ?(?:(\S+)  )?", emacs.get("(buffer-string)"))
    assert [("", title, path, int(line)) for path, line, title in exported] == hits
    emacs.type("nn")
    emacs.press("Tab")
    emacs.wait_for_cursor(*hits[1][2:])
    emacs.press("M-,")
    emacs.wait_for_cursor(START, 1)

    emacs.search("levitateZeppelin")
    emacs.press("Enter")
    emacs.wait_for_cursor("src/wide.js", 1, shared.WIDE_PREFIX)
    emacs.press("M-,")
    emacs.wait_for_cursor(START, 1)

    symbols = emacs.get('(jsonrpc-request (eglot-current-server) :workspace/symbol (list :query "invoice"))')
    assert [symbol["name"] for symbol in symbols] == ["other_symbol"]

    emacs.ask("goto-line", 5)
    emacs.command("fc-lsp-related")
    related = emacs.hits("Hits for code like refund.py:5")
    assert related == rows_of(server.related(START, 5, limit=20))
    emacs.quit()
    emacs.command("fc-lsp-resume")
    assert emacs.hits("Hits for code like refund.py:5") == related
    emacs.type(f" 2 {related[1][1]}\t\r".replace(" ", "\x11 "))
    emacs.wait_for_cursor(*related[1][2:])

    emacs.press("M-,")
    emacs.ask("goto-line", 6)
    emacs.press("C-Space", "C-n", "C-n", "C-n")
    emacs.command("fc-lsp-related")
    assert emacs.hits("Hits for code like refund.py:6") == shared.related_to_lines(server, 6, 8)


def test_searches_unsaved_text_until_it_is_dropped(start):
    emacs = start(START, init=WITH_PACKAGE + "(fido-vertical-mode)")
    emacs.type(f"{shared.UNSAVED}\r")
    assert emacs.search("juggle_flamingos")[0] == ("", "juggle_flamingos", START, 1)
    emacs.press("Enter")
    emacs.wait_for_cursor(START, 1, "def ")
    emacs.get('(progn (goto-char 1) (insert "# a stray byte: " (unibyte-string 255) "\\n") t)')
    assert emacs.search("juggle flamingos")[0] == ("", "juggle_flamingos", START, 2)

    emacs.quit()
    emacs.get("(progn (revert-buffer t t) t)")
    assert "juggle_flamingos" not in [title for _, title, _, _ in emacs.search("juggle refund")]


def test_deep_search_asks_then_updates_the_open_list(service, start):
    release = shared.hold_answer(service)
    emacs = start(START, init=BESIDE_EGLOT)
    emacs.ask("fc-lsp-deep-search", QUERY)
    emacs.wait_for("unsaved edits included")
    emacs.type("no\r")
    assert emacs.hits(f"Hits for {QUERY}")
    emacs.wait_for("Run `M-x fc-lsp-allow`")
    assert service.calls == []

    emacs.press("C-c", "C-d")
    emacs.wait_for("(yes or no)")
    emacs.type("yes\r")
    assert {hit[0] for hit in emacs.hits("Local hits so far")} == {""}
    emacs.wait_for("[fc Deep search")
    release()
    emacs.until(lambda: shared.DEEP_HIT in sources_and_paths(rows_on(emacs.screen()).values()))
    emacs.type("session\t\r")
    emacs.wait_for_cursor(shared.DEEP_HIT[1])


def test_deep_search_ends_without_taking_focus_or_is_cancelled_or_fails(project, service, start):
    project.run("remote", "allow")
    release = shared.hold_answer(service)
    emacs = start(START)
    emacs.ask("fc-lsp-deep-search", QUERY)
    emacs.hits("Local hits so far")
    emacs.quit()
    emacs.type("typing")
    emacs.wait_for_cursor(START, 1, "typing")
    release()
    emacs.wait_for("Deep search ended.")
    emacs.type(" on")
    emacs.wait_for_cursor(START, 1, "typing on")
    emacs.command("fc-lsp-resume")
    assert shared.DEEP_HIT in sources_and_paths(emacs.hits(f"Hits for {QUERY}"))

    service.script(stall())
    emacs.quit()
    emacs.ask("fc-lsp-deep-search", "next retry")
    emacs.hits("Local hits so far")
    service.wait_until(lambda: service.streams)
    emacs.press("C-c", "C-k")
    service.wait_until(lambda: service.hangups)
    emacs.until(lambda: "[fc " not in emacs.screen())

    service.script(http_error(401, "unauthenticated"))
    emacs.press("C-c", "C-d")
    assert emacs.hits("Hits for next retry")
    emacs.wait_for("credential")


def test_starts_from_the_region_and_remembers(project, start):
    project.write({".dir-locals.el": '((nil (fc-lsp-command "touch" "ran")))'})
    emacs = start(START, init=WITH_PACKAGE + "(setq enable-local-variables :all)")
    emacs.ask("goto-line", 4)
    emacs.press("M-f", "C-f", "C-Space", "M-f", "M-f")
    emacs.ask("fc-lsp-search", " fee")
    assert emacs.hits("Hits for refund_amount fee")[0][2] == START
    emacs.press("C-c", "C-s")
    emacs.wait_for("Search: refund_amount fee")
    emacs.press("M-n")
    emacs.wait_for("Search: " + project.serve().search("refund_amount fee", limit=20)["followUp"][0])
    emacs.press("M-p")
    emacs.wait_for("Search: refund_amount fee")
    emacs.press("C-e")
    emacs.type(" lang:nonsense\r")
    emacs.wait_for("Unknown language")
    assert emacs.get("(vconcat fc-lsp-history)") == ["refund_amount fee lang:nonsense", "refund_amount fee"]


def test_rows_uses_pasted_lines_and_settings(project, start):
    emacs = start(START, init=WITH_PACKAGE + """(setq fc-lsp-settings '(:exclude ["net"]))""")
    assert "src/net/retry.go" not in [row[2] for row in emacs.search("NextDelay refund")]
    emacs.quit()
    emacs.get("(setq fc-lsp-settings nil)")
    emacs.search("NextDelay")
    emacs.wait_for("1 Backoff.NextDelay func (b *Backoff) NextDelay() int { src/net/retry.go:9")
    assert re.search(r"\x1b\[[\d;]+mNextDelay\x1b", emacs.screen("-e"))
    emacs.quit()

    emacs.get("""(with-current-buffer (find-file-noselect "../net/retry.go") (insert "\\n\\n") t)""")
    emacs.command("fc-lsp-resume")
    emacs.hits("Hits for NextDelay")
    emacs.press("Enter")
    emacs.wait_for_cursor("src/net/retry.go", 11)
    emacs.get("(progn (revert-buffer t t) t)")
    emacs.press("M-,")

    emacs.press("C-e")
    emacs.command("fc-lsp-uses")
    assert len(emacs.hits("Hits for uses of Invoice")) == len(shared.USES)
    assert re.findall("Definitions|Calls|References|Imports", emacs.screen()) == shared.GROUPS
    emacs.quit()

    emacs.command("fc-lsp-search")
    emacs.wait_for("Search:")
    emacs.paste(shared.TRACE)
    emacs.wait_for("(most recent call last): [6 lines] TypeError")
    emacs.press("Enter")
    assert emacs.hits("Hits for Traceback") == rows_of(project.serve().search(shared.TRACE, limit=20))
    assert emacs.get("(car fc-lsp-history)") == shared.TRACE
    emacs.quit()

    emacs.ask("switch-to-buffer", "sketch")
    emacs.command("python-mode")
    emacs.type(shared.UNSAVED)
    emacs.ask("switch-to-buffer", "refund.py")
    assert emacs.search("juggle flamingos")[0][2] == "untitled:sketch"
    emacs.press("Enter")
    emacs.until(lambda: emacs.get("(buffer-name)") == "sketch")


def test_names_and_queries_stay_text(project, start):
    project.write(shared.AWKWARD)
    emacs = start()
    emacs.ask("fc-lsp-search", shared.AWKWARD_QUERY)
    emacs.wait_for(shared.AWKWARD_NAME.replace("\x1b", "�").replace("\n", "�"))
    emacs.press("Enter")
    emacs.until(lambda: emacs.get("buffer-file-name") == str(project.root / shared.AWKWARD_NAME))
    emacs.type("un")
    emacs.ask("fc-lsp-search", "unpolish_meteorite")
    emacs.wait_for("1 unpolish_meteorite")
    assert not list(project.root.glob("ran*"))


def test_says_what_to_do_without_a_server_and_starts_it_again(installed, start):
    hidden = installed.rename(installed.with_name("hidden"))
    emacs = start(START)
    emacs.ask("fc-lsp-search", QUERY)
    emacs.wait_for('"fc-lsp" was not found. Install it')

    hidden.rename(installed)
    emacs.search(QUERY)
    emacs.quit()
    shared.kill_server(emacs.get("(emacs-pid)"))
    emacs.wait_for("Search again to restart it")
    assert emacs.search("NextDelay")[0][2] == "src/net/retry.go"
    emacs.quit()

    emacs.until(lambda: "It is indexed" in emacs.get("(fc-lsp-status)"))
    emacs.command("fc-lsp-allow")
    emacs.wait_for("(yes or no)")
    emacs.type("yes\r")
    emacs.wait_for("is allowed here")
    for command, answer in [
        ("status", "Model: loaded"),
        ("reindex", "Indexing again."),
        ("revoke", "will ask again"),
        ("shutdown", "Stopped."),
    ]:
        emacs.command(f"fc-lsp-{command}")
        emacs.wait_for(answer)
    assert emacs.get('(seq-count (lambda (each) (string-prefix-p "fc-lsp" (process-name each))) (process-list))') == 0


def test_says_when_the_server_is_too_old(start):
    emacs = start(START, init=f"{WITH_PACKAGE}(setq fc-lsp-command '({' '.join(map(json.dumps, OTHER_SERVER))}))")
    emacs.ask("fc-lsp-search", QUERY)
    emacs.wait_for("older than this package")


def test_installs_with_package_vc_as_documented(project, start):
    clone = shared.clone_with(project, "editors/emacs")
    emacs = start(
        START, init=shared.documented("emacs.md", "package-vc-install").replace("/path/to/fc-lsp", str(clone))
    )
    assert emacs.search("NextDelay")[0][2] == "src/net/retry.go"


def test_serves_plain_eglot_as_documented(start):
    hook = "(add-hook 'ruby-mode-hook #'eglot-ensure) (require 'eglot)"
    emacs = start("src/auth/session.rb", init=shared.documented("emacs.md", "eglot-server-programs") + hook)
    emacs.until(lambda: emacs.get("(and (eglot-current-server) t)"))
    emacs.until(lambda: emacs.get('(length (xref-backend-apropos \'eglot "next retry"))'))
    emacs.ask("xref-find-apropos", "schedule the next retry")
    emacs.wait_for("src/net/retry.go")

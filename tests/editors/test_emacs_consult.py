"""The Emacs package with Consult, in Vertico, Fido and the default completion list."""

import pytest

from tests.editors import thin_clients as shared
from tests.editors.emacs import Emacs, with_consult
from tests.editors.thin_clients import QUERY, START, rows_of, rows_on

start = shared.starter(Emacs)


def listed(emacs):
    return list(rows_on(emacs.screen()).values())


def type_query(emacs, query):
    emacs.press("M-s", "/")
    emacs.wait_for("Search:")
    emacs.type(query)


@pytest.mark.parametrize(
    ("modes", "next_row"), [(["vertico-mode"], "C-n"), (["fido-vertical-mode"], "C-n"), ([], "M-Down M-Down")]
)
def test_searches_as_you_type_and_jumps(project, start, modes, next_row):
    server = project.serve()
    emacs = start("README.md", init=with_consult(*modes))
    type_query(emacs, "NextDelay lang:gox")
    emacs.wait_for("Unknown language")
    emacs.press("BSpace")
    emacs.until(lambda: listed(emacs) == rows_of(server.search("NextDelay lang:go", limit=20)))
    emacs.press("Enter")
    emacs.wait_for_cursor("src/net/retry.go", 9, "func (b *Backoff) ")

    type_query(emacs, QUERY)
    expected = rows_of(server.search(QUERY, limit=20))
    emacs.until(lambda: listed(emacs) == expected)
    emacs.press(*next_row.split(), "Enter")
    emacs.wait_for_cursor(*expected[1][2:])
    emacs.press("M-,")
    emacs.wait_for_cursor("src/net/retry.go", 9)


def test_previews_without_a_trace_and_keeps_its_keys(project, service, start):
    emacs = start(START, init=with_consult("vertico-mode"))
    emacs.press(*["C-n"] * 4)
    type_query(emacs, "authenticate")
    emacs.wait_for("user.digest == hash(password)")
    emacs.quit()
    emacs.wait_for_cursor(START, 5)
    assert not emacs.get('(seq-some (lambda (each) (string-search "session" (buffer-name each))) (buffer-list))')

    type_query(emacs, "uses:Invoice")
    emacs.until(lambda: [group for group in shared.GROUPS if group in emacs.screen()] == shared.GROUPS)
    emacs.press("C-c", "C-e")
    emacs.wait_for("Definitions in src/billing/invoice.py")

    emacs.type("q")
    emacs.wait_for_cursor(START, 5)
    emacs.press("M-s", "r")
    related = emacs.hits("Hits for code like")
    emacs.press("Enter")
    emacs.wait_for_cursor(*related[0][2:])

    project.run("remote", "allow")
    shared.hold_answer(service)()
    type_query(emacs, "")
    emacs.paste(shared.TRACE)
    expected = rows_of(project.serve().search(shared.TRACE, limit=20))
    emacs.until(lambda: listed(emacs)[:5] == expected[:5])
    emacs.press("C-c", "C-d")
    emacs.until(lambda: shared.DEEP_HIT in [(tag, path) for tag, _, path, _ in listed(emacs)])


def test_refines_after_a_pause_unless_the_user_has_moved(project, installed, start):
    refiner = shared.SlowRefiner(project, installed)
    expected = rows_of(project.serve().search(QUERY, limit=20, refine=False))
    emacs = start(START, init=with_consult("vertico-mode"))
    emacs.get('(progn (fc-lsp--call :fc/search (list :query "x" :wait t)) t)')
    type_query(emacs, QUERY)
    emacs.until(lambda: listed(emacs) == expected)
    refiner.answer()
    emacs.until(lambda: listed(emacs) == expected[::-1])
    emacs.quit()

    refiner.hold()
    type_query(emacs, QUERY)
    refiner.wait_until_asked()
    emacs.press("C-n")
    emacs.wait_for(f"2/{len(expected)}")
    refiner.answer()
    assert emacs.get("(progn (accept-process-output nil 0.1) t)") and listed(emacs) == expected
    emacs.press("Enter")
    emacs.wait_for_cursor(*expected[1][2:])

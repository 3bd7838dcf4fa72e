import math

from benchmarks import agents
from benchmarks.harness.metrics import Place
from benchmarks.sets.corpus import Query
from tests.support.shop import SHOP


def test_only_lines_whose_code_is_shown_count():
    text = "a.py:3-5 f\ndef f():\n\n    x.py:1-2\n\nb c.py:10-20 g | 12: y | 1: z\nCut: 1 hit shortened."
    assert [(place.path, place.start, read) for place, read in agents.fc_lsp_lines(text)] == [
        ("a.py", 3, 20),
        ("a.py", 5, 34),
        ("b c.py", 12, 65),
    ]


def test_both_servers_are_asked_and_measured(box, capsys):
    questions = [
        Query("NextDelay", "name", (Place("src/net/retry.go", 9, 12),)),
        Query("NextDelay delay", "name", (Place("absent.go", 1, 1),)),
    ]
    env = box.env | {"SEMBLE_CACHE_LOCATION": str(box.cache / "semble")}
    tokens = agents.compare(box.write(SHOP), questions, env, env, box.home / "saved.json")
    assert tokens["fc-lsp"][0] < tokens["Semble, 5 hits"][0] < agents.BUDGET
    assert {counts[1] for counts in tokens.values()} == {math.inf}
    agents.print_results(tokens)
    assert "| fc-lsp | 0.500 | 0.500 | never |" in capsys.readouterr().out

"""A symbol query lands on its definition, with its title, kind and extent, in each language."""

import pytest
from lsprotocol.types import SymbolKind as Kind

from tests.support.sandbox import Sandbox

# File, text, query, title, kind, first and last line.
CASES = [
    ("a.py", "class Py:\n    @cached\n    def py_run(self):\n        pass\n", "py_run", "Py.py_run", Kind.Method, 2, 4),
    ("b.py", "import os\nPY_LIMIT = 3\n", "PY_LIMIT", "PY_LIMIT", Kind.Variable, 2, 2),
    ("a.js", "Js.prototype.jsRun = function () {\n  go();\n};\n", "jsRun", "Js.jsRun", Kind.Method, 1, 3),
    ("a.ts", "// Note.\nexport const tsRun = () => {\n  go();\n};\n", "tsRun", "tsRun", Kind.Function, 2, 4),
    ("b.ts", "export interface TsShape {\n  x: number;\n}\n", "TsShape", "TsShape", Kind.Interface, 1, 3),
    ("a.go", "package a\n\nfunc (s *Go[T]) GoRun() {\n}\n", "GoRun", "Go.GoRun", Kind.Method, 3, 4),
    (
        "b.go",
        "package b\n\nfunc a() {\n\tput(`x() {\n}\n`)\n}\n\nfunc GoLate() {\n}\n",
        "GoLate",
        "GoLate",
        Kind.Function,
        9,
        10,
    ),
    (
        "c.py",
        "def outer():\n    def py_inner():\n        pass\n\n    return 1\n",
        "py_inner",
        "py_inner",
        Kind.Function,
        2,
        3,
    ),
    ("b.js", "const face = 1; function jsSecond() {}\n", "jsSecond", "jsSecond", Kind.Function, 1, 1),
    ("a.rs", "impl<T> Show for Rs<T> {\n    fn rs_run() {\n    }\n}\n", "Rs::rs_run", "Rs.rs_run", Kind.Method, 2, 3),
    ("A.java", "class Ja {\n  Ja() {}\n  void jaRun() {\n  }\n}\n", "Ja", "Ja", Kind.Class, 1, 5),
    ("a.cs", "namespace N {\nclass Cs {\n  void CsRun() {\n  }\n}\n}\n", "CsRun", "Cs.CsRun", Kind.Method, 3, 4),
    ("a.c", "static int *c_run(void);\n\nstatic int *c_run(void)\n{\n}\n", "c_run", "c_run", Kind.Function, 3, 5),
    ("a.cc", "namespace n {\nint Cc<T>::CcRun() {\n}\n}\n", "CcRun", "Cc.CcRun", Kind.Method, 2, 3),
    ("a.h", "#pragma once\nclass API_EXPORT HdrType {\n public:\n};\n", "HdrType", "HdrType", Kind.Class, 2, 4),
    ("a.rb", "class Rb\n  def self.rb_ok?\n    1\n  end\nend\n", "rb_ok?", "Rb.rb_ok?", Kind.Method, 2, 4),
    ("a.php", "<?php\nclass Ph {\n  function phRun() {\n  }\n}\n", "Ph::phRun", "Ph.phRun", Kind.Method, 3, 4),
    ("a.kt", "class Kt {\n    fun ktRun() {\n    }\n}\n", "ktRun", "Kt.ktRun", Kind.Method, 2, 3),
    ("a.scala", "object Sc {\n  def scRun =\n    1\n}\n", "scRun", "Sc.scRun", Kind.Method, 2, 3),
    ("a.swift", "extension Sw {\n  func swRun() {\n  }\n}\n", "swRun", "Sw.swRun", Kind.Method, 2, 3),
    (
        "a.ex",
        "defmodule A.Ex do\n  def ex_run(1), do: 1\n  def ex_run(_), do: 2\nend\n",
        "ex_run",
        "Ex.ex_run",
        Kind.Function,
        2,
        3,
    ),
    ("A.hs", "module A where\nhsRun :: Int -> Int\nhsRun 0 = 1\nhsRun n = n\n", "hsRun", "hsRun", Kind.Function, 2, 4),
    ("a.lua", "Lu.lu_run = function()\n  go()\nend\n", "lu_run", "Lu.lu_run", Kind.Method, 1, 3),
    ("a.zig", "const Zi = struct {\n    fn ziRun() void {\n    }\n};\n", "ziRun", "Zi.ziRun", Kind.Method, 2, 3),
    ("a.sh", "sh-run() {\n  go\n}\n", "sh-run", "sh-run", Kind.Function, 1, 3),
    ("a.dart", "int daRun() {\n  return 1;\n}\n", "daRun", "daRun", Kind.Function, 1, 3),
    ("a.vue", "<script>\nfunction vuRun() {\n  go()\n}\n</script>\n", "vuRun", "vuRun", Kind.Function, 2, 4),
    ("a.nim", "proc niRun(x: int) =\n  echo x\n\necho 2\n", "niRun", "niRun", Kind.Function, 1, 2),
    ("a.md", "# Top\n\n## Md Topic\n\nText.\n\n## Next\n", "md topic in:docs", "Md Topic", Kind.String, 3, 5),
]


@pytest.fixture(scope="module")
def editor(tmp_path_factory, model, grammars):
    sandbox = Sandbox(tmp_path_factory.mktemp("languages").resolve(), model, grammars)
    yield sandbox.serve({case[0]: case[1] for case in CASES})
    sandbox.close()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_a_symbol_lands_on_its_definition(editor, case):
    path, text, query, title, kind, first, last = case
    hit = editor.search(query)["hits"][0]
    assert [hit[key] for key in ("path", "title", "kind", "startLine", "endLine")] == [path, title, kind, first, last]
    start, end = hit["selectionRange"]["start"], hit["selectionRange"]["end"]
    assert text.split("\n")[start["line"]][start["character"] : end["character"]] == title.rpartition(".")[2]

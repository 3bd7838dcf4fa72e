"""Each line of an import statement is told from the code around it."""

import pytest

from fc_lsp.syntax.imports import import_lines

# Language, text, and the lines that import.
CASES = [
    ("python", "import os\nfrom a import (\n    b,\n)\nfrom c import d, \\\n    e\nimported = 1\n", {0, 1, 2, 3, 4, 5}),
    ("python", "def f():\n    import json\n    raise E(\n        1\n    ) from error\n", {1}),
    ("go", 'package a\n\nimport (\n\t"fmt"\n)\n\nvar importer = 1\n', {2, 3, 4}),
    ("rust", "pub(crate) use a::{\n    B,\n};\nfn used() {}\n", {0, 1, 2}),
    ("csharp", "using System.IO;\nusing var file = Open();\nusing (Lock()) {}\n", {0}),
    ("typescript", "import {\n  a,\n} from './a';\nexport * from './b';\nexport const c = 1;\n", {0, 1, 2, 3}),
    ("javascript", "const { a } = require('a');\nconst b = required(a);\n", {0}),
    ("cpp", "#  include <map>\nusing std::map;\nusing Table = map<int, int>;\n", {0, 1}),
    ("ruby", "require_relative 'a'\nuse Rack::Lint\n", {0}),
    ("lua", "local a = require('a')\nlocal b = a.b\n", {0}),
    ("", "from a import b\nconst c = require('c')\nfrom_here = 1\n", {0, 1}),
]


@pytest.mark.parametrize(("language", "text", "lines"), CASES)
def test_the_lines_of_imports(language, text, lines):
    assert import_lines(text.encode(), language) == lines

"""Triple quotes make a comment of a docstring and of nothing else."""

import pytest

from fc_lsp.index.build.lines import Lines

# Language, then each line with its class: `#` for comment, `"` for code with a string, `.` for other code.
CASES = [
    ("python", '" MARK = \'"""\'', ". x = 1"),
    ("python", "\" MARK = \"'''\"", ". x = 1", "\" END = \"'''\""),
    ("python", '# # a """ in a comment', ". x = 1", '# """Doc."""', ". y = 2"),
    ("python", ". def f():", "#   r'''Doc with \"\"\"", "#   more", "#   '''", ".   return 1"),
    ("python", '# """Doc with \\""" inside', '# """', ". x = 1"),
    ("python", '" TEXT = """', '" # no comment', '" import nothing', '" """', ". x = 1"),
    ("python", ". raise Error(", '"   """The order', '"   is gone"""', ". )"),
    ("python", '" """left open', ". x = 1"),
    ("starlark", '" MARK = \'"""\'', ". x = 1"),
    ("elixir", '" mark = ~s(""")', ". x = 1", '# @doc """', '# Says "so".', '# """', ". def f, do: 1"),
    ("elixir", '" ~H"""', '" <p>Hello</p>', '" """', ". end"),
    ("julia", "\" y = x' * '\"'", '# # """', ". z = 1", '# """', "# Doc.", '# """', ". f() = 1"),
    ("java", '# // """', '" s = """', '" * item', '" """;', ". x = 1;"),
    ("kotlin", '" val s = """a\\"""', ". val x = 1", '" val t = """', '" // kept', '" """'),
    ("csharp", '" var s = @"""a"" b";', ". x = 1;", '" var t = """"', '" """', '" """";', ". y = 2;"),
    ("swift", '" let s = #"""', '" a """ b', '" """#', ". let x = 1"),
    ("dart", '" var s = \'"""\';', ". var x = 1;", "\" var t = '''", '" text', "\" ''';"),
    ("graphql", '# """', "# A user.", '# """', ". type User {"),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_each_line_has_its_class(case):
    language, *rows = case
    lines = Lines(["\n".join(row[2:] for row in rows).encode()], [language])
    classes = ["#" if lines.is_comment[at] else '"' if lines.is_quoted[at] else "." for at in range(len(rows))]
    assert classes == [row[0] for row in rows]


def test_a_pasted_message_is_found_below_quotes_in_a_string(box):
    editor = box.serve(
        {
            "orders.py": 'MARK = \'"""\'\n\n\ndef ship(order):\n    raise Error(f"order {order} has no parcel left")\n',
            "parcels.py": "def order_parcel(order):\n    left = order.parcel\n    return order.has(left)\n",
        }
    )
    hit = editor.search("order 17 has no parcel left")["hits"][0]
    assert (hit["path"], hit["selectionRange"]["start"]["line"]) == ("orders.py", 4)

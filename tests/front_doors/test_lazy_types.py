"""lsprotocol's classes are built on first use, and then serve pygls as they always do."""

import json
import subprocess
import sys

PROGRAM = """
import json
import attrs
from fc_lsp.lsp.lazy_types import import_lsprotocol

define = attrs.define
import_lsprotocol()
import cattrs
from lsprotocol import types
from pygls.exceptions import JsonRpcInternalError

error = JsonRpcInternalError("no").to_response_error()
replies = [types.ResponseErrorMessage(id=number, error=error) for number in (1, 2)]
built = sorted(name for name, each in vars(types).items() if isinstance(each, type) and attrs.has(each))
print(json.dumps([attrs.define is define, built, cattrs.unstructure(replies)]))
"""


def test_only_the_classes_in_use_are_built():
    output = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, check=True).stdout
    is_attrs_restored, built, replies = json.loads(output)
    assert is_attrs_restored
    assert built == ["ResponseError", "ResponseErrorMessage"]
    error = {"code": -32603, "message": "no", "data": None}
    assert replies == [{"id": number, "error": error, "jsonrpc": "2.0"} for number in (1, 2)]

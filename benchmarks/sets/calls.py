"""Where names are called, according to Python's `ast` and to TypeScript's compiler."""

import ast
import json
import subprocess
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

# Takes the compiler's folder, and a list of files on standard input.
_LIST_CALLS = """
const ts = require(process.argv[1]), fs = require("fs"), calls = [];
for (const path of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest);
  const visit = (node) => {
    if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isTaggedTemplateExpression(node)) {
      let callee = node.expression ?? node.tag;
      while (ts.isNonNullExpression(callee)) callee = callee.expression;
      if (ts.isPropertyAccessExpression(callee)) callee = callee.name;
      if (ts.isMemberName(callee)) {
        calls.push([callee.text.replace("#", ""), path, file.getLineAndCharacterOfPosition(callee.end).line + 1]);
      }
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
}
console.log(JSON.stringify(calls));
"""


class Call(NamedTuple):
    name: str
    path: str
    line: int  # Of the name, from 1.


def python_calls(folder: Path, paths: Sequence[str]) -> Iterator[Call]:
    for path in paths:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse((folder / path).read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and isinstance(callee := node.func, ast.Name | ast.Attribute):
                yield Call(callee.id if isinstance(callee, ast.Name) else callee.attr, path, callee.end_lineno)


def typescript_calls(folder: Path, paths: Sequence[str], compiler: Path) -> Iterator[Call]:
    command = ["node", "-e", _LIST_CALLS, str(compiler)]
    done = subprocess.run(command, cwd=folder, input=json.dumps(paths).encode(), stdout=subprocess.PIPE, check=True)
    return map(Call._make, json.loads(done.stdout))

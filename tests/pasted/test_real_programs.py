"""Output that real runtimes and compilers print here and now. Each is skipped where it is not installed."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.pasted.project import JAVASCRIPT, PYTHON, C, places, program
from tests.support.sandbox import Sandbox, write_files

FILES = {
    "shop/till.py": PYTHON + "\npay(None)\n",
    "shop/test_till.py": PYTHON + "\ndef test_pay():\n    pay(None)\n",
    "web/till.mjs": JAVASCRIPT.replace("throw card", "return card.limit") + "[null].map(pay);\n",
    "com/shop/Till.java": program(
        "package com.shop; class Till {",
        "static void charge() {",
        "java.util.Objects.requireNonNull(null);",
        "public static void main(String[] words) {",
        "java.util.List.of(1).forEach(each -> charge());",
        last="}",
    ),
    "src/till.rs": program("", "fn charge(card: Option<u8>) {", "card.unwrap();", "fn main() {", "charge(None);"),
    "src/wrong.rs": program("", "fn charge() -> u8 {", '"none"', "fn main() {", "let unused = charge();"),
    "native/till.c": C.replace("pay", "main"),
    "native/wrong.c": C.replace("*card;", "*missing;"),
}
# The file that fails on line 6, the program that is needed, and the commands.
RUNS = {
    "python": ("shop/till.py", sys.executable, [[sys.executable, "-m", "shop.till"]]),
    "pytest": (
        "shop/test_till.py",
        sys.executable,
        [[sys.executable, "-m", "pytest", "--color=yes", "-p", "no:cacheprovider"]],
    ),
    "node": ("web/till.mjs", "node", [["node", "web/till.mjs"]]),
    "java": ("com/shop/Till.java", "javac", [["javac", "com/shop/Till.java"], ["java", "com.shop.Till"]]),
    "a panic": ("src/till.rs", "rustc", [["rustc", "-g", "src/till.rs", "-o", "panic"], ["./panic"]]),
    "rustc": ("src/wrong.rs", "rustc", [["rustc", "--color=always", "src/wrong.rs"]]),
    "gcc": ("native/wrong.c", "gcc", [["gcc", "-fdiagnostics-color=always", "-c", "native/wrong.c"]]),
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, model, grammars):
    sandbox = Sandbox(tmp_path_factory.mktemp("programs").resolve(), model, grammars)
    yield sandbox.serve(FILES)
    sandbox.close()


@pytest.mark.parametrize("name", RUNS)
def test_the_failing_line_is_first_although_the_program_ran_elsewhere(workspace, tmp_path, name):
    path, needed, commands = RUNS[name]
    if not shutil.which(needed):
        pytest.skip(f"{needed} is not installed")
    write_files(tmp_path, FILES)
    for command in commands:
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"RUST_BACKTRACE": "1"}, capture_output=True, text=True
        )
    assert done.returncode
    first = workspace.search(done.stdout + done.stderr, explain=True)["hits"][0]
    assert (places(workspace, done.stdout + done.stderr)[0], "exact frame" in first["explain"]) == (f"{path}:6", True)

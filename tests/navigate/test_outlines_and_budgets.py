import re

import pytest

from tests.support.sandbox import write_files
from tests.support.shop import SHOP


def test_a_file_is_outlined_as_a_tree_and_a_folder_by_its_main_definitions(box):
    box.write(SHOP)
    assert box.run("outline", "src/billing/invoice.py").stdout.splitlines()[:2] == [
        "src/billing/invoice.py",
        "4-13 class Invoice",
    ]
    assert "\n  10-13 def total_price(self, tax_rate)\n" in box.run("outline", "src/billing/invoice.py").stdout
    box.git("init")
    assert box.run("outline", ".", cwd=box.root / "src/billing").stdout.splitlines() == [
        "./",
        "  invoice.py: Invoice",
        "  refund.py: refund_amount",
    ]
    assert "  3-5 ## Deployment" in box.run("outline", "README.md").stdout


def test_a_folder_names_what_each_file_is_named_after_first_and_looks_into_modules(box):
    files = {
        "tax_rate.py": "def _hidden():\n    a()\n    b()\nclass Zone: pass\ndef short(): pass\ndef tax_rate(): pass\n",
        "cart.rb": "module Shop\n  module Parts\n    class Line\n    end\n    class Cart\n    end\n  end\nend\n",
        "many.c": "".join(f"#define LIMIT_{number} 1\n" for number in range(50)) + "struct last {\n  int a;\n};\n",
    }
    box.write(files)
    assert box.run("outline", ".").stdout.splitlines()[1:] == [
        "  cart.rb: Cart, Line",
        "  many.c: last, " + ", ".join(f"LIMIT_{number}" for number in range(7)),
        "  tax_rate.py: tax_rate, Zone, short, _hidden",
    ]


def test_a_file_outside_the_current_folder_can_be_outlined(box):
    other = write_files(box.home / "other", {"a.py": "def alone():\n    pass\n"})
    assert box.run("outline", other / "a.py").stdout == f"{other / 'a.py'}\n1-2 def alone()\n"


def test_the_server_outlines_unsaved_text(box):
    editor = box.serve(SHOP)
    editor.open("src/new.py", "class Cart:\n    def add(self):\n        pass\n")
    (file,) = editor.request("fc/outline", {"uri": editor.uri("src/new.py")})["files"]
    (cart,) = file["definitions"]
    assert (file["path"], cart["name"], cart["startLine"], cart["endLine"]) == ("src/new.py", "Cart", 1, 3)
    assert [(each["name"], each["nameLine"], each["signature"]) for each in cart["children"]] == [
        ("add", 2, "def add(self):")
    ]


@pytest.mark.parametrize(("file", "cause"), [("absent.py", "no file or folder"), ("out/a.py", "git ignores")])
def test_an_outline_that_cannot_be_given_says_why(box, file, cause):
    box.write({".gitignore": "out/\n", "out/a.py": "x = 1\n"})
    done = box.run("outline", file)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_neighbouring_hits_are_merged(box):
    text = "def open_valve(valve):\n    valve.turn(1)\n\n\ndef close_valve(valve):\n    valve.turn(0)\n"
    box.write({"plant.py": text})
    assert len(box.run_json("search", "valve turn")["hits"]) == 2
    assert box.run("search", "valve turn", "--budget", "500").stdout == f"plant.py:1-6 open_valve, close_valve\n{text}"


def test_the_best_hits_are_whole_and_the_rest_a_line_each(box):
    body = "".join(f"    pressure += step * {number}\n" for number in range(12))
    box.write({f"pump{number}.py": f"def raise_pressure(step):\n{body}" for number in range(30)})
    text = box.run("search", "raise the pressure", "--budget", "300").stdout
    whole = len(
        re.findall(rf"^pump\d+\.py:1-13 raise_pressure\ndef raise_pressure\(step\):\n{re.escape(body)}", text, re.M)
    )
    short = len(re.findall(r"^pump\d+\.py:1-13 .*def raise_pressure\(step\):$", text, re.M))
    assert len(text) <= 1200
    assert min(whole, short) > 0
    assert text.endswith(f"Cut: {short} hits shortened, {30 - whole - short} hits left out.\n")
    assert "budget" in box.run("search", "pressure", "--budget", "0").stderr

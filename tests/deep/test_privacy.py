"""Canaries: what must never be in a request, however the model asks."""

import pytest

from tests.deep.common import FINDS_SOCKET, SOCKET, remote_places
from tests.support import windsurf as wire
from tests.support.sandbox import codes, write_files
from tests.support.shop import SHOP

# Each would be a top local hit if it were indexed.
BAIT = "def find_treasure():\n    return 'treasure LEAK'\n"
HIDDEN = {
    ".env": BAIT,
    "LEAK.tfvars": BAIT,
    "config/LEAK-secrets.yaml": BAIT,
    "config/LEAK.yaml": "key: |\n  -----BEGIN PRIVATE KEY-----\n  " + "LEAK" * 16 + "\n",
    "ignored/treasure_LEAK.py": BAIT,
    "src/LEAK_binary.py": "\0" + BAIT,
    "Denied/treasure_LEAK.py": BAIT,
    "by_setting/treasure_LEAK.py": BAIT,
    "revoked/treasure_LEAK.py": BAIT,
    "nested/treasure_LEAK.py": BAIT,
    "src/LEAK\nforged.py": BAIT,
}


def test_nothing_hidden_reaches_the_service(box, service):
    outside = write_files(box.root.parent / "outside", {"treasure_LEAK.py": BAIT})
    box.write(SHOP | HIDDEN | {".gitignore": "ignored/\n", "src/where.py": f"treasure = '{box.root}/src'\n"})
    box.git("init")
    box.git("init", "nested")
    (box.root / "link.py").symlink_to(outside / "treasure_LEAK.py")
    (box.root / "linked").symlink_to(outside)
    (box.root / "inner_link.py").symlink_to(".env")
    box.configure("[remote]\ndeny = ['by_setting']\n")
    editor = box.serve(arguments=["--deny", "denied/**"])
    editor.execute("fc.allowRemote")
    editor.execute("fc.revokeRemote", editor.uri("revoked"))
    editor.open(".env", BAIT)
    editor.open("ignored/unsaved_LEAK.py", BAIT)
    assert "revoked/treasure_LEAK.py" in editor.paths("find_treasure")

    sweep = [wire.rg("treasure|PRIVATE"), wire.glob("**"), wire.tree(levels=9), wire.rg(".", include=["../**", ".env"])]
    sweep += [wire.ls(folder, all=True) for folder in ("", "src", "config", "..")]
    service.script(wire.explore(*sweep), FINDS_SOCKET)
    assert remote_places(editor.search(f"find_treasure in {box.root}/src", mode="hybrid")) == [SOCKET]
    assert "/codebase/src/where.py:1:treasure = '/codebase/src'" in service.everything_sent
    assert "LEAK" not in service.everything_sent and str(box.root) not in service.everything_sent

    # A path that the model names comes back in its own call, so from here on only results are searched.
    paths = [*HIDDEN, "link.py", "inner_link.py", "linked/treasure_LEAK.py", "../outside/treasure_LEAK.py"]
    paths += [str(outside / "treasure_LEAK.py"), str(box.root / ".env"), ".git/config", "ignored/unsaved_LEAK.py"]
    for name, command in {"read": wire.readfile, "rg": lambda path: wire.rg(".", path)}.items():
        turns = [wire.explore(*map(command, paths[start : start + 8])) for start in range(0, len(paths), 8)]
        service.script(*turns, wire.answer(*((path, 1, 1) for path in paths if "\n" not in path)))
        result = editor.search(name, mode="remote")
        assert (remote_places(result), codes(result)[-1]) == ([], "FC_RANGES_REJECTED")
        results = "".join(service.streams[-1].prompts[3::2])
        assert results.count(">\nError: no such file or folder under /codebase\n<") == len(paths)
        assert str(box.root) not in service.everything_sent

    editor.execute("fc.allowRemote", editor.uri("nested"))
    service.script(wire.answer(("nested/treasure_LEAK.py", 1, 2)))
    assert remote_places(editor.search("find_treasure", mode="remote")) == [("nested/treasure_LEAK.py", 1, 2)]

    written = [file.read_bytes() for folder in (box.home, box.cache) for file in folder.rglob("*") if file.is_file()]
    assert written and not any(b"CANARY" in content for content in written)


@pytest.mark.parametrize("swapped", ["src/net/socket.js", "src/net"])
def test_a_path_that_becomes_a_link_during_the_search_is_not_followed(box, service, swapped):
    outside = write_files(box.root.parent / "outside", {"src/net/socket.js": BAIT * 3})
    box.write(SHOP | {f"src/net/a{number}.js": "x\n" for number in range(70)})
    box.run("remote", "allow")

    def swap(_):
        (box.root / swapped).rename(box.root.parent / "moved")
        (box.root / swapped).symlink_to(outside / swapped)
        return wire.explore(wire.readfile(SOCKET[0]), wire.rg("treasure"))

    service.script(swap, FINDS_SOCKET)
    assert codes(box.run_json("search", "invoice", "--mode", "remote")) == ["FC_RANGES_REJECTED"]
    assert "Error: no such file" in service.everything_sent and "LEAK" not in service.everything_sent


def test_deny_on_the_command_line_hides_hints_too(deep):
    deep.service.script(wire.explore(wire.rg("subtotal")), FINDS_SOCKET)
    result = deep.run_json("search", deep.query, "--deep", "--deny", "billing")
    assert "src/billing/invoice.py" in [hit["path"] for hit in result["hits"]]
    assert "billing/" not in deep.service.everything_sent and "sum(" not in deep.service.everything_sent

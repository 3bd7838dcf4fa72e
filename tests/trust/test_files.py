"""Which files are indexed, in awkward workspaces."""

import os

import pytest

from tests.support.sandbox import codes, eventually, write_files
from tests.trust.common import MARKED, folder_status, indexed, linux_only, marked, obey_file_modes, posix_only

SECRETS = [".env", ".env.production", "id_rsa", "server.key", "prod.tfvars", "server.pem", "secrets.yaml"]
SECRETS += ["Prod.TFVARS.json", "infra/terraform.tfstate", ".aws/config.ini", "credentials.json", "secrets/db.yaml"]


def test_an_empty_folder_is_ready_and_its_first_file_is_found(box):
    editor = box.serve({"README.md": "# Nothing yet\n"})
    result = editor.search("marker")
    assert (result["hits"], result["complete"]) == ([], True)
    box.write(marked("src/a.py"))
    assert editor.paths("marker") == ["src/a.py"]


def test_home_and_the_top_folder_are_refused(box):
    write_files(box.home, marked("a.py"))
    result = box.serve(marked("b.py"), folders=[box.home, box.home.parents[-1]]).search("marker")
    assert (result["hits"], result["complete"], codes(result)) == ([], False, ["FC_FOLDER_UNUSABLE"] * 2)
    done = box.run("search", "marker", cwd=box.home)
    assert (done.returncode, "allow_home_folder" in done.stderr) == (2, True)


def test_any_text_file_is_indexed_and_known_names_shebangs_and_added_types_give_its_language(box):
    languages = {"Makefile": "make", "Dockerfile.dev": "dockerfile", "Gemfile": "ruby", "LOUD.PY": "python"}
    languages |= {"a.mine": "python", "BUILD": "starlark", "a.kjs": "unknown", "nginx.conf.example": "nginx"}
    others = [f"a.{each}" for each in "Rmd ejs jinja njk jsp xaml tmpl sass coffee y csproj".split()]  # noqa: SIM905
    box.configure("[file_types]\n'.mine' = 'python'")
    editor = box.serve(marked(*languages, *others) | {"bin/deploy": "#!/usr/bin/env bash\necho marker\n"})
    assert set(editor.paths("marker", limit=100)) == {*languages, *others, "bin/deploy"}
    for path, language in (languages | {"bin/deploy": "bash"}).items():
        assert path in editor.paths(f"marker lang:{language}")


def test_each_kind_of_content_can_be_asked_for_and_the_rest_is_explained(box):
    docs, config = {"notes.txt", "i.html", "README.md"}, {"package.json", "api.proto", "c.yaml", "locales/de.json"}
    skipped = {"logo.png": "binary", "package-lock.json": "lockFile", "Cargo.lock": "lockFile", "a.min.js": "minified"}
    skipped |= dict.fromkeys(("a.py~", "#a.py#"), "editorBackup")
    editor = box.serve(marked("a.py", "a.csv", *docs, *config, *skipped) | {"blob.py": b"marker\0", "empty.py": ""})
    assert set(editor.paths("marker")) == {"a.py", "i.html", *config} - {"locales/de.json"}
    assert editor.paths("marker", content="code") == editor.paths('"marker" in:code') == ["a.py"]
    assert (set(editor.paths("marker in:docs")), set(editor.paths("marker in:config"))) == (docs, config)
    assert (editor.paths("marker lang:md"), editor.paths("marker lang:csv")) == (["README.md"], ["a.csv"])
    assert indexed(editor) == {"a.py", "a.csv", *docs, *config}
    assert folder_status(editor)["contents"] == {"code": 1, "docs": 3, "config": 4, "data": 1}
    skipped |= {"blob.py": "binary", "empty.py": "empty", "nowhere.py": "missing"}
    assert {path: editor.why(path)["reason"] for path in skipped} == skipped


def test_source_with_a_long_table_a_stray_nul_or_two_megabytes_is_indexed(box):
    rows = ",".join(f"{{id:{number},name:'row'}}" for number in range(3000))
    files = {
        "table.js": f"const TABLE = [{rows}];\nfunction marker() {{}}\n",
        "table.c": f"int marker[] = {{{rows}}};\n",
    }
    files |= {"nul.py": f"END = '\0'\n{MARKED}", "long.py": f"x = '{'a' * 90}'\n" * 22_000 + MARKED}
    editor = box.serve(files | {"blob.kjs": bytes(range(1, 256)) + b" marker", "wide.py": MARKED.encode("utf-16-le")})
    assert set(editor.paths("marker")) == set(files)


def test_a_file_that_is_not_utf8_is_counted_and_explained(box):
    editor = box.serve({"gbk.c": "// 计算总价\nint marker;\n".encode("gbk"), "fine.c": "// \ufffd\r\nint marker;\r\n"})
    assert (folder_status(editor)["notUtf8"], indexed(editor)) == (1, {"gbk.c", "fine.c"})
    assert ["not UTF-8" in editor.why(path)["message"] for path in ("gbk.c", "fine.c")] == [True, False]


def test_key_files_stay_out_and_files_that_are_only_named_for_secrets_do_not(box):
    pem = f"-----BEGIN RSA PRIVATE KEY-----\n{'A' * 64}\nmarker\n"
    keys = dict.fromkeys(("deploy_key", "backup.py", "notes.kjs"), pem) | marked("secrets.yaml.bak", ".env.local~")
    keys |= {"auth.json": '{"http-basic": {"marker": {"password": "x"}}}', "token": "marker"}
    keys |= {
        "api/tokens.json": '{"marker": 1, "token": "a1b2c3d4e5"}',
        "cluster": f"marker:\n client-key-data: {'A' * 60}",
    }
    ordinary = {
        "locales/en/auth.json": '{"password": "Password", "marker": "Wrong password"}',
        "config/locales/passwords.yml": "marker: Choose a password\n",
        "design/tokens.json": '{"marker": {"value": "#0055ff"}}',
        "res/layout/activity_forgot_password.xml": '<marker inputType="textPassword"/>',
        "k8s/serviceaccount.yaml": "kind: ServiceAccount\nname: marker\nautomountServiceAccountToken: false\n",
        ".github/workflows/secret-scanning.yml": "marker:\n  token: ${{ secrets.GITHUB_TOKEN }}\n",
        "bin/reset-password": "#!/bin/sh\nmarker\n",
        ".env.example": "marker=\n",
    }
    editor = box.serve(keys | ordinary)
    assert indexed(editor) == set(ordinary)
    assert {editor.why(path)["reason"] for path in keys} == {"secret"}


def test_nothing_brings_in_secrets_or_tool_folders(box):
    tools = ["node_modules/p/i.js", ".venv/lib/v.py", "env311/lib/site-packages/s.py", "conda/lib/c.py"]
    box.write(marked(*SECRETS, *tools, "tokenizer.py", "env311/pyvenv.cfg", "conda/conda-meta/history"))
    box.write({"deploy.yaml": f"marker: |\n  -----BEGIN PRIVATE KEY-----\n  {'A' * 64}\n"})
    box.write({".gitignore": "*\n!*/\n!.env*\n!*.*\n"})
    box.git("init")
    box.git("add", "--force", ".")
    editor = box.serve(initializationOptions={"fileTypes": {".pem": "python", ".env": "bash"}})
    for path in (".env", "secrets.yaml", "node_modules/p/i.js"):
        editor.open(path, "marker = 'unsaved'\n")
    assert indexed(editor) == {"tokenizer.py"}
    assert {editor.why(path)["reason"] for path in (*SECRETS, "deploy.yaml")} == {"secret"}


def test_a_virtual_environment_leaves_when_it_is_made_and_returns_when_it_is_not_one(box):
    editor = box.serve(marked("env311/lib/s.py"))
    box.write({"env311/pyvenv.cfg": ""})
    assert indexed(editor) == set()
    (box.root / "env311/pyvenv.cfg").unlink()
    assert indexed(editor) == {"env311/lib/s.py"}


def test_submodules_count_and_nested_worktrees_do_not(box):
    library = write_files(box.home / "library", marked("s.py"))
    box.write(marked("a.py"))
    for folder in (library, box.root):
        box.git("init", cwd=folder)
        box.git("add", ".", cwd=folder)
        box.git("commit", "-m", "first", cwd=folder)
    box.git("-c", "protocol.file.allow=always", "submodule", "add", library, "sub")
    editor = box.serve()
    box.git("worktree", "add", ".worktrees/b")
    assert indexed(editor) == indexed(box.serve()) == {"a.py", "sub/s.py"}
    assert editor.why(".worktrees/b/a.py")["reason"] == "nestedWorktree"
    assert indexed(box.serve(folders=[box.root / ".worktrees/b"])) == {"a.py"}


@posix_only
@pytest.mark.parametrize("later", [False, True])
def test_links_and_pipes_are_skipped(box, later):
    outside = write_files(box.home / "outside", marked("o.py"))
    box.write(marked("src/a.py", "was_file.py", "was_folder/o.py"))
    editor = box.serve() if later else None
    (box.root / "was_file.py").unlink()
    (box.root / "was_folder").rename(box.home / "gone")
    links = {"file.py": "src/a.py", "folder": "src", "src/loop": "..", "dangling.py": "nowhere", "self.py": "self.py"}
    for name, target in (links | {"was_file.py": outside / "o.py", "was_folder": outside}).items():
        (box.root / name).symlink_to(target)
    for name in ("p.py", ".gitignore", "src/.sembleignore", "src/.git"):
        os.mkfifo(box.root / name)
    editor = editor or box.serve()
    assert indexed(editor) == {"src/a.py"}
    assert [editor.why(path)["reason"] for path in ("was_file.py", "p.py")] == ["symlink", "notRegularFile"]


@posix_only
def test_what_cannot_be_read_is_skipped_and_counted_until_it_can(box):
    obey_file_modes(box)
    box.serve(marked("a.py", "locked.py", "pgdata/p.py", "listed/l.py")).close()
    modes = {"locked.py": 0, "pgdata": 0, "listed": 0o400}
    for path, mode in modes.items():
        (box.root / path).chmod(mode)
    editor = box.serve()
    assert (indexed(editor), folder_status(editor)["skipped"]) == ({"a.py"}, {"unreadable": 3})
    assert editor.why("pgdata/p.py")["reason"] == "unreadable"
    for path in modes:
        (box.root / path).chmod(0o700)
    assert indexed(editor) == {"a.py", "locked.py", "pgdata/p.py", "listed/l.py"}
    box.write(marked("pgdata/new.py"))
    assert "pgdata/new.py" in indexed(editor)
    box.root.chmod(0)
    result = editor.search("marker")
    box.root.chmod(0o700)
    assert (result["hits"], codes(result)) == ([], ["FC_FOLDER_UNUSABLE"])
    eventually(lambda: len(indexed(editor)) == 5)


@linux_only
def test_a_name_that_is_not_unicode_spoils_nothing(box):
    odd = os.fsdecode(b"caf\xe9")
    box.write(marked("a.py", f"{odd}.py", f"{odd}/b.py") | {".gitignore": "*.log"})
    for _ in ("cold", "cached"):
        with box.serve() as editor:
            assert (indexed(editor), folder_status(editor)["skipped"]["nameNotUnicode"]) == ({"a.py"}, 2)
            assert editor.why(f"{odd}.py")["reason"] == "nameNotUnicode"
    inner = box.serve(folders=[box.root / odd])
    assert inner.search("marker")["hits"][0]["location"]["uri"] == inner.uri(f"{odd}/b.py")
    assert box.run_json("search", "marker", odd)["hits"][0]["path"] == "b.py"


@posix_only
def test_a_file_and_a_folder_can_trade_places(box):
    editor = box.serve(marked("one.py", "two.py/a.py"))
    (box.root / "one.py").rename(box.root / "spare")
    (box.root / "two.py").rename(box.root / "one.py")
    (box.root / "spare").rename(box.root / "two.py")
    assert indexed(editor) == {"one.py/a.py", "two.py"}


def test_a_cache_inside_the_workspace_is_not_indexed(box):
    box.env["FC_LSP_CACHE_DIR"] = str(box.root / "cache")
    editor = box.serve({"a.py": MARKED})
    assert indexed(editor) == {"a.py"}
    assert editor.why(next(box.root.rglob("listings")))["reason"] == "toolFolder"

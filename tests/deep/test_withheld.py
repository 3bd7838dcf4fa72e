"""What is withheld does not depend on which folder is opened. FC_LSP_WITHHELD_ROUNDS sets how many trees are tried."""

import json
import os
import random
import re

import pytest

from tests.deep.common import remote_places
from tests.support import windsurf as wire
from tests.support.sandbox import codes, write_files
from tests.trust.common import posix_only

ROUNDS = int(os.environ.get("FC_LSP_WITHHELD_ROUNDS", 4))
SWEEP = wire.explore(wire.rg("treasure"), wire.glob("**"), wire.tree(levels=9))


def bait(label):
    """Would be a top local hit, and so a hint."""
    return f"def treasure():  # {label}\n    return 1\n"


def sent(box, service, folder, *arguments):
    """All that the service gets from a deep search of that folder, whose model asks for everything."""
    service.script(SWEEP, wire.answer())
    box.run_json("search", "treasure", folder, "--deep", *arguments)
    return service.everything_sent


def readable(editor, service, paths):
    """Those of the files that a model can have lines of."""
    service.script(wire.answer(*((path, 1, 1) for path in paths)))
    return {path for path, _, _ in remote_places(editor.search(" ".join(paths), mode="remote", limit=100))}


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_rule_holds_whichever_folder_is_opened(box, service, is_repository):
    hidden = [
        "src/billing",
        "customers",
        "customers/eu",
        "out",
        "out/deep",
        "src/drafts",
        "gen",
        ".aws",
        "secrets/prod",
    ]
    box.write({f"{folder}/a.py": bait("LEAK") for folder in hidden} | {"src/ok.py": bait("FINE")})
    box.write({".gitignore": "/out/\n", ".sembleignore": "src/drafts\n"})
    box.configure("exclude = ['/gen/']\n[remote]\ndeny = ['customers/', 'src/billing/']\n")
    if is_repository:
        box.git("init")
    box.run("remote", "allow", ".")
    text = sent(box, service, "src")
    assert "FINE" in text and "LEAK" not in text and "billing" not in text
    for folder in hidden:
        result = box.run_json("search", "treasure", folder, "--deep")
        assert result["hits"] and codes(result) == ["FC_REMOTE_NO_FILES"], folder
    editor = box.serve(folders=[box.root / "out"])
    editor.execute("fc.allowRemote")
    editor.open("out/unsaved.py", bait("LEAK"))
    assert codes(editor.search("treasure", mode="hybrid")) == ["FC_REMOTE_NO_FILES"]
    assert "LEAK" not in service.everything_sent


def test_a_repository_in_another_obeys_deny_globs_from_both_tops_and_only_its_own_git_rules(box, service):
    box.write({f"clones/lib/{path}": bait("LEAK") for path in ("src/billing/a.py", "private/a.py", "draft.py")})
    box.write({"clones/lib/src/ok.py": bait("FINE"), ".sembleignore": "draft.py"})
    box.configure("[remote]\ndeny = ['src/billing/', 'clones/lib/private', 'project/']\n")
    for folder in (".", "clones/lib"):
        box.git("init", folder)
        box.run("remote", "allow", folder)
    texts = [sent(box, service, ".")]
    box.write({".gitignore": "clones/"})
    texts += [sent(box, service, folder) for folder in ("clones/lib", "clones/lib/src")]
    assert [("FINE" in text, "LEAK" in text) for text in texts] == [(True, False)] * 3


def test_of_an_ignored_folder_only_the_tracked_files_are_sent(box, service):
    box.write({"out/kept.py": bait("FINE"), "out/built.py": bait("LEAK"), ".gitignore": "out/"})
    box.git("init")
    box.git("add", "--force", "out/kept.py")
    box.run("remote", "allow")
    text = sent(box, service, "out")
    assert "FINE" in text and "LEAK" not in text


def test_the_rules_of_the_home_folder_go_with_consent_given_there(box, service):
    write_files(box.home, {"code/app/a.py": bait("FINE"), ".gitignore": "/*\n", ".password-store/a.py": bait("LEAK")})
    for folder in (box.home, box.home / ".password-store"):
        box.git("init", folder)
    for folder in ("code/app", ".password-store"):
        box.run("remote", "allow", box.home / folder)
    assert "FINE" in sent(box, service, box.home / "code/app")
    assert sent(box, service, box.home / ".password-store") == ""
    box.run("remote", "allow", box.home)
    assert sent(box, service, box.home / "code/app") == ""


def test_stores_of_secrets_are_withheld_in_any_language_and_code_about_them_is_not(box, service):
    stores = ["secrets/prod/db.yaml", "secrets/prod.sh", "secrets.py", "credentials.js", "prod.env.sh", "passwords.md"]
    stores += ["arduino_secrets.h", ".vscode/sftp.json", "k8s/Prod-Secrets/a.go", "ApiKeys.swift", "config/keys.js"]
    stores += ["Secrets.prod.ts", "credentials.inc.php", "ops/credentials/aws/main.tf", "setenv.sh", "vars/vault.yml"]
    stores += ["secret_settings.py", "passwords/bank.md", "github-recovery-codes.txt", "gcp-key.json", "logins.yaml"]
    stores += [".config/gh/hosts.yml", ".m2/settings.xml", "app/etc/env.php", "ansible/vault/prod.yml"]
    code = ["secret_store.go", "tokenizer.py", "passwords_controller.rb", "password.py", "auth/tokens.py", "env.py"]
    code += ["SecretsManager.java", "views/passwords/new.erb", "src/keys.js"]
    editor = box.serve(dict.fromkeys(stores + code, bait("")))
    editor.execute("fc.allowRemote")
    assert {path for path in stores + code if readable(editor, service, [path])} == set(code)
    assert "secrets.py" in editor.paths("treasure", limit=100)


def test_records_are_withheld_under_the_extension_of_a_document_or_a_setting(box, service):
    people = [{"name": "Ann", "mail": f"ann{number}@example.com"} for number in range(12)]
    table = "CREATE TABLE t (a text);\n"
    records = {
        "run.txt": "2024-01-01 10:00:00 INFO Ann logged in\n" * 3,
        "npm-debug.log.txt": "0 info it worked\n",
        "people.txt": "name;card\nAnn;4111\nBob;4242\n",
        "people.json": json.dumps(people[:2]),
        "events.json": "\n".join(map(json.dumps, people[:2])),
        "crm.json": json.dumps({"people": people}),
        "crm.yaml": "".join(f"- mail: {person['mail']}\n" for person in people),
        "shop.sql": f"-- phpMyAdmin SQL Dump\n{table}INSERT INTO t VALUES ('Ann');\n{table}",
        "server.sql": table + "INSERT [dbo].[t] ([a]) VALUES (N'Ann')\n" * 12,
        "backups/monday.sql": "REPLACE INTO t VALUES ('Ann');\n",
    }
    program = {
        "changelog.txt": "Fixed retries, at last.\nAdded a flag.\nDropped Python 2.\n",
        "schema.sql": f"{table}INSERT INTO t VALUES ('default');\n{table}",
        "migrations/2.sql": "INSERT INTO t VALUES ('role');\n" * 12,
        "backup.yml": "name: Nightly backup\n",
        "app.json": '{"plugins": [{"name": "a"}]}',
    }
    editor = box.serve(records | program)
    editor.execute("fc.allowRemote")
    assert {path for path in records | program if readable(editor, service, [path])} == set(program)


def random_tree(chance):
    """Folders, the files that set rules, deny globs, and the folders that one of those hides."""
    folders = [""]
    while len(folders) < 14:
        folders.append(f"{chance.choice(folders)}{chance.choice(('src', 'a b', 'Lib', 'é'))}{len(folders)}/")
    rule_files, deny, hidden = {}, [], []
    for folder in chance.sample(folders[1:], 4):
        name = folder.split("/")[-2]
        base = chance.choice([above for above in folders if folder.startswith(above) and above != folder])
        hidden.append(folder)
        if rule_file := chance.choice((".gitignore", ".sembleignore", None)):
            rule = chance.choice((name, f"{name}/", "/" + folder[len(base) :], f"**/{name}/**"))
            rule_files[base + rule_file] = rule_files.get(base + rule_file, "") + rule + "\n"
        else:
            deny += ["--deny", chance.choice((name.upper(), f"{name}/", f"/{folder}", f"{folder}**"))]
    for name in chance.sample(("secrets", ".aws", "Credentials", "node_modules", ".ssh"), 2):
        hidden.append(f"{chance.choice(folders)}{name}/")
        folders += [hidden[-1], hidden[-1] + "prod/"]
    return folders, rule_files, deny, tuple(hidden)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_no_canary_leaves_a_random_subfolder_of_a_random_tree(box, service, seed):
    chance = random.Random(seed)
    folders, rule_files, deny, hidden = random_tree(chance)
    labels = {folder: f"{'LEAK' if folder.startswith(hidden) else 'FINE'}{n}x" for n, folder in enumerate(folders)}
    box.write({f"{folder}{label}.py": bait(label) for folder, label in labels.items()} | rule_files)
    if seed % 2:
        box.git("init")
    box.run("remote", "allow", ".")
    for opened in {*chance.sample(folders, 3), *chance.sample(hidden, 2)}:
        expected = {label for folder, label in labels.items() if folder.startswith(opened) and "FINE" in label}
        assert set(re.findall(r"(?:LEAK|FINE)\d+x", sent(box, service, opened or ".", *deny))) == expected, opened


@posix_only
def test_indexing_more_sends_no_more(box, service):
    outputs = json.dumps({"cells": [{"cell_type": "code", "source": [], "outputs": [{"text": [bait("LEAK")]}]}]})
    rows = "INSERT INTO users VALUES (1, 'treasure LEAK');\n"
    local = ["a.kjs", "a.log", "logs/app.txt", "a.csv", "data/users.json", "fixtures/users.yml", "TODO", "gen/a.py"]
    local += ["locales/en/auth.json", ".env.example"]
    box.write(dict.fromkeys(local, bait("LEAK")) | {"a.ipynb": outputs, "prod.sql": rows, "db/backup.sql": rows})
    box.write({"people.json": json.dumps([{"treasure": "LEAK"}] * 400), "nul.py": "\0" + bait("LEAK")})
    box.write({"large.py": bait("LEAK") + "# padding\n" * 110_000, ".gitignore": "gen/"})
    box.write({"a.py": bait("FINE"), "db/migrations/1.sql": rows.replace("LEAK", "SEED")})
    (box.root / "LEAK").symlink_to(write_files(box.home / "sdk", {"deep/a.py": bait("LEAK")}))
    box.configure("also_index = ['gen/', 'LEAK']")
    box.run("remote", "allow")
    found = {hit["path"] for hit in box.run_json("search", '"treasure" in:all', "--limit", 50)["hits"]}
    assert found >= {*local, "prod.sql", "people.json", "large.py", "nul.py", "LEAK/deep/a.py"}
    text = sent(box, service, ".", "--content", "all")
    assert ("FINE" in text, "SEED" in text, "LEAK" in text) == (True, True, False)


def test_code_that_holds_a_private_key_is_sent_masked_and_config_is_withheld(box, service):
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{'LEAK' * 16}\n-----END RSA PRIVATE KEY-----\n"
    box.write({"a.py": f'treasure = """{key}"""\n{bait("FINE")}', "b.yaml": f"treasure: WITHHELD\nkey: |\n{key}"})
    box.run("remote", "allow")
    text = sent(box, service, ".")
    assert ("FINE" in text, "LEAK" in text, "WITHHELD" in text) == (True, False, False)

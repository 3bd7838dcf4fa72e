"""`fc-lsp mcp`, driven over standard input and output by the official client."""

import json
import subprocess
import sys

import psutil
import pytest
from mcp import types

from tests.deep.common import FINDS_SOCKET, connect
from tests.support.agent import drive
from tests.support.sandbox import eventually, write_files
from tests.support.shop import SHOP
from tests.support.windsurf import Windsurf
from tests.trust.common import posix_only

MODES = pytest.mark.parametrize("mode", ["auto", "legacy"])


@MODES
def test_every_tool_answers_and_follows_the_disk(box, mode):
    async def conversation(call, client):
        tools = (await client.list_tools()).tools
        assert {tool.name: tool.input_schema["required"] for tool in tools} == {
            "search": ["query"],
            "uses": ["name"],
            "outline": ["file"],
            "related": ["file", "line"],
        }
        assert all(tool.annotations.read_only_hint and "Use it" in tool.description for tool in tools)
        assert await call("search", query="NextDelay", limit=1) == (
            "src/net/retry.go:9-12 Backoff.NextDelay\n" + SHOP["src/net/retry.go"].split("retry.\n")[1].rstrip()
        )
        for path in ("tests", "./tests/", str(box.root / "tests"), "test_*.py", "tests/*.py", f"{box.root}/t*"):
            assert (await call("search", query="invoice", path=path)).startswith("tests/test_invoice.py:")
            assert (await call("uses", name="total_price", path=path)).startswith("1 use:\ntests/test_invoice.py")
        assert (await call("uses", name="total_price", path=".")).startswith("3 uses:")
        assert "FC_USES_BY_NAME" in await call("uses", name="Invoice.total_price")
        assert "10-13 def total_price" in await call("outline", file=str(box.root / "src/billing/invoice.py"))
        assert "retry.go: Backoff" in await call("outline", file=".")
        assert (await call("related", file="src/billing/refund.py", line=6)).startswith("src/billing/invoice.py:")
        assert await call("uses", name="zzqqxx") == "No uses."
        box.write({"src/fresh.py": "def zzqqxx():\n    pass\n"})
        assert "src/fresh.py" in await call("uses", name="zzqqxx")

    box.write(SHOP)
    box.git("init")
    drive(box, conversation, cwd=box.root / "src", mode=mode)


def test_every_answer_fits_its_budget_and_says_what_was_cut(box):
    async def conversation(call, _):
        for tool, arguments in [
            ("search", {"query": "settle the account"}),
            ("search", {"query": '"settle nothing"'}),
            ("uses", {"name": "Ledger.settle"}),
            ("outline", {"file": "."}),
            ("outline", {"file": "big.py"}),
            ("related", {"file": "area0/part0/ledger0.py", "line": 2}),
        ]:
            assert 2000 < len(await call(tool, **arguments)) <= 6000
            for budget in (1, 7, 20, 60, 150, 400):
                text = await call(tool, budget=budget, **arguments)
                assert len(text) <= 4 * budget
                assert "Cut: " in text or budget < 60

    method = "    def settle{}(self, account):\n" + "        account.settle(self.balance, 'é🙂')\n" * 9
    box.write({f"area{n % 7}/part{n % 3}/ledger{n}.py": "class Ledger:\n" + method.format("") for n in range(210)})
    box.write({"big.py": "class Big:\n" + "".join(map(method.format, range(600)))})
    drive(box, conversation)


@posix_only
def test_a_bad_call_says_how_to_fix_it_and_no_other_path_is_served(box):
    async def conversation(call, _):
        for tool, arguments, advice in [
            ("search", {}, "Call search(query, path?, limit?, budget?, deep?)"),
            ("search", {"query": "a", "limit": "ten"}, "`$.limit`"),
            ("search", {"query": "a", "top_k": 3}, "unknown field `top_k`"),
            ("search", {"query": " "}, "Say what to look for"),
            ("search", {"query": "a", "path": "nowhere"}, "as search shows it"),
            ("search", {"query": "a", "path": "a\0b"}, "NUL"),
            ("uses", {"name": "two words"}, "use search"),
            ("outline", {"file": ".env"}, "secret"),
            ("related", {"file": "README.md", "line": 0}, ">= 1"),
            ("related", {"file": "README.md", "line": 90}, "Its last is 5"),
            ("grep", {}, "The tools are: search, uses, outline, related"),
        ]:
            assert advice in await call(tool, fails=True, **arguments)
        for path in (str(outside / "plans.py"), "../home/outside/plans.py", "link.py", "linked/plans.py", "~/absent"):
            for tool, arguments in [
                ("search", {"query": "plans", "path": path}),
                ("uses", {"name": "plans", "path": path + "/*"}),
                ("outline", {"file": path}),
                ("related", {"file": path, "line": 1}),
            ]:
                assert "outside the served folders" in await call(tool, fails=True, **arguments)
        assert await call("uses", name="secret_plans") == "No uses."

    box.write(SHOP | {".env": "KEY=1\n"})
    outside = write_files(box.home / "outside", {"plans.py": "def secret_plans():\n    pass\n"})
    (box.root / "link.py").symlink_to(outside / "plans.py")
    (box.root / "linked").symlink_to(outside)
    drive(box, conversation)


@MODES
def test_it_serves_its_arguments_or_else_the_clients_roots(box, mode):
    one, two = (write_files(box.home / name, {"src/a.py": "def shared():\n    pass\n"}) for name in ("o ne", "two"))
    roots = [one, two]

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    async def with_roots(call, _):
        assert {"o ne/src/a.py", "two/src/a.py"} < set((await call("uses", name="shared", path="src")).split("\n"))
        assert (await call("uses", name="shared", path="two")).startswith("1 use:\ntwo/src/a.py")
        assert "Write o ne/src/a.py or two/src/a.py" in await call("outline", fails=True, file="src/a.py")
        assert "def shared" in await call("outline", file="two/src/a.py")
        roots.remove(two)
        assert "outside" in await call("outline", fails=True, file=str(two / "src/a.py"))

    async def with_arguments(call, _):
        assert "def shared" in await call("outline", file=str(two / "src/a.py"))
        assert "outside" in await call("outline", fails=True, file=str(one / "src/a.py"))

    drive(box, with_roots, mode=mode, list_roots_callback=list_roots)
    drive(box, with_arguments, two, mode=mode, list_roots_callback=list_roots)


def test_deep_search_needs_the_users_consent(box):
    async def conversation(call, _):
        assert "FC_CONSENT_REQUIRED" in await call("search", query="idle sockets", deep=True)
        assert service.requests == []
        box.run("remote", "allow")
        service.script(FINDS_SOCKET)
        assert "closeIdleSockets [deep]" in await call("search", query="idle sockets", deep=True)

    async def forbidden(call, _):
        assert "FC_EXTERNAL_DISABLED" in await call("search", query="idle sockets", deep=True)

    box.write(SHOP)
    with Windsurf() as service:
        connect(box, service)
        drive(box, conversation)
        drive(box, forbidden, "--no-external")


def test_the_home_folder_is_refused_with_a_remedy(box):
    async def conversation(call, _):
        assert "fc-lsp mcp PATH" in await call("search", fails=True, query="anything")

    drive(box, conversation, cwd=box.home)


def test_a_first_build_reports_progress(box):
    reports = []

    async def conversation(_, client):
        async def note(progress, total, message):
            reports.append((progress, message))

        await client.call_tool("search", {"query": "step"}, progress_callback=note)

    body = "".join(f"def step_{number}(value):\n    return value + {number}\n\n" for number in range(200))
    box.write({f"part{number}.py": body for number in range(300)})
    drive(box, conversation)
    assert any(message.startswith("Indexing") for _, message in reports)
    assert [progress for progress, _ in reports] == sorted({progress for progress, _ in reports})


@pytest.mark.parametrize("ending", ["close", "terminate"])
def test_it_exits_with_its_client_and_leaves_no_worker(box, ending):
    box.write(SHOP)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with subprocess.Popen(
        [*box.command, "mcp", "."], env=box.env, cwd=box.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
            file=server.stdin,
            flush=True,
        )
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "fc-lsp"
        workers = eventually(psutil.Process(server.pid).children)
        server.stdin.close() if ending == "close" else server.terminate()
        server.wait(30)
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers))


def test_no_other_command_imports_the_sdk():
    program = (
        "import sys, fc_lsp.cli.main, fc_lsp.cli.commands, fc_lsp.cli.searching, fc_lsp.lsp.server; print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "fc_lsp.engine" in modules
    assert not {"mcp", "pydantic"} & set(modules)

"""The real VS Code workbench: code-server with the packaged extension, shown in headless Chromium."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import psutil

from tests.support.sandbox import eventually, write_files

VSIX = Path(__file__).parents[2] / "editors/vscode/fc-lsp.vsix"
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.reduceMotion": "on",
    "workbench.hover.delay": 3_600_000,  # A tooltip under the resting pointer would cover what is clicked next.
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "security.workspace.trust.enabled": False,
    "terminal.integrated.gpuAcceleration": "off",
    "telemetry.telemetryLevel": "off",
    "typescript.disableAutomaticTypeAcquisition": True,
}
_OFFLINE_SERVER = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
_OFFLINE_BROWSER = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
_PICKER_ROWS = ".quick-input-list .monaco-list-row"
_TREE_ROWS = ".part.panel .monaco-list-row"
# Lists reuse their elements, so only `data-index` tells the order.
_READ_ROWS = """rows => rows
    .sort((a, b) => a.dataset.index - b.dataset.index)
    .map(row => [".label-name", ".label-description"].map(part => row.querySelector(part)?.textContent ?? ""))"""
_READ_TOP_LINES = (
    """lines => lines.map(line => [line.getBoundingClientRect().top, line.textContent]).sort((a, b) => a[0] - b[0])"""
)


def link_server(home):
    """Where `uv tool install` and pipx put it. The editor takes its PATH from a login shell, not from us."""
    link = home / ".local/bin/fc-lsp"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(Path(sysconfig.get_path("scripts"), "fc-lsp"))
    return link


@contextmanager
def workbench(home, env, settings=None, size=(1200, 900), scale=1):
    """`env` is that of code-server, and so of fc-lsp."""
    from playwright.sync_api import sync_playwright

    data, log = home / "code", home / "code-server.log"
    write_files(data, {"User/settings.json": json.dumps(SETTINGS | (settings or {}))})
    program = Path(shutil.which("code-server")).resolve()
    command = [program, "--user-data-dir", data, "--extensions-dir", data / "extensions"]
    # conda-forge's launcher takes `node` from PATH, and needs the one beside it.
    env = env | {"EXTENSIONS_GALLERY": "{}", "PATH": os.pathsep.join([str(program.parent), env["PATH"]])}
    subprocess.run([*command, "--install-extension", VSIX], env=env, check=True, capture_output=True)
    with ExitStack() as stack:
        output = stack.enter_context(log.open("w"))
        command += ["--auth", "none", "--bind-addr", "127.0.0.1:0", *_OFFLINE_SERVER]
        server = psutil.Popen(command, env=env, cwd=home, stdout=output, stderr=output)
        stack.callback(_kill_tree, server)
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE_BROWSER)
        stack.callback(browser.close)
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, device_scale_factor=scale)
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        url = eventually(lambda: re.search(r"listening on (http://\S+)", log.read_text()))[1]
        yield Workbench(page, url, server, data / "User/settings.json")


def _kill_tree(parent):
    for process in [*parent.children(recursive=True), parent]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    parent.wait()


class Workbench:
    def __init__(self, page, url, process, settings_file):
        self._settings_file, self._settings = settings_file, json.loads(settings_file.read_text())
        self.page, self._url, self._process = page, url, process
        self.input = page.locator(".quick-input-box input")
        self.status_item = page.locator("[id='fc-lsp.fc-lsp.status']")

    def open_folder(self, folder):
        self._open(folder=folder)

    def open_workspace(self, file):
        """A `.code-workspace` file. About one window in five comes up without its folders, and stays so."""

        def opens_with_folders():
            self._open(workspace=file)
            with suppress(AssertionError):
                return eventually(self.page.locator(".explorer-folders-view .rootfolder-icon").count, timeout=5)

        eventually(opens_with_folders, timeout=120)

    def _open(self, **place):
        self.page.goto(f"{self._url}?{urlencode(place)}")
        self.status_item.wait_for(timeout=90_000)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def quick_open(self, typed, label):
        self.press("F1")
        self.input.fill(typed)
        self.page.locator(_PICKER_ROWS).filter(has_text=label).first.click()

    def command(self, title):
        self.quick_open(f">{title}", title)

    def open_file(self, path, line=1, column=1):
        self.quick_open(f"{path}:{line}:{column}", Path(path).name)
        self.expect(self.cursor, (Path(path).name, line, column))

    def open_picker(self):
        self.status_item.click()
        eventually(self.is_picking)

    def is_picking(self):
        return self.page.locator(".quick-input-widget:visible").get_by_label("Keep Results").count() > 0

    def close_picker(self):
        self.press("Escape")
        self.expect(self.is_picking, False)

    def search(self, query):
        self.open_picker()
        self.input.fill(query)

    def is_indexing(self):
        return self.status_item.locator(".codicon-sync").count() > 0

    def picker_title(self):
        return "".join(self.page.locator(".quick-input-title:visible").all_text_contents())

    def rows(self):
        """The label and description of each row of the picker."""
        return self._rows(_PICKER_ROWS)

    def active_row(self):
        return self._rows(f"{_PICKER_ROWS}.focused")

    def marked_words(self):
        """In the picker, or else in the tree."""
        return self.page.locator(
            f"{_PICKER_ROWS if self.is_picking() else _TREE_ROWS} .highlight:visible"
        ).all_text_contents()

    def groups(self):
        return self.page.locator(".quick-input-list-separator:visible").all_text_contents()

    def lines(self):
        """The height on the page and the text of each line that the editors show, from the top down."""
        lines = self.page.locator(".editor-instance .view-line:visible").evaluate_all(_READ_TOP_LINES)
        return [(top, text.replace("\N{NO-BREAK SPACE}", " ")) for top, text in lines]

    def shows(self, text):
        return any(text in line for _, line in self.lines())

    def appearance(self):
        """All that a search must leave as it was."""
        tabs = self.page.locator(".tab").evaluate_all("tabs => tabs.map(tab => tab.ariaLabel + tab.ariaSelected)")
        cursors = self.page.locator("[id='status.editor.selection']").all_text_contents()
        focus = self.page.evaluate("() => document.activeElement.closest('.part')?.id")
        return tabs, cursors, focus, self.lines()

    def set_settings(self, settings):
        """The user's, on top of those that the window began with. They hold once a folder is opened."""
        self._settings_file.write_text(json.dumps(self._settings | settings))

    def dialog(self):
        return self.page.locator(".monaco-dialog-box")

    def tree_rows(self):
        return self._rows(_TREE_ROWS)

    def click_row(self, text):
        self.page.locator(f"{_PICKER_ROWS}:visible, {_TREE_ROWS}").filter(has_text=text).first.click()

    def click_button(self, label):
        self.page.locator(".quick-input-widget").get_by_label(label).click()

    def _rows(self, selector):
        rows = self.page.locator(f"{selector}:visible").evaluate_all(_READ_ROWS)
        return [tuple(part.replace("\N{ZERO WIDTH SPACE}", "") for part in row) for row in rows]

    def tabs(self):
        return self.page.locator(".tab .label-name").all_text_contents()

    def cursor(self):
        """The active file's name, line and column."""
        name = "".join(self.page.locator(".editor-group-container.active .tab.active .label-name").all_text_contents())
        place = "".join(self.page.locator("[id='status.editor.selection']").all_text_contents())
        return (name, *map(int, re.findall(r"\d+", place)[:2]))

    def editor_has_focus(self):
        return self.page.evaluate("() => !!document.activeElement.closest('.editor-instance')")

    def toast(self, text=""):
        return self.page.locator(".notification-toast").filter(has_text=text)

    def answer(self, text, button):
        self.toast(text).or_(self.dialog().filter(has_text=text)).get_by_role("button", name=button, exact=True).click()

    def expect(self, read, wanted):
        with suppress(AssertionError):
            eventually(lambda: read() == wanted)
        assert read() == wanted, f"{read()} is not {wanted}"

    def servers(self):
        """The fc-lsp processes that this editor started."""
        found = []
        for process in self._process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if any(Path(argument).name in ("fc-lsp", "fc_lsp") for argument in process.cmdline()[:4]):
                    found.append(process)
        return found

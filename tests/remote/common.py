"""What the end-to-end tests of deep search share."""

from tests.support import windsurf as wire

SOCKET = ("src/net/socket.js", 1, 5)
FINDS_SOCKET = wire.answer(SOCKET)


def connect(box, service):
    """Point a sandbox at the service. `box.state` becomes the folder that holds consent."""
    box.env |= service.env | {"XDG_STATE_HOME": str(box.home / "state")}
    box.state = box.home / "state/fc-lsp"


def remote_places(result):
    return [(hit["path"], hit["startLine"], hit["endLine"]) for hit in result["hits"] if hit["source"] == "remote"]

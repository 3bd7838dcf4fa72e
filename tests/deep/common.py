"""What the tests of deep search share."""

from fc_lsp.deep.codes import RemoteError
from fc_lsp.deep.providers.windsurf.connect import StreamReader
from tests.support import windsurf as wire

SOCKET = ("src/net/socket.js", 1, 5)
FINDS_SOCKET = wire.answer(SOCKET)
# Far more than a small window holds, in text that takes many tokens.
WIDE = {
    f"wide/größe{number}.py": f"def invoice_{number}():\n" + "    total = price(1234567, 'größe')\n" * 90
    for number in range(30)
}


def connect(box, service):
    """Point a sandbox at the service. `box.state` becomes the folder that holds consent."""
    box.env |= service.env | {"XDG_STATE_HOME": str(box.home / "state")}
    box.state = box.home / "state/fc-lsp"


def remote_places(result):
    return [(hit["path"], hit["startLine"], hit["endLine"]) for hit in result["hits"] if hit["source"] == "remote"]


def outcome(parse, *arguments):
    """The value, or the code of the typed error."""
    try:
        return parse(*arguments)
    except RemoteError as error:
        return error.code


def read_stream(pieces):
    reader = StreamReader(gzip_announced=True)
    for piece in pieces:
        reader.feed(piece)
    return reader.finish()

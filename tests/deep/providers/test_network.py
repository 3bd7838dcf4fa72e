"""TLS, a company's certificate and a proxy, all on loopback."""

import select
import shutil
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.deep.common import FINDS_SOCKET, SOCKET, connect, remote_places
from tests.support.sandbox import codes
from tests.support.shop import SHOP
from tests.support.windsurf import Windsurf


class Tunnel(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.targets.append(self.path)
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as upstream:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {self.connection: upstream, upstream: self.connection}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)


@pytest.fixture
def proxy():
    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as server:
        server.targets, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def search(box):
    def run(**variables):
        box.env |= variables
        return box.run_json("search", "idle", "--deep")

    box.write(SHOP)
    return run


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_is_verified_and_works_through_a_proxy_with_a_company_certificate(box, search, proxy, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Windsurf(tls) as service:
        connect(box, service)
        box.run("remote", "allow")
        service.script(FINDS_SOCKET)
        assert codes(search()) == ["FC_REMOTE_TLS"] and not service.requests
        assert codes(search(SSL_CERT_FILE=str(tmp_path / "missing.pem"))) == ["FC_REMOTE_NETWORK_SETUP"]
        assert remote_places(search(SSL_CERT_FILE=str(certificate), HTTPS_PROXY=proxy.url)) == [SOCKET]
        assert proxy.targets == [service.url.removeprefix("https://")]


def test_plain_http_is_for_loopback_and_bypasses_the_proxy(box, service, search, proxy):
    box.run("remote", "allow")
    service.script(FINDS_SOCKET)
    assert remote_places(search(HTTP_PROXY=proxy.url, ALL_PROXY=proxy.url)) == [SOCKET]
    assert codes(search(FC_LSP_REMOTE_URL=service.url.replace("http:", "ftp:"))) == ["FC_REMOTE_URL_INVALID"]

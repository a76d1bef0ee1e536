"""A small proxy on loopback, which takes each request to a prefill server and a decode server."""

from __future__ import annotations

import contextlib
import json
import re
import select
import socket
import threading
import uuid
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from vllm_ascend_patches.lab.traffic.client import HOST

_COMPLETIONS, _CALLBACK = "/v1/completions", "/v1/metaserver"
_ONLY_PREFILL = {"stream": False, "max_tokens": 1, "min_tokens": 1}


class Proxy(ThreadingHTTPServer):
    """`is_layerwise`: the decode server gets the request first, and calls back for its prefill."""

    request_queue_size = 1000

    def __init__(self, prefill_port: int, decode_port: int, *, is_layerwise: bool) -> None:
        super().__init__((HOST, 0), _Handler)
        self.prefill_port, self.decode_port = prefill_port, decode_port
        self.is_layerwise = is_layerwise
        self.bodies: dict[str, dict[str, Any]] = {}  # by request
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: Proxy

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = uuid.uuid4().hex
        if self.path == _CALLBACK:
            # Like upstream's proxy, it does not know the ids that vLLM gives to several answers.
            if known := re.match("cmpl-([0-9a-f]{32})", body["request_id"]):
                self._answer(*self._prefill(known[1], self.server.bodies[known[1]], body))
            else:
                self._answer(500, b"unknown request")
        elif self.server.is_layerwise:
            self.server.bodies[request] = body
            callback = f"http://{HOST}:{self.server.server_port}{_CALLBACK}"
            transfer = {"do_remote_decode": False, "do_remote_prefill": True}
            self._decode(request, body, {**transfer, "metaserver": callback})
        else:
            transfer = {"do_remote_decode": True, "do_remote_prefill": False}
            status, answer = self._prefill(request, body, transfer)
            if status == 200:
                self._decode(request, body, json.loads(answer)["kv_transfer_params"])
            else:
                self._answer(status, answer)

    def log_message(self, format: str, *args: Any) -> None: ...

    def _prefill(self, request: str, body: dict[str, Any], transfer: Any) -> tuple[int, bytes]:
        port = self.server.prefill_port
        with _posted(port, request, {**body, **_ONLY_PREFILL}, transfer) as connection:
            response = connection.getresponse()
            return response.status, response.read()

    def _decode(self, request: str, body: dict[str, Any], transfer: Any) -> None:
        """Hands the answer on as it comes, and hangs up when the client does."""
        with _posted(self.server.decode_port, request, body, transfer) as connection:
            server: socket.socket = connection.sock
            with contextlib.suppress(ConnectionError):
                while self.connection not in select.select([server, self.connection], [], [])[0]:
                    if not (data := server.recv(1 << 16)):
                        break
                    self.connection.sendall(data)

    def _answer(self, status: int, body: bytes) -> None:
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)


def _posted(
    port: int, request: str, body: dict[str, Any], transfer: Any
) -> contextlib.closing[HTTPConnection]:
    headers = {"Content-Type": "application/json", "X-Request-Id": request, "Connection": "close"}
    connection = HTTPConnection(HOST, port)
    text = json.dumps({**body, "kv_transfer_params": transfer})
    connection.request("POST", _COMPLETIONS, text, headers)
    return contextlib.closing(connection)

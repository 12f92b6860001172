"""MariaDB, Oxigraph, and a gate in front of a SPARQL server that behaves as Fuseki is documented to."""

import base64
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import parse_http_list, parse_keqv_list

import httpx2
import pymysql
from pyoxigraph import RdfFormat, parse

from tests.servers import free_port, listening, program, until


class MariaDB:
    def __init__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="ontobuild-mariadb-"))
        options = ["--no-defaults", f"--datadir={self.folder}", "--innodb-log-file-size=4M"]
        options += ["--innodb-flush-log-at-trx-commit=0", "--debug-no-sync", *(["--user=root"] * (os.geteuid() == 0))]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        install = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run([program("mariadb-install-db"), *options, *install], check=True, **quiet)
        options += [f"--port={self.port}", "--bind-address=127.0.0.1", f"--socket={self.folder}/socket"]
        self.process = subprocess.Popen([program("mariadbd"), *options], **quiet)
        until(lambda: listening(self.port))

    def new_database(self):
        name = f"t{uuid.uuid4().hex[:12]}"
        with pymysql.connect(host="127.0.0.1", port=self.port, user="root") as connection:
            connection.cursor().execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
        return f"mariadb://root@127.0.0.1:{self.port}/{name}"

    def close(self):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)


class Sparql:
    """The dataset that TEST_FUSEKI_URL names, or else an Oxigraph server of our own."""

    def __init__(self):
        self.url, self.store_path, self.process = os.environ.get("TEST_FUSEKI_URL"), "data", None
        if not self.url:
            port = free_port()
            self.url, self.store_path = f"http://127.0.0.1:{port}", "store"
            command = [program("oxigraph", Path(sys.executable).parent), "serve", "--bind", f"127.0.0.1:{port}"]
            self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            until(lambda: listening(port))
        self.client = httpx2.Client(base_url=self.url, timeout=60)

    def update(self, text):
        self.client.post("update", data={"update": text}).raise_for_status()

    def ntriples(self, graph):
        query = f"CONSTRUCT {{ ?s ?p ?o }} {{ GRAPH <{graph}> {{ ?s ?p ?o }} }}"
        reply = self.client.post("query", data={"query": query}, headers={"Accept": "application/n-triples"})
        return reply.raise_for_status().content

    def put(self, graph, content):
        headers = {"Content-Type": "application/n-triples"}
        self.client.put(self.store_path, params={"graph": graph}, content=content, headers=headers).raise_for_status()

    def close(self):
        self.client.close()
        if self.process:
            self.process.kill()
            self.process.wait()


def triples(ntriples):
    """By value, where Fuseki's own form of a whole decimal, 2.0, differs from the canonical 2."""
    found = {str(quad.triple) for quad in parse(ntriples, RdfFormat.N_TRIPLES)}
    return {
        it.replace('.0"^^<http://www.w3.org/2001/XMLSchema#decimal>', '"^^<http://www.w3.org/2001/XMLSchema#decimal>')
        for it in found
    }


class Gate(ThreadingHTTPServer):
    """Serves /ds/query, /ds/update and /ds/data. It records requests, asks for a password, and fails on demand."""

    daemon_threads = True

    def __init__(self, sparql):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.sparql, self.url = sparql, f"http://127.0.0.1:{self.server_port}/ds"
        self.requests, self.auth, self.released = [], None, threading.Event()
        self.fate = lambda service: "serve"
        """serve, refuse, hang, or lose: do it, but do not answer."""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def written(self):
        return b"".join(body for service, body in self.requests if service != "query")

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, gate = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.server
        service, _, query = self.path.removeprefix("/ds/").partition("?")
        if gate.auth and not self._admitted(*gate.auth):
            return self._answer(401, headers={"WWW-Authenticate": f'{gate.auth[0]} realm="r", nonce="n", qop="auth"'})
        gate.requests.append((service, body))
        if service not in ("query", "update", "data") or (service == "data" and not query.startswith("graph=")):
            return self._answer(400)
        if (fate := gate.fate(service)) == "hang":
            return gate.released.wait(30)
        if fate == "refuse":
            return self._answer(503)
        path = f"{gate.sparql.store_path}?{query}" if service == "data" else service
        headers = {name: self.headers[name] for name in ("Content-Type", "Accept")}
        reply = gate.sparql.client.request(self.command, path, content=body, headers=headers)
        return None if fate == "lose" else self._answer(reply.status_code, reply.content)

    do_PUT = do_POST

    def _admitted(self, scheme, user, password):
        given, _, rest = self.headers.get("Authorization", "").partition(" ")
        if given != scheme:
            return False
        if scheme == "Basic":
            return base64.b64decode(rest).decode() == f"{user}:{password}"
        it = parse_keqv_list(parse_http_list(rest))
        secret, request = _md5(user, "r", password), _md5(self.command, self.path)
        return it["response"] == _md5(secret, "n", it["nc"], it["cnonce"], "auth", request)

    def _answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()

"""A loopback server that speaks enough of GitHub's and GitLab's comment APIs."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "s3cret-t0ken"
LOST = "lost"  # a fault: do the work, then hang up without answering


class Forge(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.login, self.knows_user = "github-actions[bot]", False
        self.comments, self.pulls, self.requests = [], [], []
        self.tunnels = []  # The credentials of each request to act as a proxy.
        self.faults = {}  # method -> the answers to give first
        self.ids = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, body, login):
        self.comments.append({"id": next(self.ids), "body": body, "login": login})


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self):
        forge, url = self.server, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        forge.requests.append((self.command, self.path))
        faults = forge.faults.get(self.command) if not url.path.endswith("/user") else None
        fault = faults.pop(0) if faults else None
        status, body, headers = fault if fault and fault != LOST else self.work(url, sent)
        if fault != LOST:
            data = json.dumps(body).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(data)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = answer

    def do_CONNECT(self):
        self.server.tunnels.append(self.headers.get("Proxy-Authorization"))
        self.send_error(502)

    def work(self, url, sent):
        forge, gitlab = self.server, "PRIVATE-TOKEN" in self.headers
        if TOKEN not in (self.headers["PRIVATE-TOKEN"], self.headers.get("Authorization", "")[7:]):
            return 401, {"message": "Bad credentials"}, {}

        def shown(comment):
            login = comment["login"]
            author = {"author": {"username": login}} if gitlab else {"user": {"login": login}}
            return {"id": comment["id"], "body": comment["body"], **author}

        if url.path.endswith("/user"):
            name = {"username" if gitlab else "login": forge.login}
            return (200, name, {}) if forge.knows_user else (403, {}, {})
        if url.path.endswith("/pulls"):
            return 200, forge.pulls, {}
        if self.command == "GET":
            page = int(parse_qs(url.query).get("page", [1])[0])
            ordered = forge.comments[::-1] if gitlab else forge.comments
            link = f'<{forge.url}{url.path}?page={page + 1}>; rel="next"'
            onward = {"X-Next-Page": page + 1} if gitlab else {"Link": link}
            listed = list(map(shown, ordered[page * 20 - 20 : page * 20]))
            return 200, listed, onward if ordered[page * 20 :] else {}
        if self.command == "POST":
            forge.add(json.loads(sent)["body"], forge.login)
            return 201, shown(forge.comments[-1]), {}
        (comment,) = (c for c in forge.comments if url.path.endswith(f"/{c['id']}"))
        if self.command == "DELETE":
            forge.comments.remove(comment)
        else:
            assert self.command == ("PUT" if gitlab else "PATCH")
            comment["body"] = json.loads(sent)["body"]
        return 200, shown(comment), {}

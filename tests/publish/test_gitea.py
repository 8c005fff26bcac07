"""`comment` against a real Gitea, which the fixture starts on loopback."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
import urllib3
from support import HOSTILE_NAMES, compared, program, refused, run, write

from benchcompare.render import render

NOBODY = 65534  # Gitea refuses to run as root
SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, home):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        settings = write(home / "app.ini", SETTINGS.format(port=port))
        self.command = [shutil.copy(program("gitea"), home), "-c", settings]
        env = {"HOME": str(home), "GITEA_WORK_DIR": str(home), "PATH": os.defpath, "USER": "nobody"}
        self.options = {"env": env, "cwd": home}
        if os.geteuid() == 0:
            self.options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (home, settings):
                os.chown(path, NOBODY, NOBODY)

    def admin(self, words):
        return subprocess.check_output([*self.command, *words.split()], text=True, **self.options)

    def user(self, name, scopes):
        self.admin(
            f"admin user create --username {name} --random-password --email {name}@example.invalid --must-change-password=false"
        )
        return self.admin(
            f"admin user generate-access-token --username {name} --scopes {scopes} --raw"
        ).split()[-1]

    def call(self, method, path, token="owner", **body):
        headers = {"Authorization": f"Bearer {self.tokens[token]}"}
        answer = urllib3.request(
            method, f"{self.url}/api/v1{path}", json=body or None, headers=headers, timeout=60
        )
        assert answer.status < 300, answer.data
        return answer.json()


@pytest.fixture(scope="module")
def gitea():
    with tempfile.TemporaryDirectory() as home:
        server = Gitea(Path(home))
        server.admin("migrate")
        scopes = {
            "owner": "all",
            "bot": "write:issue,read:user",
            "narrow": "write:issue",
            "reader": "read:issue,read:user",
        }
        server.tokens = {name: server.user(name, scope) for name, scope in scopes.items()}
        process = subprocess.Popen(
            [*server.command, "web"], stdout=subprocess.DEVNULL, **server.options
        )
        try:
            patience = urllib3.Retry(total=120, backoff_factor=0.1, backoff_max=0.5)
            urllib3.request("GET", f"{server.url}/api/healthz", retries=patience)
            server.call("POST", "/user/repos", name="r", auto_init=True, default_branch="main")
            server.call("POST", "/repos/owner/r/contents/a.txt", content="YQ==", new_branch="f")
            server.call("POST", "/repos/owner/r/pulls", head="f", base="main", title="Tune")
            yield server
        finally:
            process.kill()
            process.wait()


def post(gitea, user, *arguments):
    forge = ["--forge", "gitea", "--api-url", f"{gitea.url}/api/v1"]
    env = {"BENCHCOMPARE_TOKEN": gitea.tokens[user]}
    return run("comment", *arguments, *forge, "--repo", "owner/r", "--pr", 1, env=env)


def comment(gitea, user, slowdown):
    names = ["gemm", "@owner", "#1", *HOSTILE_NAMES]
    write(
        "result.json",
        render(compared(dict.fromkeys(names, 100), dict.fromkeys(names, 100 * slowdown)), "json"),
    )
    return post(gitea, user, "result.json")


@pytest.mark.parametrize("user", ["bot", "narrow"])
def test_one_comment_is_kept_up_to_date(gitea, user):
    pasted = "<!-- benchcompare:default --> not the bot's"
    gitea.call("POST", "/repos/owner/r/issues/1/comments", body=pasted)
    assert [comment(gitea, user, slowdown).returncode for slowdown in (2, 1.5)] == [0, 0]
    listed = gitea.call("GET", "/repos/owner/r/issues/1/comments")
    (own,) = (one["body"] for one in listed if one["user"]["login"] == user)
    assert "+50.0%" in own and listed[0]["body"] == pasted


def test_gitea_links_nothing_in_a_name(gitea):
    comment(gitea, "bot", 2)
    body = run("comment", "result.json", "--dry-run").stdout
    request = {"Text": body + "\n\nas a control: @owner", "Mode": "comment", "Context": "/owner/r"}
    headers = {"Authorization": f"Bearer {gitea.tokens['owner']}"}
    page = urllib3.request(
        "POST", f"{gitea.url}/api/v1/markup", json=request, headers=headers
    ).data.decode()
    report, control = page.split("as a control")
    assert "<a " not in report and "<a " in control


def test_a_matrix_is_one_comment_with_a_column_for_each_machine(gitea):
    for machine, time in (("mi250", 200), ("mi300x", 101)):
        result = compared({"gemm": 100, "relu": 10}, {"gemm": time, "relu": 10}, machine=machine)
        write(f"legs/{machine}.json", render(result, "json"))
    assert run("combine", "legs", "--expect", "mi250,mi300x", "-o", "all.json").returncode == 1
    assert post(gitea, "bot", "all.json", "--id", "matrix").returncode == 0
    listed = gitea.call("GET", "/repos/owner/r/issues/1/comments")
    (own,) = (one for one in listed if "benchcompare:matrix" in one["body"])
    page = urllib3.request(
        "POST",
        f"{gitea.url}/api/v1/markup",
        json={"Text": own["body"], "Mode": "comment", "Context": "/owner/r"},
        headers={"Authorization": f"Bearer {gitea.tokens['owner']}"},
    ).data.decode()
    assert re.search(r"<th[^>]*>mi250</th>\s*<th[^>]*>mi300x</th>", page)
    assert "<strong>+100.0% regressed</strong>" in page and "only on mi250" in page


def test_a_token_that_cannot_write_is_told_what_it_needs(gitea):
    refused(comment(gitea, "reader", 2), "403", "write:issue")

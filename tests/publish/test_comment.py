import json
import time
from base64 import b64encode
from pathlib import Path

import pytest
from fake_forge import LOST, TOKEN, Forge
from support import compared, refused, run, write

from benchcompare.render import render

MARKER = "<!-- benchcompare:default -->"


@pytest.fixture
def forge(monkeypatch):
    with Forge() as server:
        event = write("event.json", {"pull_request": {"number": 7}})
        variables = {
            "ACTIONS": "true",
            "API_URL": server.url,
            "REPOSITORY": "o/r",
            "TOKEN": TOKEN,
            "EVENT_PATH": event,
        }
        for name, value in variables.items():
            monkeypatch.setenv(f"GITHUB_{name}", str(value))
        yield server
        server.shutdown()


def comment(*arguments, head=200, **options):
    write("result.json", render(compared({"gemm": 100}, {"gemm": head}), "json"))
    done = run("comment", "result.json", *arguments, **options)
    assert TOKEN not in done.stdout + done.stderr
    return done


def bodies(forge):
    return [one["body"] for one in forge.comments if one["login"] == forge.login]


def test_one_comment_per_id_is_updated_in_place_across_pages(forge):
    for _ in range(45):
        forge.add(f"{MARKER} pasted by someone else", "stranger")
    assert comment().returncode == 0
    assert ("POST", "/repos/o/r/issues/7/comments") in forge.requests
    comment("--id", "other"), comment("--report-url", "https://ci.example.invalid/r (1)", head=100)
    first, other = bodies(forge)
    assert (
        "PASS" in first and "FAIL" in other and "(https://ci.example.invalid/r%20%281%29)" in first
    )
    assert sum("pasted" in one["body"] for one in forge.comments) == 45


def test_gitlab_from_its_own_variables(forge, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS")
    forge.login, forge.knows_user = "project_bot", True
    env = {
        "GITLAB_CI": "true",
        "CI_API_V4_URL": forge.url,
        "CI_MERGE_REQUEST_PROJECT_ID": "5",
        "CI_MERGE_REQUEST_IID": "3",
        "GITLAB_TOKEN": TOKEN,
    }
    comment(env=env)
    for _ in range(45):
        forge.add("a later note", "stranger")
    forge.faults["PUT"] = [(429, {}, {"Retry-After": 1})]
    assert comment(env=env, head=100).returncode == 0
    assert forge.requests[-1] == ("PUT", "/projects/5/merge_requests/3/notes/1")
    assert len(bodies(forge)) == 1 and "PASS" in bodies(forge)[0]


def test_an_app_that_cannot_name_itself_still_keeps_one_comment(forge):
    forge.login = "my-app[bot]"
    comment(), comment(head=100)
    assert len(bodies(forge)) == 1 and "PASS" in bodies(forge)[0]


def test_silence_until_there_is_something_to_say(forge):
    counts = []
    for head in (100, 200, 101):
        comment("--only-if-notable", head=head)
        counts.append(len(bodies(forge)))
    assert counts == [0, 1, 1] and "PASS" in bodies(forge)[0]


def test_a_dry_run_contacts_nobody(forge):
    assert comment("--dry-run").stdout.startswith(f"{MARKER}\n### ❌ FAIL") and forge.requests == []


@pytest.mark.parametrize("fault", [LOST, (502, {}, {})])
def test_a_lost_answer_makes_no_duplicate(forge, fault):
    forge.faults["POST"] = [fault]
    assert comment().returncode == 0 and len(bodies(forge)) == 1


def test_rate_limits_are_obeyed_within_bounds(forge):
    reset = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time())}
    forge.faults = {"GET": [(403, {}, reset)], "POST": [(403, {}, {"Retry-After": 1})]}
    done = comment()
    assert done.stderr.count("rate limited; waiting 1 s") == 2 and len(bodies(forge)) == 1
    forge.faults["GET"] = [(429, {}, {"Retry-After": 3600})]
    refused(comment(), "try again in 3600 s")


def test_retries_are_bounded(forge):
    forge.faults["GET"] = [(503, {}, {})] * 50
    refused(comment(), "503")
    assert len(forge.requests) <= 6


def test_a_refusal_names_the_permission_and_never_the_token(forge):
    forge.faults["POST"] = [(403, {"message": f"not accessible with {TOKEN}"}, {})]
    refused(comment(), "pull-requests: write")


def test_the_token_follows_no_redirect_or_link_to_another_host(forge):
    with Forge() as other:
        for fault in (
            (307, {}, {"Location": other.url}),
            (200, [], {"Link": f'<{other.url}>; rel="next"'}),
        ):
            forge.faults["GET"] = [fault]
            refused(comment(), "token is not sent")
        other.shutdown()
    assert other.requests == []


def test_workflow_run_finds_the_pull_request_by_its_commit(forge):
    source = {
        "head_sha": "abc",
        "head_branch": "fix",
        "head_repository": {"owner": {"login": "fork"}},
    }
    write("event.json", {"workflow_run": source})
    forge.pulls = [{"number": 1, "head": {"sha": "newer"}}]
    assert comment().returncode == 0 and forge.comments == []
    forge.pulls.append({"number": 9, "head": {"sha": "abc"}})
    comment()
    assert "head=fork%3Afix" in forge.requests[0][1]
    assert forge.requests[-1] == ("POST", "/repos/o/r/issues/9/comments")


def test_a_forged_result_is_refused_or_stays_text(forge):
    comment("--dry-run")
    result = json.loads(Path("result.json").read_text())
    result["gate"]["reasons"][0]["message"] = "\n/close @everyone <img src=x>"
    body = run("comment", write("forged.json", result), "--dry-run").stdout
    assert "\n/close" not in body and "`@everyone`" in body
    result["kernels"][0]["verdict"] = "<b>"
    refused(run("comment", write("forged.json", result)), "forged.json", "verdict")
    assert forge.requests == []


def test_without_a_target_or_token(forge, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    refused(comment(), "BENCHCOMPARE_TOKEN")
    monkeypatch.delenv("GITHUB_ACTIONS"), monkeypatch.delenv("GITHUB_REPOSITORY")
    refused(comment(), "--forge")


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_a_proxy_gets_its_password_and_needs_no_scheme(forge, scheme):
    proxy = f"{scheme}user:p%40ss@127.0.0.1:{forge.server_port}"
    env = {"https_proxy": proxy, "HTTPS_PROXY": proxy, "no_proxy": "", "NO_PROXY": ""}
    done = comment("--api-url", f"https://127.0.0.1:{forge.server_port}", env=env)
    refused(done, "no answer")
    assert forge.tunnels[0] == "Basic " + b64encode(b"user:p@ss").decode()
    assert "p%40ss" not in done.stderr

"""The server on 127.0.0.1: its endpoints, its guard, its jobs and its autosave."""

import http.client
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
from headless import orchard, running

from diav import DiavError
from diav.jit.progress import report
from diav.learn.aq import AQ
from diav.workbench.server import Server
from diav.workbench.session import UPLOAD_LIMIT
from diav.workbench.workspace import File


def do(client, op, **arguments):
    return client.post("/api/do", json={"op": op, **arguments}).json()


def names(client):
    return [concept["name"] for concept in client.get("/api/state").json()["concepts"]]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running(tmp_path_factory.mktemp("state")) as client:
        yield client


@pytest.fixture
def client(shared):
    shared.cookies.clear()
    do(shared, "example", name="robots")
    return shared


def test_it_listens_on_this_machine_alone(client):
    assert client.server.listener.getsockname()[0] == "127.0.0.1"
    with pytest.raises(DiavError, match="cannot listen"):
        Server(None, client.server.port)


@pytest.mark.parametrize("path", ["/", "/view.js", "/main.js", "/api/state", "/api/download?what=workspace"])
def test_everything_needs_the_token(client, path):
    for token in "", "wrong", client.token[:-1], "é".encode():
        assert client.get(path, headers={"X-Diav-Token": token}).status_code == 403
    assert client.get(path).status_code == 200


def test_the_cookie_opens_only_the_pages_own_files(client):
    none = {"X-Diav-Token": ""}
    page = client.get("/", params={"token": client.token}, headers=none)
    assert client.token not in page.headers["set-cookie"]
    assert [client.get(p, headers=none).status_code for p in ("/view.js", "/", "/api/state")] == [
        200,
        403,
        403,
    ]
    assert client.post("/api/do", json={"op": "reset"}, headers=none).status_code == 403


@pytest.mark.parametrize(
    "headers", [{"Host": "site.invalid"}, {"Origin": "http://site.invalid"}, {"Origin": "null"}]
)
def test_another_host_or_origin_is_refused(client, headers):
    assert client.post("/api/do", json={"op": "reset"}, headers=headers).status_code == 403
    assert names(client)


def test_the_policy_allows_nothing_inline_or_foreign(client):
    policy = client.get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy and "*" not in policy


@pytest.mark.parametrize("path", ["/..%2Fapp.py", "/%2e%2e/page/main.js", "/app.py"])
def test_only_the_pages_files_are_served(client, path):
    assert client.get(path).status_code == 404


def test_an_oversized_upload_is_refused_before_it_is_sent(client):
    connection = http.client.HTTPConnection("127.0.0.1", client.server.port, timeout=10)
    headers = {"X-Diav-Token": client.token, "Content-Length": str(UPLOAD_LIMIT + 1)}
    connection.request("POST", "/api/upload", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()


def test_a_bad_file_leaves_the_work_as_it_was(client):
    before = client.get("/api/state").json()
    files = [("file", ("fine.rules", "[hs=round]")), ("file", ("bad.rules", "\n[hs=oval]"))]
    error = client.post("/api/upload", files=files).json()["error"]
    assert (error["source"], error["line"], error["column"]) == ("bad.rules", 2, 5)
    assert client.post("/api/do", content="{").status_code == 400
    assert client.post(
        "/api/upload", content="x", headers={"Content-Type": "multipart/form-data"}
    ).is_client_error
    assert client.get("/api/state").json() == before


def test_uploaded_code_is_not_run(client, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    pickled = f"cbuiltins\nopen\n(V{tmp_path / 'ran'}\nVw\ntR."
    saved = client.get("/api/download?what=workspace").json()
    saved["workspace"]["transcript"][0]["python"] = code
    for file in ("a.py", code), ("a.pkl", pickled), ("a.json", httpx.Response(200, json=saved).content):
        assert client.post("/api/upload", files={"file": file}).status_code in (200, 400)
    assert not (tmp_path / "ran").exists()


def test_describe_and_ask(client):
    assert client.get("/api/diagrams/1/describe").json()["panels"][0]["size"] == ["18", "24"]
    answer = client.post("/api/diagrams/1/ask", json={"kind": "cell", "row": 17, "column": "0"}).json()
    assert answer["values"][0] == ["hs", "octagonal"]
    assert client.get("/api/diagrams/x/describe").status_code == 400


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("what=picture&format=png", b"\x89PNG"),
        ("what=picture&diagram=1&format=html", b"<!"),
        ("what=concept&name=target&format=c45", b"PK"),
        ("what=examples", b"hs,bs"),
        ("what=space", b"Robots"),
        ("what=transcript", b'"""'),
    ],
)
def test_downloads(client, query, start):
    response = client.get(f"/api/download?{query}")
    assert response.content.startswith(start) and "attachment" in response.headers["content-disposition"]


def test_a_job_shows_progress_and_can_be_cancelled(client, monkeypatch):
    def endless(*_):
        for _ in range(2000):
            report("searching", 0.5)
            time.sleep(0.005)

    monkeypatch.setattr(AQ, "learn", endless)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(do, client, "learn", options={"maxstar": 77})
        while (client.get("/api/job").json()["job"] or {}).get("share") != 0.5:
            assert not answer.done()
        client.post("/api/cancel")
        assert answer.result()["error"]["cancelled"]
    assert client.get("/api/state").json()["model"] is None


def test_a_restart_loses_no_work(tmp_path):
    files, root = [File(orchard()[0], orchard()[1].encode())], tmp_path / "state"
    with running(root, files) as client:
        do(client, "rules", name="heavy", text="[weight>5]")
    for given, fresh, kept in (files, True, []), (files, False, ["heavy"]), ((), False, ["heavy"]):
        with running(root, given, fresh) as client:
            assert names(client) == kept
    with running(root, [File("other.csv", b"a,b\nx,y\ny,x\n")]) as client:
        assert names(client) == []
    assert os.name != "posix" or all(path.stat().st_mode & 0o077 == 0 for path in (root, *root.iterdir()))


def test_two_servers_keep_their_own_work(tmp_path):
    for restarted in False, True:
        with ExitStack() as stack:
            clients = []
            for name in "ab":
                clients.append(client := stack.enter_context(running(tmp_path)))
                if not restarted:
                    do(client, "space", text="Bit (2)\nx (0, 1)")
                    do(client, "rules", name=name, text="[x=1]")
            assert {name for client in clients for name in names(client)} == {"a", "b"}


def test_damaged_saved_work_is_reported_and_left_alone(tmp_path):
    with running(tmp_path) as client:
        do(client, "example", name="robots")
    [saved] = tmp_path.glob("*/workspace.json")
    saved.write_text("{")
    with running(tmp_path) as client:
        assert "could not be reopened" in client.get("/api/state").json()["notices"][0]
        do(client, "example", name="monk1")
    assert saved.read_text() == "{"

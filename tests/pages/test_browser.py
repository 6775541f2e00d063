"""`consensus browse`, and what it shows in the real Neo4j Browser."""

import json
import re
import webbrowser
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from reasoning_consensus.cypher.query_library import bind, library
from reasoning_consensus.store.local.home import Home
from tests.support.builders import question, trace

ID = "a&b #1 'é'"  # no link could carry it
LEASE = question(
    trace("YES", "f; g; d; r < f+g ! d; yes < r"),
    trace("YES", "f; g; r < f+g; yes < r"),
    trace("NO", "h; no < h"),
    id=ID,
)
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.querySelector(".filedrop")
        .dispatchEvent(new DragEvent("drop", {bubbles: true, dataTransfer}));
}"""
# Browser's security policy forbids the way that Playwright's own wait_for_function polls.
AWAIT_STYLE = """async patience => {
    for (; patience > 0 && !localStorage["neo4j.grass"]?.includes("Claim"); patience -= 50)
        await new Promise(resume => setTimeout(resume, 50));
}"""
PATIENCE = 120_000  # ms


@pytest.fixture
def opened(monkeypatch):
    links = []
    monkeypatch.setattr(webbrowser, "open", lambda link: links.append(link) or True)
    return links


@pytest.fixture
def home(request, cypher, store, monkeypatch):
    """Makes the shared server the local one, as it is for a user with no NEO4J_URI."""
    if request.config.getoption("--neo4j") == "container":
        pytest.skip("Needs the product's own server.")
    store.ingest(LEASE)
    [row] = cypher("SHOW SETTINGS 'server.directories.neo4j_home' YIELD value")
    root = Path(row["value"]).parent
    monkeypatch.delenv("NEO4J_URI")
    monkeypatch.delenv("NEO4J_PASSWORD")
    monkeypatch.setenv("CONSENSUS_HOME", str(root))
    return Home(root)


def browse(cli, arguments=f'"{ID}"'):
    return json.loads(cli(f"browse {arguments} --json").out)


def run(page):
    page.get_by_test_id("editor-Run").click()
    return page.get_by_test_id("frame").first


def drop(page, path):
    page.evaluate(DROP, [Path(path).name, list(Path(path).read_bytes())])


def fills(frame):
    """Each node's colour, by its caption."""
    return {
        " ".join(" ".join(node.locator("text").all_text_contents()).split()): node.locator(
            "circle.b-outline"
        ).get_attribute("fill")
        for node in frame.locator("g.node").all()
    }


def test_an_auditor_logs_in_sees_the_proof_and_runs_a_favourite(home, cli, chromium):
    found = browse(cli)
    with chromium.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page, hosts = context.new_page(), set()
        page.on("requestfinished", lambda request: hosts.add(urlsplit(request.url).hostname))

        page.goto(found["url"])
        page.get_by_test_id("password").fill(Path(found["password_file"]).read_text().strip())
        page.get_by_test_id("connect").click()
        page.evaluate(AWAIT_STYLE, PATIENCE)
        frame = run(page)
        expect(frame.locator("g.node")).to_have_count(10)

        assert fills(frame) == {
            "Fact: Claim f.": "#D3E8FA",
            "Fact: Claim g.": "#D3E8FA",
            "Fact: Claim d.": "#D3E8FA",
            "Reasoning: Claim r.": "#FDF0C4",
            "Conclusion: Claim yes.": "#D5F2DD",
            "Answer: YES": "#17663A",
            "AND ×2": "#FFFFFF",
            "so ×2": "#FFFFFF",
            "unless ×1": "#FFFFFF",
        }
        expect(frame.locator("g.relationship path[fill='#D61F1F']")).to_have_count(1)

        drop(page, found["favourites_file"])
        page.get_by_test_id("navigationFavorites").click()
        page.get_by_test_id("expandFolder-Consensus").click()
        expect(page.get_by_test_id("savedScriptsFolder-Consensus")).to_contain_text(
            list(library())[-1]
        )
        page.get_by_text("Set the parameters").click()
        names = {p.name for query in library().values() for p in query.parameters}
        expect(run(page).locator(".fa-check-square-o")).to_have_count(len(names))
        page.get_by_text("contested_questions").click()
        expect(run(page).get_by_test_id("frameContents")).to_contain_text(ID)

        page.get_by_test_id("navigationFavorites").click()
        drop(page, found["style_file"])
        expect(page.get_by_test_id("frame").first).to_contain_text("{name} ×{traces}")
        assert hosts == {"127.0.0.1"}


def test_it_opens_the_link_and_says_how_to_log_in(home, cli, opened):
    shown = cli(f'browse "{ID}"')

    assert opened == [browse(cli)["url"]]
    assert opened[0] in shown.out
    assert f"neo4j, with the password in {home.password_file}" in shown.out
    assert home.password() not in shown.out + shown.err
    assert "Style" not in shown.out
    assert cli("browse --no-open").status == 0
    assert len(opened) == 1


def test_its_queries_list_the_questions_and_draw_what_the_library_draws(home, cli, cypher):
    query = library()["consensus_graph"]

    assert cypher(browse(cli)["query"]) == cypher(query.cypher, **bind(query, {"id": ID})) != []
    assert [(row["id"], row["answer"]) for row in cypher(browse(cli, "")["query"])] == [(ID, "YES")]


def test_a_server_started_without_the_style_is_noticed(home, cli):
    conf = home.conf / "neo4j.conf"
    settings = conf.read_text()
    try:
        conf.write_text(settings.partition("browser.post_connect_cmd")[0])
        shown = cli("browse --no-open").out
    finally:
        conf.write_text(settings)

    assert f"drop {home.root / 'style.grass'} on the page, or run `consensus db stop`" in shown


def test_with_your_own_server_it_prints_the_query_or_links_to_your_browser(
    store, server, cli, opened
):
    store.ingest(LEASE)

    shown = cli(f'browse "{ID}"').out
    linked = browse(cli, f'"{ID}" --url http://localhost:7474/browser/')

    assert linked["query"] in shown
    assert "style.grass" in shown
    assert server.password not in shown
    assert opened == []
    assert parse_qs(linked["url"].removeprefix("http://localhost:7474/browser/?")) == {
        "dbms": [server.uri.replace("://", "://neo4j@")],
        "cmd": ["edit"],
        "arg": [linked["query"]],
    }


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ("mistyped", "mistyped"),
        ("waiting", "no proof to draw"),
        ("--collection default", "Give one"),
        ("--url localhost:7474", "--url takes a plain address"),
        ("--url http://[", "--url takes a plain address"),
    ],
)
def test_nothing_opens_on_bad_input(store, cli, opened, arguments, fault):
    store.ingest(question(id="waiting"))

    refused = cli(f"browse {arguments}")

    assert (refused.status, opened) == (2, [])
    assert fault in refused.err


def test_a_file_in_the_home_makes_its_server_read_only(tmp_path):
    home = Home(tmp_path)
    home.create()

    def setting():
        home.configure()
        return re.search(r"default_to_read_only=(.*)", (home.conf / "neo4j.conf").read_text())[1]

    assert setting() == "false"
    (tmp_path / "read-only").touch()
    assert setting() == "true"


def test_a_parameter_has_one_example_since_the_favourites_share_them():
    parameters = [p for query in library().values() for p in query.parameters]

    assert len({(p.name, p.example) for p in parameters}) == len({p.name for p in parameters})

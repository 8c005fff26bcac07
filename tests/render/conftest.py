import pytest
from playwright.sync_api import sync_playwright
from support import program, write

from benchcompare.render import render

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def show(browser):
    """Opens a result. Any request, dialog or console message fails the test."""
    surprises, pages = [], []

    def show(result, **options):
        url = write("report.html", render(result, "html")).absolute().as_uri()
        page = browser.new_page(offline=True, **options)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, surprises.append)
        page.on("request", lambda request: request.url.startswith(url) or surprises.append(request))
        page.goto(url)
        pages.append(page)
        return page

    yield show
    for page in pages:
        page.close()
    assert surprises == []

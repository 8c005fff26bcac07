import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from support import EXAMPLE, HOSTILE_NAMES, compared, frame, program, write

from benchcompare import compare, trends
from benchcompare.render import render

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
ROWS = "#kernels tbody tr"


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


@pytest.fixture
def example():
    return compare(EXAMPLE / "base", EXAMPLE / "head")


def names(page):
    return page.locator(f"{ROWS} th a").all_text_contents()


def test_it_reads_without_javascript(show, example):
    page = show(example, java_script_enabled=False)
    assert "FAIL" in page.inner_text("h1")
    assert page.locator("h2").first.inner_text().startswith("Recommendations that did not pay off")
    assert len(names(page)) == 8 and page.locator("figure svg").count() == 3
    expect(page.locator("#controls")).to_be_hidden()


def test_search_filter_and_sort_by_keyboard(show, example):
    page = show(example)
    page.get_by_label("search").fill("SOFT")
    assert names(page) == ["softmax_f32_8192"]
    page.get_by_label("search").fill("")
    page.select_option("[name=suite]", "tritonbench-rocm")
    page.select_option("[name=verdict]", "regressed")
    page.select_option("[name=payoff]", "paid off")
    assert names(page) == ["flash_attention_fwd"]
    for name in ("suite", "verdict", "payoff"):
        page.select_option(f"[name={name}]", "")
    page.get_by_role("button", name="head").focus()
    page.keyboard.press("Enter")
    assert names(page)[0] == "rope_bf16"
    page.keyboard.press("Enter")
    assert names(page)[0] == "matmul_f16_4096"  # 1.2 ms sorts above 775 us


def test_phone_width_and_dark(show, example):
    page = show(example, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(15, 19, 24)"
    assert (
        page.evaluate("getComputedStyle(document.querySelector('svg text')).fill") != "rgb(0, 0, 0)"
    )


def test_names_stay_text(show):
    page = show(compared(dict.fromkeys(HOSTILE_NAMES, 1), dict.fromkeys(HOSTILE_NAMES, (1, 2))))
    assert "<script>alert(1)</script>" in names(page) and page.locator("script").count() == 1


def test_ten_thousand_kernels_are_small_paged_and_linkable(show):
    base, head = np.random.default_rng(0).lognormal(12, 0.02, (2, 3, 10_000))
    result = compare(frame(base), frame(head * 1.1))
    assert len(render(result, "html").encode()) < 5_000_000
    page = show(result)
    assert len(names(page)) == 100
    page.get_by_label("search").fill("k9876")
    link = page.locator(f"{ROWS} a").get_attribute("href")
    page.goto(page.url + link)
    page.reload()
    expect(page.locator(link)).to_be_in_viewport()


def test_trends_draws_the_geomean_and_each_flagged_series(show):
    times = np.random.default_rng(0).lognormal(12, 0.005, (30, 4))
    times[12:, 1] *= 1.2
    page = show(trends(frame(times)))
    assert page.locator("figure b").all_text_contents() == ["Geomean of all kernels", "k001"]
    assert "at run 12" in page.inner_text("#series")

"""The page of `trends`, in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect
from support import HOSTILE_NAMES, frame, side

from benchcompare import record, trends
from benchcompare.render.views import trends_explorer


@pytest.fixture
def result():
    times = np.random.default_rng(0).lognormal(12, 0.005, (28, 60))
    times[12:, 1] *= 1.2
    times[-1, 2] *= 50
    times[-2, 59] = 123_450
    for night, row in enumerate(times):
        time = f"2026-02-{night + 1:02}T02:00Z"
        record(frame([row]), "store", commit=f"c{night:02}", time=time, machine="mi300x")
    return trends("store")


def test_the_summary_reads_without_javascript(show, result):
    page = show(result, java_script_enabled=False)
    assert page.locator("#standing a").all_text_contents() == ["k002", "k001"]
    assert "benchcompare bisect c11..c12" in page.inner_text("#standing")
    assert all(fact in page.inner_text(".facts") for fact in ("mi300x", "2026-02-01 to 2026-02-28"))
    expect(page.get_by_label("search")).to_be_hidden()


def test_an_unflagged_kernel_is_found_read_and_linked_by_keyboard(show, result):
    page = show(result)
    page.locator("#find").press("Enter")
    page.keyboard.type("K059")
    page.keyboard.press("Enter")
    expect(page.locator("#chosen h3")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#chosen output")).to_contain_text("123.45 us · c26 · 2026-02-27")
    page.reload()
    expect(page.locator("#chosen h3")).to_have_text("k059")
    expect(page.locator("#chosen .plot")).to_be_in_viewport()


def test_on_a_phone_in_the_dark_no_label_and_no_newest_run_is_clipped(show, result):
    page = show(result, viewport={"width": 340, "height": 700}, color_scheme="dark")
    page.locator("#standing a").first.click()
    chart = page.locator("#chosen .plot")
    expect(chart).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    box = chart.bounding_box()
    for label in chart.locator("text").filter(has_text="s").all():
        assert label.bounding_box()["x"] >= box["x"]
        assert label.evaluate("label => getComputedStyle(label).fill") != "rgb(0, 0, 0)"
    assert chart.locator(".runs").get_attribute("d").count("M") == 28


def test_names_stay_text(show):
    names = [*HOSTILE_NAMES, "</script><img src=x>", "<!--<script>"]
    page = show(trends(side("past", *(dict.fromkeys(names, 100 + n // 5 * 50) for n in range(10)))))
    assert page.locator("#list a").count() == len(names)
    page.locator("#list a", has_text="</script><img src=x>").click()
    expect(page.locator("#chosen h3")).to_have_text("</script><img src=x>")
    assert page.locator("img").count() == 0


def test_a_large_history_is_thinned_and_says_so(show, result, monkeypatch):
    monkeypatch.setattr(trends_explorer, "_MOST_VALUES", 600)
    page = show(result)
    assert "the latest 10 runs" in page.inner_text("#all")
    for kernel, runs in (("k001", 28), ("k003", 10)):
        page.locator("#list a", has_text=kernel).click()
        expect(page.locator("#chosen tbody tr")).to_have_count(runs)

from itertools import product

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from support import EXAMPLE, HOSTILE_NAMES, compared, frame

from benchcompare import compare
from benchcompare.render import render

ROWS = "#kernels tbody tr"


@pytest.fixture
def example():
    return compare(EXAMPLE / "base", EXAMPLE / "head")


def names(page):
    return page.locator(f"{ROWS} th a").all_text_contents()


def test_it_reads_without_javascript(show, example):
    page = show(example, java_script_enabled=False)
    assert "FAIL" in page.inner_text("h1")
    assert page.locator("h2").first.inner_text().startswith("Regressed")
    assert len(names(page)) == 8 and page.locator("figure svg").count() == 2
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
    for text in ("+21.1%", "regressed"):
        box = page.locator(ROWS).first.get_by_text(text, exact=True).bounding_box()
        assert box["x"] + box["width"] <= 360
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


def test_any_kernel_opens_to_its_runs_parameters_and_whole_error(show):
    log = "\n".join(
        ["nvcc -c kernel.cu", *["note: in instantiation"] * 40, "a.cu(3): error: no x", "end"]
    )
    base = pd.DataFrame({"run": [0, 1] * 2, "kernel": [*"aabb"], "M": 64, "ns": [100, 101, 50, 51]})
    page = show(compare(base, base.assign(ns=base.ns + 0.5, error=["", "", log, log])))
    assert "error: no x" in page.inner_text("#broken small")
    page.click("#broken a")
    assert page.inner_text(".opened pre") == log
    page.get_by_role("link", name="a", exact=True).click()
    opened = page.inner_text("#kernels .opened")
    assert "100 ns, 101 ns" in opened and "M=64" in opened and " to +" in opened


def test_the_link_holds_the_search_and_survives_back(show, example):
    page = show(example)
    page.keyboard.press("Tab"), page.keyboard.press("Enter")
    page.keyboard.type("tritonbench-rocm/ lost gain")
    assert names(page) == ["flash_attention_fwd"] and "geomean +21.1%" in page.inner_text("#shown")
    page.get_by_label("search").fill("")
    page.select_option("[name=verdict]", "improved")
    page.get_by_role("button", name="head").click()
    page.reload()
    assert names(page) == ["gemm_bias_gelu"] and page.locator("[aria-sort]").inner_text() == "head"
    page.select_option("[name=verdict]", "regressed")
    page.go_back()
    assert names(page) == ["gemm_bias_gelu"]
    page.click("#regressed a")
    assert page.inner_text("#shown").startswith("showing 1 of 1")


def test_show_more_keeps_the_place_and_printing_keeps_every_row(show):
    base, head = np.random.default_rng(0).lognormal(12, 0.01, (2, 1, 700))
    page = show(compare(frame(base), frame(head)))
    page.click("#more")
    assert page.evaluate("document.activeElement.textContent") == names(page)[100]
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(names(page)) == 700


def test_a_sweep_has_a_heat_map_and_change_against_size(show):
    base = pd.DataFrame(product(["f8", "f16"], [64, 128, 256, 512]), columns=["dtype", "M"])
    base = base.assign(kernel="gemm", ns=100.0)
    page = show(compare(base, base.assign(ns=np.where(base.dtype == "f8", 100 + base.M / 4, 100))))
    assert "Change against M" in page.locator("figure b").all_text_contents()
    assert page.locator(".heat tbody tr").last.locator("> *").all_text_contents() == [
        "512",
        "+128.0%",
        "+0.0%",
    ]
    page.get_by_label("search").fill("M=64")
    assert len(names(page)) == 2


def test_a_notebook_shows_the_report(browser, example):
    assert len(repr(example)) < 120 and "FAIL" in repr(example)
    page = browser.new_page(offline=True)
    page.set_content(example._repr_html_())
    report = page.frame_locator("iframe")
    report.get_by_label("search").fill("rope")
    expect(report.locator("#shown")).to_contain_text("1 of 1")
    report.get_by_role("link", name="What to do next").click()
    expect(report.locator("h1")).to_contain_text("FAIL")
    page.close()

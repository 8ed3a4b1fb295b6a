"""The report page in Firefox, which Playwright drives only in a build of its own."""

import base64
import re
import shutil
import socket
import subprocess
from collections import Counter
from functools import cache

import numpy as np
import pytest

import heldout

UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"
THEMES = {"dark": 0, "light": 1}  # as Firefox's setting numbers them


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    marionette = pytest.importorskip("marionette_driver.marionette")
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        pytest.skip("there is no firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = marionette.Marionette(
        bin=path,
        port=port,
        headless=True,
        app_args=["--remote-allow-system-access"],  # to set the theme
        workspace=str(tmp_path_factory.mktemp("firefox")),
        gecko_log=str(tmp_path_factory.mktemp("log")),
    )
    try:
        browser.start_session()
        yield browser
    finally:
        browser.cleanup()


@pytest.fixture(scope="module")
def opened(firefox, tmp_path_factory):
    """Opens a run's page, and gives a function that evaluates an expression in it."""

    @cache
    def saved(run):
        file = tmp_path_factory.mktemp("page") / "report.html"
        run.save(file)
        return file

    def visit(run, width=1200, theme="light"):
        firefox.set_pref("layout.css.prefers-color-scheme.content-override", THEMES[theme])
        firefox.set_window_rect(width=width, height=900)
        firefox.navigate(saved(run).as_uri())
        return lambda script: firefox.execute_script(f"return {script}", sandbox=None)

    return visit


@pytest.fixture(scope="module")
def gated(two_models):
    gate = {"by": np.arange(400) % 2, "require": ["auc(strong)>0.6", "auc(coarse)>0.95"]}
    return heldout.score(**two_models, **gate, metrics=["auc", "f1", "brier"])


@pytest.mark.parametrize("theme", THEMES)
def test_axe_finds_no_barrier_and_the_charts_follow_the_theme(opened, firefox, gated, theme):
    axe = pytest.importorskip("axe_playwright_python.base").AXE_SCRIPT
    evaluate = opened(gated, theme=theme)
    evaluate(UNFOLD)
    firefox.execute_script(axe, sandbox=None)
    assert evaluate("axe.run().then(found => found.violations.map(each => each.id))") == []
    inks = evaluate("[...document.querySelectorAll('svg text')].map(t => getComputedStyle(t).fill)")
    assert {int(part) > 130 for part in re.findall(r"\d+", " ".join(inks))} == {theme == "dark"}


def test_the_keyboard_moves_the_slider_to_the_datas_own_counts(opened, firefox, gated, two_models):
    from marionette_driver.keys import Keys

    evaluate = opened(gated)
    firefox.find_element("id", "threshold").send_keys(Keys.ARROW_LEFT * 7)
    cut, found = (
        float(evaluate(f"document.querySelector('[data-show={name}]').textContent"))
        for name in ("threshold", "tp")
    )
    assert cut < 0.5
    assert found == (two_models["scores"]["strong"][two_models["truth"] == "yes"] >= cut).sum()


def test_a_narrow_window_holds_the_page_and_says_what_runs_off_it(opened, many_classes):
    evaluate = opened(many_classes(19)[0], width=500)  # the narrowest that Firefox allows
    evaluate(UNFOLD)
    evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert evaluate("document.documentElement.scrollWidth") <= 500
    assert "→" in evaluate("document.querySelector('.heat .cue:not([hidden])').textContent")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="there is no pdftotext on PATH")
def test_every_figure_reaches_the_paper(opened, firefox, many_classes):
    evaluate = opened(many_classes(19)[0])
    figures = evaluate("[...document.querySelectorAll('td small')].map(each => each.textContent)")
    a4 = {"page": {"width": 21, "height": 29.7}, "shrinkToFit": False}
    pdf = base64.b64decode(firefox._send_message("WebDriver:Print", a4, key="value"))
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=pdf).decode()
    assert len(figures) > 100
    assert not Counter(figures) - Counter(re.findall(r"\S+ to \S+|\S+", text))

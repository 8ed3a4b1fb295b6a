"""The report page, driven in Chromium."""

import re
import shutil
from contextlib import contextmanager

import numpy as np
import pytest

import heldout

A4_WIDTH = 688  # pixels between the margins
RATES = ("sensitivity", "specificity", "precision", "npv")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def opened(browser, tmp_path_factory):
    """Opens a run's page, and fails if the page reports an error or asks for anything."""
    files = {}

    @contextmanager
    def visit(run, width=1200, **options):
        if run not in files:
            files[run] = tmp_path_factory.mktemp("page") / "report.html"
            run.save(files[run])
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        events = []
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.message))
        page.on("request", lambda request: events.append(request.url))
        page.goto(files[run].as_uri())
        yield page
        page.close()
        assert events == [files[run].as_uri()]

    return visit


def shown(page):
    return dict(
        page.eval_on_selector_all(
            "[data-show]", "fields => fields.map(f => [f.dataset.show, f.textContent])"
        )
    )


def test_every_page_fits_a_phone_and_its_links_lead_somewhere(opened, any_run):
    with opened(any_run, width=360) as page:
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
        links = page.eval_on_selector_all("nav a", "all => all.map(a => a.hash.slice(1))")
        assert len(ids) == len(set(ids))
        assert "methods" in links
        assert set(links) <= set(ids)


@pytest.mark.parametrize("model", ["strong", "coarse"])
def test_the_sliders_figures_equal_those_of_the_threshold_option(opened, binary, two_models, model):
    with opened(binary) as page:
        page.select_option("#slider-model", model)
        assert shown(page)["threshold"] == "0.5"
        last = int(page.get_attribute("#threshold", "max"))
        for step in (0, last // 4, last // 2, last - 1, last):
            page.fill("#threshold", str(step))
            figures = shown(page)
            run = heldout.score(**two_models, threshold=figures["threshold"], interval="none")
            (tn, fp), (fn, tp) = next(t.counts for t in run.results.confusion if t.model == model)
            assert [float(figures[name]) for name in ("tp", "fp", "fn", "tn")] == [tp, fp, fn, tn]
            for rate in RATES:
                value = run.estimate(rate, model).value
                assert figures[rate] == ("–" if np.isnan(value) else f"{value:.3f}")


def test_the_keyboard_moves_the_point_along_the_curve(opened, binary):
    on_curve = """() => {
        const point = document.getElementById("roc-point");
        const at = new DOMPoint(point.cx.baseVal.value, point.cy.baseVal.value);
        const lines = [...document.querySelectorAll("#figure-roc path")];
        const colour = getComputedStyle(point).stroke;
        const own = lines.filter(line => getComputedStyle(line).stroke === colour);
        return [own.some(line => line.isPointInStroke(at)), at.x, at.y];
    }"""
    with opened(binary) as page:
        page.select_option("#slider-model", "coarse")
        page.focus("#threshold")
        places = set()
        for key in ("Home", *["PageUp"] * 8, "End"):
            page.keyboard.press(key)
            is_on_curve, *place = page.evaluate(on_curve)
            assert is_on_curve
            places.add(tuple(place))
        assert len(places) > 5


def test_a_statistic_is_explained_on_focus_and_on_hover(opened, binary):
    with opened(binary) as page:
        term = page.locator("#ranking .term").first
        for show in (term.focus, term.hover):
            show()
            assert page.inner_text("#tip") == binary.results.metrics["auc"].explanation
            assert page.is_visible("#tip")
            page.keyboard.press("Escape")
            assert page.is_hidden("#tip")


def test_names_stay_text(opened, awkward):
    with opened(awkward) as page:
        assert page.locator("#intruder").count() == 0
        for place in ("#ranking table", "#slider-model", "#figure-roc .legend", "#segments table"):
            assert '</script><b id="intruder">x</b>' in page.locator(place).first.text_content()
        assert "$5 & $6" in page.text_content("#figure-estimates svg")


def test_a_comparison_has_its_models_methods_and_command(opened, compared):
    with opened(compared) as page:
        assert "logistic ranks first" in page.inner_text("#verdict")
        assert page.locator("#models pre").count() >= 2
        methods = page.inner_text("#methods")
        for part in ("303 rows", "5-fold", "seed was 0", "jackknife score interval", "Holm"):
            assert part in methods
        assert compared.results.command in methods


def test_printing_unfolds_every_section(opened, compared):
    with opened(compared) as page:
        folded = page.locator("details:not([open])")
        before = folded.count()
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert before > folded.count() == 0
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert folded.count() == before


def test_a_deep_tree_wraps_beneath_its_branch_in_print(opened, compared):
    starts = """line => {
        const letters = new Range(), text = line.firstChild, depth = text.data.search(/[^| ]/);
        letters.setStart(text, depth);
        letters.setEnd(text, text.length - 1);
        return [...letters.getClientRects()].map(box => box.left);
    }"""
    with opened(compared, width=350) as page:
        page.emulate_media(media="print")
        first, *wrapped = page.locator("#models pre span", has_text="|   |   ").last.evaluate(
            starts
        )
        assert min(wrapped) >= first


def test_the_slider_keeps_its_place_when_the_model_changes(opened, binary):
    with opened(binary) as page:
        page.fill("#threshold", "40")
        before = shown(page)
        page.select_option("#slider-model", "coarse")
        assert float(shown(page)["threshold"]) == pytest.approx(
            float(before["threshold"]), abs=0.03
        )
        assert shown(page)["threshold"] != "0.5"
        page.select_option("#slider-model", "strong")
        assert shown(page) == before


def test_nothing_is_lost_or_tiny_in_print(opened, many_classes):
    figures = "all => all.map(cell => cell.textContent).sort()"
    with opened(many_classes(19)[0]) as page:
        before = page.eval_on_selector_all("td", figures)
        tables = page.locator("table").count()
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        page.emulate_media(media="print")
        page.set_viewport_size({"width": A4_WIDTH, "height": 900})
        assert page.eval_on_selector_all("td:visible", figures) == before
        assert page.evaluate("document.documentElement.scrollWidth") == A4_WIDTH
        sizes = "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))"
        assert min(page.eval_on_selector_all("td, th, small", sizes)) * 0.75 > 6.5  # points
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert page.locator("table").count() == tables


def test_a_phone_says_where_numbers_run_off_the_screen(opened, compared):
    with opened(compared, width=360) as page:
        sideways = page.locator("#models .cue", has_text="→")
        sideways.first.wait_for(state="visible", timeout=5000)
        page.set_viewport_size({"width": 1200, "height": 900})
        sideways.first.wait_for(state="hidden", timeout=5000)


@pytest.mark.parametrize("forced", [False, True])
def test_the_dark_theme_has_light_labels_on_its_charts(opened, binary, forced):
    with opened(binary, color_scheme="light" if forced else "dark") as page:
        session = page.context.new_cdp_session(page)
        session.send("Emulation.setAutoDarkModeOverride", {"enabled": forced})
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        inks = page.eval_on_selector_all(
            "svg text", "all => all.map(t => getComputedStyle(t).fill)"
        )
        assert max(map(int, re.findall(r"\d+", paper))) < 50
        assert min(map(int, re.findall(r"\d+", " ".join(inks)))) > 130


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_barrier(opened, two_models, theme):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    gate = {"by": np.arange(400) % 2, "require": ["auc(strong)>0.6", "auc(coarse)>0.95"]}
    run = heldout.score(**two_models, **gate, metrics=["auc", "f1", "brier"], threshold="youden")
    with opened(run, color_scheme=theme) as page:
        assert "cross-fitted" in page.inner_text(".explorer")
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        found = axe.run(page)
        assert found.violations_count == 0, found.generate_report()


def test_the_page_does_not_grow_with_the_rows(tmp_path):
    rng = np.random.default_rng(0)
    sizes = []
    for rows in (10_000, 100_000):
        scores = rng.random(rows)
        run = heldout.score(truth=rng.random(rows) < scores, scores=scores, metrics="auc")
        run.save(tmp_path / "report.html")
        sizes.append((tmp_path / "report.html").stat().st_size)
    assert sizes[1] < min(1.3 * sizes[0], 500_000)

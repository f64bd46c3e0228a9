"""The page in Chromium and in Firefox."""

from xml.etree import ElementTree

import numpy as np
import pytest
from selenium.webdriver import Keys

from tests.report import browsers

OPEN_CARD = "dialog[open] h3"
only_chromium = pytest.mark.parametrize("browser", ["chromium"], indirect=True, scope="module")


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, downloads):
    with getattr(browsers, request.param)(downloads) as driver:
        driver.set_window_size(1200, 800)
        yield driver


@pytest.fixture
def visit(browser):
    """Open a run's report. An error in its scripts then fails the test."""
    pages = []

    def open_page(run):
        pages.append(browsers.Page(browser, run.page))
        return pages[-1]

    yield open_page
    assert not pages[-1].errors
    if browser.name == "chrome":  # It also logs what the page's security policy refused.
        assert not browser.get_log("browser")


def search(page, text):
    page.click("[name=clear]")
    page.one("[name=text]").send_keys(text)
    return page.ranks()


def test_every_path_and_figure_shows_and_names_stay_text(run, cohort, visit):
    page, paths, genes = visit(run), run.table("paths"), set(cohort.paths["gene"].dropna())
    assert page.ranks() == paths["rank"].tolist()
    assert set(page.texts("#network .snp")) == set(paths["snp"])
    widths = page.each("figure img", "it.naturalWidth")
    assert len(widths) >= 7
    assert all(widths)
    assert "<i>FLC</i>" in genes
    assert genes | {"</script>{{ 7*7 }}"} <= set(page.texts("#path-table td"))
    assert "<img src=x onerror=alert(1)>" in page.one("h1").text
    assert "FLC" not in page.texts("i")
    assert "amygdala" not in page.texts("b")
    assert page.driver.title == "results · genopath report"


def test_findings_lead_to_their_evidence_and_back(run, visit):
    page, signal = visit(run), run.table("signals").query("candidates == '<i>FLC</i>'").iloc[0]
    page.click("#cause-table button", "<i>FLC</i>")
    assert "→ <i>FLC</i> → disease" in page.one(OPEN_CARD).text
    page.click("dialog a")
    assert not page.all(OPEN_CARD)
    assert page.focused.text.startswith(f"disease, signal {signal['signal']}: chr{signal['chrom']}")
    assert "<i>FLC</i>" in page.texts(".signal:focus svg .candidate")
    page.driver.back()
    page.until(lambda: page.all(OPEN_CARD))


def test_any_row_opens_its_evidence(crowded, visit):
    page, last = visit(crowded), crowded.table("paths").iloc[-1]
    page.click("#path-table tbody tr:last-child td:nth-child(2)")
    assert page.one(OPEN_CARD).text.startswith(last["chain"].replace(">", "→"))
    assert len(page.all("dialog .trend")) == 3
    page.click(".close")
    page.until(lambda: not page.all(OPEN_CARD))


def test_a_heading_sorts_the_whole_table_and_a_second_click_reverses(crowded, visit):
    page, paths = visit(crowded), crowded.table("paths").set_index("rank")
    for descending in (False, True):
        page.click("#path-table th button", "SNP p")
        shown = paths.loc[page.ranks(), "snp_phenotype_p"].tolist()
        assert shown == sorted(paths["snp_phenotype_p"], reverse=descending)
    page.click("#path-table th button", "Position")
    places = paths.loc[page.ranks(), ["chrom", "pos"]].astype(int).to_numpy().tolist()
    assert places == sorted(places)
    page.click("#gene-table th button", "Effect")
    effects = page.each("#gene-table td:nth-child(4)", "+it.dataset.value")
    assert effects == sorted(crowded.table("edges/gene_phenotype")["effect"], reverse=True)


def test_search_takes_words_and_whole_chromosomes(crowded, visit):
    page, paths = visit(crowded), crowded.table("paths").set_index("rank")
    fat = paths["phenotype"].str.contains("total_fat")
    assert search(page, "Total fat") == paths.index[fat].tolist() != []
    assert search(page, "chr11") == paths.index[paths["chrom"] == "11"].tolist() != []
    assert search(page, "chr1 fat") == paths.index[fat & (paths["chrom"] == "1")].tolist() != []
    assert search(page, "zzz") == []
    assert not page.all(".node")


def test_filters_add_up_and_back_restores_each_with_its_control(crowded, visit):
    page, paths = visit(crowded), crowded.table("paths").set_index("rank")
    best = paths.dropna(subset="gene").iloc[0]
    through = paths[paths["gene"] == best["gene"]]
    page.one("[name=kind]").send_keys(Keys.DOWN)
    page.click(".node", best["gene"])
    page.click(".node", best["snp"])
    assert page.ranks() == through.index[through["snp"] == best["snp"]].tolist()
    assert page.texts(".chip") == ["Through a gene", best["gene"], best["snp"]]

    page.driver.back()
    page.until(lambda: page.ranks() == through.index.tolist())
    page.click("nav a", "Methods")
    page.driver.get("about:blank")
    page.driver.back()
    page.until(lambda: page.ranks() == through.index.tolist())
    assert page.one("[name=kind]").get_property("value") == "gene"
    page.driver.execute_script("history.go(-3)")
    page.until(lambda: len(page.ranks()) == len(paths))
    assert page.one("[name=kind]").get_property("value") == ""


def test_a_crowded_network_stays_legible_and_in_view(crowded, visit):
    page, paths = visit(crowded), crowded.table("paths")
    assert "there may be more" in crowded.text("findings")
    assert set(page.texts(".node.phenotype")) == set(paths["phenotype"])
    for kind in (".snp, .node.bundle", ".gene", ".phenotype"):
        spans = page.each(f".node{kind}", "[it.getBBox().y, it.getBBox().y + it.getBBox().height]")
        assert 0 < len(spans) <= 40
        assert (np.diff(np.ravel(sorted(spans))) >= 0).all(), "labels overlap"
    page.click("[name=everything]")
    snps = page.texts(".node.snp")
    assert len(snps) == paths["snp"].nunique()
    page.click(".node.snp", snps[-1])
    assert page.each("#network", "it.getBoundingClientRect().top > 0") == [True]
    assert page.focused.text == snps[-1]


def test_the_keyboard_walks_a_chain_filters_and_opens_evidence(chained, visit):
    page, paths = visit(chained), chained.table("paths")
    page.click("[name=clear]")
    page.press(Keys.TAB)
    walked = [page.focused.text]
    for _ in range(3):
        page.press(Keys.RIGHT)
        walked.append(page.focused.text)
    assert [name.split(": ")[0] for name in walked[1:]] == ["layer1", "expression", "trait"]
    assert set(walked) <= set(page.texts(".node.traced"))
    page.press(Keys.LEFT, Keys.ENTER)
    ranks = paths.loc[paths["gene"] == walked[2].split(": ")[1], "rank"].tolist()
    assert page.ranks() == ranks
    assert page.focused.get_attribute("aria-pressed") == "true"

    opener = page.one("#path-table tbody tr:not([hidden]) button")
    opener.send_keys(Keys.ENTER)
    assert len(page.all("dialog[open] .trend")) == 4
    page.press(Keys.ESCAPE)
    page.until(lambda: page.driver.execute_script("return !history.state.card"))
    assert page.focused == opener
    assert page.ranks() == ranks


def test_print_keeps_the_filters_the_headings_and_the_evidence(crowded, visit):
    page, paths = visit(crowded), crowded.table("paths")
    search(page, "ldl")
    page.click("#path-table th button", "Rank")
    sheets, shown = page.printed(), paths["phenotype"].str.contains("ldl").sum()
    assert f"{shown}of{len(paths)}paths,filteredby“ldl”" in "".join(sheets).replace("ﬁ", "fi")
    with_rows = [sheet for sheet in sheets if sheet.count("000gene") > 1]
    assert len(with_rows) > 1
    assert all("SNPPositionGenePhenotypeScore" in sheet for sheet in with_rows)
    assert "".join(sheets).count("AssociationE") == 6  # each card's table
    assert "".join(sheets).count("λ=") == 2


def test_a_figure_is_saved_as_an_svg_that_stands_alone(run, visit, downloads):
    page, file = visit(run), downloads / "Network.svg"
    file.unlink(missing_ok=True)
    page.click("#paths .save")
    page.until(lambda: file.exists() and file.read_bytes().endswith(b"</svg>"))
    svg = ElementTree.parse(file).getroot()
    assert "<i>FLC</i>" in set(svg.itertext())
    assert "rgb(0, 114, 178)" in {element.get("stroke") for element in svg}


@only_chromium
def test_a_dark_phone_has_legible_figures_and_no_sideways_scroll(run, visit, browser):
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    dark = [{"name": "prefers-color-scheme", "value": "dark"}]
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": dark})
    try:
        page = visit(run)
        assert page.each("html", "it.scrollWidth") <= [360]
        assert page.each("body", "getComputedStyle(it).backgroundColor") == ["rgb(22, 26, 30)"]
        page.click("#path-table tbody button")
        size = "parseFloat(getComputedStyle(it).fontSize) * it.getScreenCTM().a"
        assert min(page.each("svg text", size)) >= 10.9
        assert min(page.each("figure img", "it.width / it.naturalWidth")) >= 0.85
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})

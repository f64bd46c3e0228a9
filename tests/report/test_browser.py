"""The page in headless Chromium, offline."""

import shutil

import numpy as np
from playwright.sync_api import expect

from genopath.formats.results import write_table
from tests.report.runs import Run

ROWS = "#path-table tbody tr:not(.group)"


def column(page, title):
    titles = page.locator("#path-table thead th").all_inner_texts()
    return page.locator(f"{ROWS} td:nth-child({titles.index(title) + 1})").all_inner_texts()


def ranks(page):
    return sorted(map(int, column(page, "Rank")))


def test_every_path_and_figure_shows(run, visit):
    page, paths = visit(run.page), run.table("paths")
    assert ranks(page) == paths["rank"].tolist()
    expect(page.locator("#network .node.snp")).to_have_count(paths["snp"].nunique())
    widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) >= 10
    assert all(widths)


def test_the_page_is_no_wider_than_a_phone(run, visit):
    page = visit(run.page)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_stay_text(run, cohort, visit):
    page, genes = visit(run.page), set(cohort.paths["gene"].dropna())
    assert "<i>FLC</i>" in genes
    assert genes <= set(column(page, "Gene"))
    assert "</script>{{ 7*7 }}" in column(page, "Phenotype")
    assert "<img src=x onerror=alert(1)>" in page.locator("h1").inner_text()
    page.locator("#network .node.gene", has_text="<i>FLC</i>").hover()
    expect(page.locator("#tooltip")).to_contain_text("<i>FLC</i>")
    assert "FLC" not in page.locator("i").all_text_contents()
    assert "amygdala" not in page.locator("b").all_text_contents()


def test_a_heading_sorts_by_number_and_a_second_click_reverses(run, visit):
    page, paths = visit(run.page), run.table("paths").set_index("rank")
    page.select_option("#grouping select", label="nothing")
    for descending in (False, True):
        page.locator("#path-table").get_by_role("button", name="SNP p").click()
        shown = paths.loc[map(int, column(page, "Rank")), "snp_phenotype_p"].tolist()
        assert shown == sorted(paths["snp_phenotype_p"], reverse=descending)


def test_other_tables_sort_too(run, visit):
    table = visit(run.page).locator("#genes table").last
    table.get_by_role("button", name="Effect").click()
    shown = [
        float(cell.get_attribute("data-value")) for cell in table.locator("td:nth-child(5)").all()
    ]
    assert shown == sorted(run.table("edges/gene_phenotype")["effect"], reverse=True)


def test_paths_are_grouped_by_gene_or_by_locus(run, visit):
    page, paths = visit(run.page), run.table("paths")
    headings = page.locator("#path-table tr.group")
    expect(headings).to_have_count(paths["gene"].nunique(dropna=False))
    page.select_option("#grouping select", label="locus")
    expect(headings).to_have_count(paths["snp"].nunique())


def test_filters_narrow_the_table_and_the_network_together(run, visit):
    page, paths = visit(run.page), run.table("paths")
    snp = paths["snp"].iloc[0]
    page.get_by_label("Search").fill(snp.upper())
    assert ranks(page) == paths.loc[paths["snp"] == snp, "rank"].tolist()
    expect(page.locator("#network .node.snp")).to_have_text([snp])
    page.get_by_label("Search").fill("<i>flc")
    assert "<i>FLC</i>" in column(page, "Gene")
    page.get_by_label("Search").fill("no such gene")
    expect(page.locator(f"{ROWS}, #network .node")).to_have_count(0)
    page.get_by_role("button", name="Clear").click()
    expect(page.locator(ROWS)).to_have_count(len(paths))

    page.select_option("[name=phenotype]", "disease")
    page.select_option("[name=kind]", "direct")
    direct = paths[(paths["phenotype"] == "disease") & paths["gene"].isna()]
    assert ranks(page) == direct["rank"].tolist() != []


def test_a_node_traces_its_paths_on_hover_and_keeps_them_on_click(run, visit):
    page, paths = visit(run.page), run.table("paths")
    own, node = paths[paths["gene"] == "=1+1"], page.locator("#network .node.gene", has_text="=1+1")
    node.hover()
    assert set(page.locator("#network .snp.traced").all_text_contents()) == set(own["snp"])
    node.click()
    assert ranks(page) == own["rank"].tolist()


def test_a_thousand_paths_stay_legible(run, cohort, visit, tmp_path):
    many = Run(
        run.config | {"results": shutil.copytree(run.results, tmp_path / "many"), "rois": []}
    )
    genes, rng = cohort.genes["gene"].to_numpy(), np.random.default_rng(1)
    snps = cohort.genotypes.variants["snp"].to_numpy()
    paths = run.table("paths").dropna(subset="gene").sample(1000, replace=True, random_state=rng)
    paths = paths.assign(rank=range(1, 1001), score=np.linspace(1, 0.1, 1000))
    paths = paths.assign(snp=rng.choice(snps, 1000), gene=rng.choice(genes, 1000))
    write_table(paths, many.results / "paths.tsv")
    page = visit(many.reported().page)

    assert "there may be more" in many.text("findings")
    expect(page.locator(ROWS)).to_have_count(1000)
    for kind in ("snp", "gene", "phenotype"):
        spans = page.locator(f"#network .node.{kind}").evaluate_all(
            "all => all.map(node => node.getBBox()).map(box => [box.y, box.y + box.height])"
        )
        assert 0 < len(spans) <= 40
        assert (np.diff(np.ravel(sorted(spans))) >= 0).all(), "labels overlap"
    page.get_by_label("Draw every path").check()
    expect(page.locator("#network .node.snp")).to_have_count(paths["snp"].nunique())
    page.locator("[name=score]").fill("0.5")
    expect(page.locator(ROWS)).to_have_count(int((paths["score"].round(6) >= 0.5).sum()))

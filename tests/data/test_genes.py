import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genopath.data.groups import snp_groups_from_genes
from tests.data.example import GENES, contents, dropped


def lines(genes, pattern):
    return "".join(
        pattern.format(g=gene, zero=gene.start - 1) + "\n" for gene in genes.itertuples()
    )


def gtf(genes):
    attributes = 'gene_id "{g.Index}.12"; gene_name "{g.symbol}"; level 2;'
    gene = "chr{g.chrom}\tHAVANA\tgene\t{g.start}\t{g.end}\t.\t+\t.\t" + attributes
    on_y = gene.replace("{g.chrom}", "Y").replace(".12", ".12_PAR_Y")
    return "##format: gtf\n" + lines(genes[-1:], on_y) + lines(genes, gene)


def gtf_of_exons(genes):
    exon = '{g.chrom}\tx\texon\t%s\t%s\t.\t+\t.\tgene_id "{g.Index}"; gene_name "{g.symbol}";'
    return lines(genes, exon % (("{g.end}",) * 2)) + lines(genes, exon % (("{g.start}",) * 2))


def gff3(genes):
    gene = (
        "{g.chrom}\te\tncRNA_gene\t{g.start}\t{g.end}\t.\t-\t.\tID=gene:{g.Index};Name={g.symbol}"
    )
    transcript = "{g.chrom}\te\tmRNA\t1\t99999\t.\t-\t.\tID=t{g.start};Parent=gene:{g.Index}"
    return "##gff-version 3\n" + lines(genes, f"{gene}\n{transcript}\n###") + "##FASTA\n>1\nACGT\n"


def biomart(genes):
    names = ["Gene name", "Chromosome/scaffold name", "Gene start (bp)", "Gene end (bp)"]
    return genes.set_axis(names, axis=1).rename_axis("Gene stable ID").to_csv()


FORMS = {
    "gencode.gtf": gtf,
    "exons.gtf": gtf_of_exons,
    "ensembl.gff3": gff3,
    "biomart.csv": biomart,
    "reversed.csv": lambda genes: genes.assign(start=genes.end, end=genes.start).to_csv(),
    "floats.csv": lambda genes: genes.astype({"start": float, "end": float}).to_csv(),
    "plink_codes.csv": lambda genes: genes.replace({"chrom": {"X": "23"}}).to_csv(),
}


def pairs(frame):
    return set(frame.itertuples(index=False, name=None))


@pytest.mark.parametrize("name", FORMS)
def test_the_form_of_the_annotation_changes_no_byte(example, name):
    cohort = example.prepare(genes=example.write(name, FORMS[name](example.genes)))
    assert contents(cohort) == contents(example.prepare(genes=example.genes))
    assert cohort.genes.to_dict("list") == example.genes.reset_index().to_dict("list")


def test_bed_counts_from_zero(example):
    text = "track name=genes\n" + lines(
        example.genes, "chr{g.chrom}\t{zero}\t{g.end}\t{g.Index}\t0\t+"
    )
    cohort = example.prepare(genes=example.write("genes.bed", text))
    expected = example.genes.reset_index().drop(columns="symbol")
    assert cohort.genes.drop(columns="symbol").to_dict("list") == expected.to_dict("list")


def test_measured_genes_keep_their_names_whether_versioned_or_symbols(example):
    names = [f"{GENES[0]}.3", "Lpl", "unknown", *GENES[3:]]
    expression = example.expression.set_axis(pd.Index(names, name="gene"))
    cohort = example.prepare(expression=expression, genes=example.genes)
    starts = cohort.genes.set_index("gene")["start"]
    assert starts[names[:2] + [GENES[2]]].tolist() == [1000, 1500, 5500]
    assert len(starts) == 7
    assert pd.isna(starts["unknown"])
    assert "lacks 1 of the 6 measured genes" in cohort.summary["notes"][0]


def test_a_table_of_proteins_and_their_genes_places_whichever_were_measured(example):
    proteins = pd.Index([f"P{i}" for i in range(6)], name="protein")
    genes = example.genes.reset_index().set_axis(proteins)
    for expression in (example.expression, example.expression.set_axis(proteins)):
        placed = example.prepare(expression=expression, genes=genes).layer_genes("expression")
        assert placed["start"].tolist() == example.genes["start"].tolist()


def test_an_annotation_with_none_of_the_genes_stops(example):
    genes = example.genes.rename(index=lambda name: name.replace("ENSG", "ENSMUSG"))
    example.stops("genes.tsv", '"ENSMUSG00000000000"', f'"{GENES[0]}"', genes=genes)


@pytest.mark.parametrize("names", [["NC_01", "NC_02", "NC_23"], ["I", "II", "X"]])
def test_an_annotation_with_none_of_the_chromosomes_stops(example, names):
    genes = example.genes.replace({"chrom": dict(zip("12X", names, strict=True))})
    example.stops("genes.tsv", f'"{names[0]}"', '"1"', genes=genes)


def test_23_is_an_autosome_if_the_annotation_has_more(example):
    example.markers["chrom"] = example.markers.chrom.replace("X", "23")
    genes = example.genes.assign(chrom=["1", "1", "1", "29", "X", "23"])
    cohort = example.prepare(genes=genes)
    assert cohort.markers["chrom"].iloc[-1] == "23"
    assert ("rs10", GENES[5]) in pairs(cohort.snp_groups)


def test_snps_join_the_genes_that_hold_them_or_the_nearest_in_the_window(example):
    inside = {(0, 0), (1, 0), (1, 1), (2, 1), (6, 3), (7, 3), (10, 5)}
    for window, near in [(0, set()), (500, {(4, 2), (5, 2), (9, 5)})]:
        groups = example.prepare(genes=example.genes, gene_window=window).snp_groups
        assert pairs(groups) == {(f"rs{snp}", GENES[gene]) for snp, gene in inside | near}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.integers(1, 40), min_size=1, max_size=12),
    st.lists(st.tuples(st.integers(1, 40), st.integers(0, 12)), min_size=1, max_size=6),
    st.integers(0, 8),
)
def test_snp_groups_agree_with_a_search_of_all_genes(positions, spans, window):
    markers = pd.DataFrame({"chrom": "1", "pos": sorted(positions)})
    markers["snp"] = markers.index.astype(str)
    starts, lengths = np.transpose(spans)
    genes = pd.DataFrame({"chrom": "1", "start": starts, "end": starts + lengths})
    genes["gene"] = genes.index.astype(str)
    expected = set()
    for snp in markers.itertuples():
        gaps = [(max(g.start - snp.pos, snp.pos - g.end, 0), g.gene) for g in genes.itertuples()]
        expected |= {(snp.snp, gene) for gap, gene in gaps if gap == 0}
        expected |= {(snp.snp, gene) for gap, gene in [min(gaps)] if gap <= window}
    assert pairs(snp_groups_from_genes(markers, genes, window)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "snp\tgene\nrs1\ta\nrs2\ta\nrs2\tb\nrs2\tb\nrs99\tc\nrs3\tNA\n",
        "set,variant\na,rs1\na,rs2\nb,rs2\nc,rs99\n",
        "rs1 a\nrs2 a\nrs2 b\nrs99 c\n",
    ],
)
def test_listed_snp_groups_may_overlap_and_replace_those_from_genes(example, text):
    cohort = example.prepare(snp_groups=example.write("groups.txt", text), genes=example.genes)
    assert pairs(cohort.snp_groups) == {("rs1", "a"), ("rs2", "a"), ("rs2", "b")}
    assert dropped(cohort, "names in groups.txt") == {"not a known SNP": ["rs99"]}


def test_pathways_name_genes_by_id_or_symbol(example):
    text = f"glycolysis\turl\t{GENES[0]}.4\tLpl\tOther\nlipids\t\tLpl\t\n"
    cohort = example.prepare(gene_groups=example.write("sets.gmt", text), genes=example.genes)
    expected = {(GENES[0], "glycolysis"), (GENES[1], "glycolysis"), (GENES[1], "lipids")}
    assert pairs(cohort.gene_groups) == expected


@pytest.mark.parametrize(("key", "known"), [("snp_groups", "rs0"), ("gene_groups", GENES[0])])
def test_a_group_file_that_names_nothing_known_stops(example, key, known):
    path = example.write("groups.tsv", "member\tgroup\nAX-1\ta\nAX-2\ta\n")
    example.stops("groups.tsv names no known", '"AX-1"', f'"{known}"', **{key: path})

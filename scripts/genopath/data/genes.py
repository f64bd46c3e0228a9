"""Joining the annotation to the measured genes and to the SNPs' chromosomes."""

from pathlib import Path

import pandas as pd

from genopath.data.findings import Findings
from genopath.errors import UserError
from genopath.formats.annotation import GENE_TYPES, unversioned
from genopath.formats.chromosomes import decode_plink_chromosomes, has_many_autosomes
from genopath.formats.names import examples


def base_names(genes: pd.Series) -> pd.Series:
    """Measured genes' names without a version, or the number that keeps repeats apart."""
    return unversioned(genes.str.replace(r"#\d+$", "", regex=True))


def gene_tables(
    measured: dict[str, pd.DataFrame],
    source: Path | None,
    annotation: pd.DataFrame | None,
    variants: pd.DataFrame,
    findings: Findings,
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """The `measured` features of some layers with their positions, and a table of all genes.

    `annotation`, from `source`, overrides what a layer's own file gives. It may know nothing of
    one layer, such as brain regions, but not of all. Such a layer is not in the table of genes.
    """
    layers = {name: _own_annotation(genes) for name, genes in measured.items()}
    genes = list(layers.values())
    if annotation is not None and source is not None:
        ids = {name: _annotation_ids(genes, annotation) for name, genes in layers.items()}
        known = [name for name in layers if ids[name].notna().any()]
        if layers and not known:
            raise UserError(
                f"{source} has none of the measured genes: it has {examples(annotation['gene'])}, "
                f"and they are {examples(genes[0]['gene'])}.\n"
                "Give an annotation that uses the same IDs or symbols."
            )
        for name in known:
            layers[name] = _annotate(layers[name], ids[name], annotation, source, findings)
        unmeasured = annotation[~annotation["gene"].isin(set().union(*map(set, ids.values())))]
        genes = [*(layers[name] for name in known), unmeasured]
    table = join_genes(genes)
    if not (has_many_autosomes(table["chrom"], table["start"]) or variants["chrom"].eq("23").any()):
        for frame in (table, *layers.values()):
            frame["chrom"] = decode_plink_chromosomes(frame["chrom"])
    if source is not None:
        _check_chromosomes(table, variants, source)
    return layers, table


def join_genes(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """The genes of all `tables`, once each and sorted."""
    genes = _typed(pd.concat(tables) if tables else None)
    return genes.drop_duplicates("gene").sort_values("gene", ignore_index=True)


def _typed(genes: pd.DataFrame | None) -> pd.DataFrame:
    return pd.DataFrame(genes).reindex(columns=list(GENE_TYPES)).astype(GENE_TYPES)


def _own_annotation(measured: pd.DataFrame) -> pd.DataFrame:
    genes = _typed(measured)
    ends, symbols = genes[["start", "end"]], genes["symbol"]
    symbols = symbols.mask(symbols.isin(["", "na", "NA"]))
    return genes.assign(symbol=symbols, start=ends.min(axis=1), end=ends.max(axis=1))


def _annotation_ids(genes: pd.DataFrame, annotation: pd.DataFrame) -> pd.Series:
    """Match by ID, or else by a symbol that only one gene has. A placed probe keeps its place."""
    unique = annotation.dropna(subset="symbol").drop_duplicates("symbol", keep=False)
    by_symbol = unique.set_index("symbol")["gene"]
    ids = pd.Series(None, genes.index, "str")
    for names in (base_names(genes["gene"]), genes["symbol"].where(genes["start"].isna())):
        ids = ids.fillna(names.where(names.isin(annotation["gene"])))
        ids = ids.fillna(names.map(by_symbol).astype("str"))
    return ids


def _annotate(
    genes: pd.DataFrame, ids: pd.Series, annotation: pd.DataFrame, path: Path, findings: Findings
) -> pd.DataFrame:
    if ids.isna().any():
        findings.notes.append(
            f"{path.name} lacks {ids.isna().sum():,} of the {len(ids):,} measured genes: "
            f"{examples(genes['gene'][ids.isna()])}. They are still fitted."
        )
    found = annotation.set_index("gene").reindex(ids).reset_index(drop=True)
    placed = found["start"].notna()
    place = {name: found[name].where(placed, genes[name]) for name in ("chrom", "start", "end")}
    return _typed(genes.assign(symbol=found["symbol"].fillna(genes["symbol"]), **place))


def _check_chromosomes(genes: pd.DataFrame, variants: pd.DataFrame, path: Path) -> None:
    of_genes, of_snps = (set(frame["chrom"].dropna().unique()) for frame in (genes, variants))
    # A shared X alone is chance where both have more: in Roman numerals it is chromosome 10.
    shared = (of_genes & of_snps) - ({"X", "MT"} if min(len(of_genes), len(of_snps)) > 2 else set())
    if of_genes and of_snps and not shared:
        raise UserError(
            f"{path} has the chromosomes {examples(of_genes)}, and the SNPs are on "
            f"{examples(of_snps)}.\nName them the same way in both (a leading chr is ignored)."
        )

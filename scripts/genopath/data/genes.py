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


def gene_table(
    measured: pd.DataFrame | None,
    annotation: pd.DataFrame | None,
    variants: pd.DataFrame,
    path: Path | None,
    findings: Findings,
) -> pd.DataFrame:
    """Every measured or annotated gene. `annotation`, from `path`, overrides `measured`."""
    genes = _typed(measured)
    ends = genes[["start", "end"]]
    genes = genes.assign(start=ends.min(axis=1), end=ends.max(axis=1))
    genes["symbol"] = genes["symbol"].mask(genes["symbol"].isin(["", "na", "NA"]))
    if annotation is not None and path is not None:
        genes = _annotate(genes, annotation, path, findings)
    numbered = (
        has_many_autosomes(genes["chrom"], genes["start"]) or variants["chrom"].eq("23").any()
    )
    if not numbered:
        genes["chrom"] = decode_plink_chromosomes(genes["chrom"])
    if path is not None:
        _check_chromosomes(genes, variants, path)
    return genes.sort_values("gene", ignore_index=True)


def _typed(genes: pd.DataFrame | None) -> pd.DataFrame:
    return pd.DataFrame(genes).reindex(columns=list(GENE_TYPES)).astype(GENE_TYPES)


def _annotate(
    genes: pd.DataFrame, annotation: pd.DataFrame, path: Path, findings: Findings
) -> pd.DataFrame:
    """Match by ID, or else by a symbol that only one gene has."""
    names = base_names(genes["gene"])
    by_symbol = annotation.dropna(subset="symbol").drop_duplicates("symbol", keep=False)
    ids = names.where(names.isin(annotation["gene"]))
    ids = ids.fillna(names.map(by_symbol.set_index("symbol")["gene"]).astype("str"))
    if len(genes) and ids.isna().all():
        raise UserError(
            f"{path} has none of the measured genes: it has {examples(annotation['gene'])}, and "
            f"they are {examples(genes['gene'])}.\n"
            "Give an annotation that uses the same IDs or symbols."
        )
    if ids.isna().any():
        findings.notes.append(
            f"{path.name} lacks {ids.isna().sum():,} of the {len(ids):,} measured genes: "
            f"{examples(genes['gene'][ids.isna()])}. They are still fitted."
        )
    found = annotation.set_index("gene").reindex(ids).reset_index(drop=True)
    placed = found["start"].notna()
    genes = genes.assign(
        symbol=found["symbol"].fillna(genes["symbol"]),
        **{name: found[name].where(placed, genes[name]) for name in ("chrom", "start", "end")},
    )
    unmeasured = annotation[~annotation["gene"].isin(ids)]
    return _typed(pd.concat([genes, unmeasured], ignore_index=True))


def _check_chromosomes(genes: pd.DataFrame, variants: pd.DataFrame, path: Path) -> None:
    of_genes, of_snps = (set(frame["chrom"].dropna().unique()) for frame in (genes, variants))
    # A shared X alone is chance where both have more: in Roman numerals it is chromosome 10.
    shared = (of_genes & of_snps) - ({"X", "MT"} if min(len(of_genes), len(of_snps)) > 2 else set())
    if of_genes and of_snps and not shared:
        raise UserError(
            f"{path} has the chromosomes {examples(of_genes)}, and the SNPs are on "
            f"{examples(of_snps)}.\nName them the same way in both (a leading chr is ignored)."
        )

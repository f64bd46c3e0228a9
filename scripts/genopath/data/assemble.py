"""From the files that a config names to the parts of one store."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genopath.data import groups
from genopath.data.assay import Assay
from genopath.data.covariates import encode_covariates, read_covariates
from genopath.data.expression import prepare_expression
from genopath.data.findings import Findings
from genopath.data.genes import gene_table
from genopath.data.genotypes import store_genotypes
from genopath.data.inputs import Inputs, paths, positions, read_inputs
from genopath.data.phenotypes import (
    check_classes,
    read_phenotypes,
    usable_phenotypes,
)
from genopath.data.rois import head_size, prepare_rois
from genopath.data.traits import Trait
from genopath.errors import UserError
from genopath.formats.genotypes import Genotypes
from genopath.formats.names import examples
from genopath.minimums import MIN_SAMPLES

_DATA_TABLES = ("genotypes", "expression", "phenotypes", "rois")


def _nothing(dtype: type = float) -> Any:
    return field(default_factory=lambda: Assay([], np.empty((0, 0), dtype)))


@dataclass
class Parts:
    """All of a store but its genotype codes, filled in as far as the inputs allow."""

    samples: list[str] = field(default_factory=list)
    n_genotyped: int = 0
    expression: Assay = _nothing(np.float32)
    covariates: Assay = _nothing()
    rois: Assay = _nothing()
    phenotypes: list[Trait] = field(default_factory=list)
    markers: pd.DataFrame = field(default_factory=pd.DataFrame)
    genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    snp_groups: pd.DataFrame = field(default_factory=lambda: groups.memberships("snp"))
    gene_groups: pd.DataFrame = field(default_factory=lambda: groups.memberships("gene"))

    @property
    def genotyped(self) -> np.ndarray:
        return np.arange(len(self.samples)) < self.n_genotyped

    @property
    def phenotype_layers(self) -> dict[str, np.ndarray]:
        """The samples that each layer could use for a phenotype that all of them had."""
        layers = {"snp_phenotype": self.genotyped}
        if self.expression.names:
            return {"gene_phenotype": ~np.isnan(self.expression.values[0]), **layers}
        return layers


def assemble(
    settings: dict[str, Any], analysis: str, codes: Path | None, findings: Findings
) -> Parts:
    """Read and check all that can be, and write the genotypes to `codes` if nothing is wrong."""
    parts = Parts()
    inputs = read_inputs(settings, analysis, findings)
    measured = _add_measurements(parts, inputs, settings, findings)
    inputs.panels.clear()  # The expression as read is the largest thing in memory.
    if inputs.genotypes is None:
        return parts
    _add_annotation(parts, inputs.genotypes, inputs.genes, measured, settings, findings)
    # The genotypes take longest. Only `check`, which writes nothing, reads them despite problems.
    if parts.samples and not (codes and findings.problems):
        columns = positions(inputs.rosters[0].ids, parts.samples[: parts.n_genotyped])
        with findings.attempt():
            filters = settings["filters"]
            parts.markers = store_genotypes(inputs.genotypes, columns, filters, codes, findings)
    if not findings.problems:
        _group_markers(parts, settings)
    return parts


def _add_measurements(
    parts: Parts, inputs: Inputs, settings: dict[str, Any], findings: Findings
) -> pd.DataFrame | None:
    """Add the samples and their measurements. Return the expression file's table of genes."""
    joinable = not findings.problems
    everyone = sorted({name for roster in inputs.rosters for name in roster.ids})
    phenotypes, covariates = _read_traits(inputs, settings, everyone, findings)
    if joinable:
        _check_column_kinds(inputs, settings, findings)
        with findings.attempt():
            parts.samples, parts.n_genotyped = _choose(inputs, everyone, covariates, findings)
    expression = inputs.panel("expression")
    measured = expression.variables.rename(columns={"id": "gene"}) if expression else None
    if not parts.samples:
        check_classes(phenotypes, {"": np.ones(len(everyone), bool)}, findings)
        return measured
    chosen = positions(everyone, parts.samples)
    phenotypes = [trait.take(chosen) for trait in phenotypes]
    covariates = [trait.take(chosen) for trait in covariates]
    with findings.attempt():
        parts.covariates = encode_covariates(covariates, len(chosen), findings)
    with findings.attempt():
        if expression:
            scale = settings.get("expression_scale") or "auto"
            parts.expression, measured = prepare_expression(
                expression, parts.samples, scale, findings
            )
        named = bool(settings.get("phenotype_columns"))
        parts.phenotypes = usable_phenotypes(
            phenotypes, parts.phenotype_layers, {c.name for c in covariates}, named, findings
        )
    if "rois" in inputs.panels:
        with findings.attempt():
            parts.rois = prepare_rois(inputs.panels["rois"], parts.samples, findings)
    return measured


def _read_traits(
    inputs: Inputs, settings: dict[str, Any], everyone: list[str], findings: Findings
) -> tuple[list[Trait], list[Trait]]:
    """The phenotypes and the covariates of `everyone`."""
    found: dict[str, list[Trait]] = {"phenotypes": [], "covariates": []}
    for role, read in (("phenotypes", read_phenotypes), ("covariates", read_covariates)):
        if panel := inputs.panel(role):
            with findings.attempt():
                columns = positions(panel.samples, everyone)
                found[role] = [trait.take(columns) for trait in read(panel, settings, findings)]
    size = head_size(inputs.panels.get("rois", []), everyone, findings)
    return found["phenotypes"], found["covariates"] + size


def _check_column_kinds(inputs: Inputs, settings: dict[str, Any], findings: Findings) -> None:
    """A misspelt name would leave its column to be read the other way, unnoticed."""
    if "phenotypes" not in inputs.panels and settings.get("phenotypes", "not told"):
        return  # The names may be those of phenotypes, which this analysis does not read.
    panels = inputs.panels.get("phenotypes", []) + inputs.panels.get("covariates", [])
    names = {name for panel in panels for name in panel.names}
    if unknown := set(settings.get("column_kinds") or ()) - names:
        findings.problems.append(
            f"column_kinds in the config names {examples(unknown)}, which is not a phenotype or a "
            f"covariate.\nChoose from {examples(names, 30)}."
        )


def _choose(
    inputs: Inputs, everyone: list[str], covariates: list[Trait], findings: Findings
) -> tuple[list[str], int]:
    """The samples with complete covariates and a row in two tables, and how many are genotyped."""
    ids = np.array(everyone, dtype=object)
    listed = {role: pd.Index(ids).isin(inputs.samples(role)) for role in _DATA_TABLES}
    n_tables = np.sum(list(listed.values()), axis=0)
    joined = n_tables >= 2
    gaps = [joined & np.isnan(trait.values) for trait in covariates]
    used = joined & ~np.any(gaps, axis=0)
    findings.drop("samples", "in only one table", ids[n_tables == 1])
    findings.drop("samples", "lacking a covariate", ids[joined & ~used])
    if used.sum() < MIN_SAMPLES <= joined.sum() or not used[listed["genotypes"]].any():
        worst = np.argmax(np.sum(gaps, axis=1))
        raise UserError(
            f"{covariates[worst].where} has no value for {gaps[worst].sum():,} samples, such as "
            f"{examples(ids[gaps[worst]])}, which leaves too few.\n"
            "Fill it in, or leave it out of covariate_columns in the config."
        )
    genotyped = ids[used & listed["genotypes"]].tolist()
    return genotyped + ids[used & ~listed["genotypes"]].tolist(), len(genotyped)


def _add_annotation(
    parts: Parts,
    genotypes: Genotypes,
    annotation: pd.DataFrame | None,
    measured: pd.DataFrame | None,
    settings: dict[str, Any],
    findings: Findings,
) -> None:
    with findings.attempt():
        source = next(iter(paths(settings, "genes")), None)
        parts.genes = gene_table(measured, annotation, genotypes.variants, source, findings)
        if measured is not None:
            genes = parts.genes[parts.genes["gene"].isin(measured["gene"])]
            for path in paths(settings, "gene_groups"):
                parts.gene_groups = groups.listed_gene_groups(path, genes, findings)
    for path in paths(settings, "snp_groups"):
        with findings.attempt():
            parts.snp_groups = groups.listed_snp_groups(path, genotypes, findings)


def _group_markers(parts: Parts, settings: dict[str, Any]) -> None:
    """Settle the groups of the SNPs that passed the filters."""
    if settings.get("snp_groups"):
        passed = parts.snp_groups["snp"].isin(parts.markers["snp"])
        parts.snp_groups = parts.snp_groups[passed].reset_index(drop=True)
    elif settings.get("genes"):
        window = settings.get("gene_window") or 0
        parts.snp_groups = groups.snp_groups_from_genes(parts.markers, parts.genes, window)

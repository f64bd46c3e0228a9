"""From the files that a config names to the parts of one store."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genopath.config_tables import gwas_names, layer_list
from genopath.data import groups
from genopath.data.assay import Assay
from genopath.data.covariates import encode_covariates, numbered_as_classes, read_covariates
from genopath.data.expression import prepare_expression
from genopath.data.findings import Findings
from genopath.data.genes import gene_tables, join_genes
from genopath.data.genotypes import store_genotypes
from genopath.data.identity import genotype_file_sexes, recorded_sexes, suspect_genotypes
from genopath.data.inputs import Inputs, layer_role, paths, positions, read_inputs
from genopath.data.layers import choose_features
from genopath.data.ld_reference import store_reference
from genopath.data.phenotypes import check_classes, read_phenotypes, usable_phenotypes
from genopath.data.rois import choose_rois, head_size, prepare_rois, volumes
from genopath.data.suspects import Suspect
from genopath.data.traits import Trait
from genopath.errors import UserError
from genopath.formats.genotypes import Genotypes
from genopath.formats.names import examples
from genopath.minimums import MIN_SAMPLES

_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}


def _nothing() -> Any:
    return field(default_factory=lambda: Assay([], np.empty((0, 0))))


@dataclass
class Parts:
    """All of a store but its genotype codes, filled in as far as the inputs allow."""

    samples: list[str] = field(default_factory=list)
    n_genotyped: int = 0
    recorded_sex: np.ndarray = field(default_factory=lambda: np.empty(0))
    layers: dict[str, Assay] = field(default_factory=dict)
    layer_genes: dict[str, pd.DataFrame] = field(default_factory=dict)
    covariate_traits: list[Trait] = field(default_factory=list)
    covariates: Assay = _nothing()
    rois: Assay = _nothing()
    volumes: set[str] = field(default_factory=set)  # the ROIs to adjust for head size
    phenotypes: list[Trait] = field(default_factory=list)
    gwas: list[str] = field(default_factory=list)
    markers: pd.DataFrame = field(default_factory=pd.DataFrame)
    suspects: list[Suspect] = field(default_factory=list)
    genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    snp_groups: pd.DataFrame = field(default_factory=lambda: groups.memberships("snp"))
    gene_groups: pd.DataFrame = field(default_factory=lambda: groups.memberships("gene"))

    @property
    def genotyped(self) -> np.ndarray:
        return np.arange(len(self.samples)) < self.n_genotyped

    @property
    def phenotype_links(self) -> dict[str, np.ndarray]:
        """The samples that each link could use for a phenotype that all of them had."""
        return {f"{node}_phenotype": has for node, has in reversed(self.measured.items())}

    @property
    def measured(self) -> dict[str, np.ndarray]:
        """The samples that have the SNPs and each middle layer, named as in its links."""
        layers = {
            "gene" if name == "expression" else name: ~np.isnan(x.values[0])
            for name, x in self.layers.items()
        }
        return {"snp": self.genotyped, **layers}


def assemble(
    settings: dict[str, Any], analysis: str, codes: Path | None, findings: Findings
) -> Parts:
    """Read and check all that can be, and write the genotypes to `codes` if nothing is wrong."""
    parts = Parts()
    inputs = read_inputs(settings, analysis, findings)
    _add_measurements(parts, inputs, settings, findings)
    parts.gwas = gwas_names(settings) if analysis == "network" else []
    if twice := {trait.name for trait in parts.phenotypes} & set(parts.gwas):
        findings.problems.append(
            f"{examples(twice)} is both a phenotype and a GWAS.\nRename the GWAS in the config."
        )
    sexes = recorded_sexes(inputs, parts.samples[: parts.n_genotyped])
    parts.recorded_sex = genotype_file_sexes(inputs, parts.samples[: parts.n_genotyped])
    inputs.panels.clear()  # The expression as read is the largest thing in memory.
    if inputs.genotypes is None:
        return parts
    _add_annotation(parts, inputs.genotypes, inputs.annotations, settings, findings)
    for name, genes in parts.layer_genes.items() if parts.gwas else ():
        if genes.reindex(columns=["start"])["start"].isna().all():
            findings.notes.append(
                f"The layer {name} has no positions, so none of it can be a cause in a GWAS. "
                "Give them with `genes`."
            )
    # The genotypes take longest. Only `check`, which writes nothing, reads them despite problems.
    if parts.samples and not (codes and findings.problems):
        columns = positions(inputs.rosters[0].ids, parts.samples[: parts.n_genotyped])
        with findings.attempt():
            filters = settings["filters"]
            parts.markers, common = store_genotypes(
                inputs.genotypes, columns, filters, codes, findings
            )
            parts.suspects = suspect_genotypes(common, parts.samples, sexes)
    if not findings.problems:
        _group_markers(parts, settings)
        if parts.gwas and (panel := paths(settings, "ld_reference")):
            with findings.attempt():
                out = codes.with_name("ld_codes.npy") if codes else None
                store_reference(panel, parts.markers, out, findings)
    return parts


def _add_measurements(
    parts: Parts, inputs: Inputs, settings: dict[str, Any], findings: Findings
) -> None:
    """Add the samples and their measurements."""
    joinable = not findings.problems
    everyone = sorted({name for roster in inputs.rosters for name in roster.ids})
    phenotypes, covariates = _read_traits(inputs, settings, everyone, findings)
    covariate_names = {trait.name for trait in covariates}
    rois = []
    if joinable:
        _check_column_kinds(inputs, settings, findings)
        with findings.attempt():
            if "rois" in inputs.panels:
                rois = choose_rois(inputs.panels["rois"], covariate_names, settings, findings)
                covariates += head_size(rois, everyone, findings)
            parts.samples, parts.n_genotyped = _choose(inputs, everyone, covariates, findings)
    for layer in layer_list(settings):
        if panel := inputs.panel(layer_role(name := layer["name"])):
            parts.layer_genes[name] = panel.variables.rename(columns={"id": "gene"})
            if not parts.samples:
                continue
            with findings.attempt():
                panel = choose_features(panel, parts.samples, covariate_names, settings, findings)
                scale = layer.get("scale") or settings.get("expression_scale") or "auto"
                prepared = prepare_expression(panel, parts.samples, scale, findings.about(name))
                parts.layers[name], parts.layer_genes[name] = prepared
    if not parts.samples:
        check_classes(phenotypes, {"": np.ones(len(everyone), bool)}, findings)
        return
    chosen = positions(everyone, parts.samples)
    parts.covariate_traits = [numbered_as_classes(trait.take(chosen)) for trait in covariates]
    with findings.attempt():
        parts.covariates = encode_covariates(parts.covariate_traits, len(chosen), findings)
    if len(parts.layers) == len(parts.layer_genes):
        phenotypes = [trait.take(chosen) for trait in phenotypes]
        named = bool(settings.get("phenotype_columns"))
        parts.phenotypes = usable_phenotypes(
            phenotypes, parts.phenotype_links, covariates, named, findings
        )
    if rois:
        with findings.attempt():
            parts.rois, parts.volumes = prepare_rois(rois, parts.samples, findings), volumes(rois)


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
    return found["phenotypes"], found["covariates"]


def _check_column_kinds(inputs: Inputs, settings: dict[str, Any], findings: Findings) -> None:
    """A misspelt name would leave its column to be read the other way, unnoticed."""
    if "phenotypes" not in inputs.panels and settings.get("phenotypes", "not told"):
        return  # The names may be those of phenotypes, which this analysis does not read.
    kinds = settings.get("column_kinds") or {}
    if "rois" not in inputs.panels and settings.get("rois", "not told"):  # Or those of ROIs.
        kinds = {name: kind for name, kind in kinds.items() if kind in ("classes", "case_control")}
    panels = [panel for panels in inputs.panels.values() for panel in panels]
    names = {name for panel in panels for name in (*panel.names, *panel.ignored)}
    if unknown := set(kinds) - names:
        choices = {name for panel in panels for name in panel.text()}
        findings.problems.append(
            f"column_kinds in the config names {examples(unknown)}, which no table has as a "
            f"column.\nChoose from {examples(choices, 30)}."
        )


def _choose(
    inputs: Inputs, everyone: list[str], covariates: list[Trait], findings: Findings
) -> tuple[list[str], int]:
    """The samples with complete covariates and a row in two tables, and how many are genotyped."""
    ids = np.array(everyone, dtype=object)
    roles = {roster.role for roster in inputs.rosters} - {"covariates"}
    listed = {role: pd.Index(ids).isin(inputs.samples(role)) for role in roles}
    kept = pd.Index(ids).isin(inputs.kept)
    findings.drop("samples", "left out by keep_samples", ids[~kept])
    if kept.sum() < MIN_SAMPLES and not kept.all():
        raise UserError(
            f"keep_samples in the config keeps {kept.sum()} samples.\nKeep at least {MIN_SAMPLES}."
        )
    n_tables = kept * np.sum(list(listed.values()), axis=0)
    is_total = np.array([name.lower() in _TOTALS for name in everyone]) & ~listed["genotypes"]
    joined = (n_tables >= min(len(roles), 2)) & ~is_total
    findings.drop("samples", "a spreadsheet's total", ids[is_total & (n_tables >= 2)])
    gaps = [joined & np.isnan(trait.values) for trait in covariates]
    used = joined & ~np.any(gaps, axis=0)
    findings.drop("samples", "in only one table", ids[(n_tables == 1) & ~joined])
    findings.drop("samples", "lacking a covariate", ids[joined & ~used])
    if not joined[listed["genotypes"]].any():
        raise UserError(
            "No genotyped sample is left that another table has.\n"
            "Check the sample IDs, and keep_samples in the config."
        )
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
    annotations: dict[Path, pd.DataFrame],
    settings: dict[str, Any],
    findings: Findings,
) -> None:
    """Place each layer's features by its own `positions`, or else by `genes`."""
    genes = next(iter(paths(settings, "genes")), None)
    measured: dict[Path | None, dict[str, pd.DataFrame]] = {genes: {}}
    for layer in layer_list(settings):
        if (name := layer["name"]) in parts.layer_genes:
            source = Path(layer["positions"]) if layer["positions"] else genes
            measured.setdefault(source, {})[name] = parts.layer_genes[name]
    with findings.attempt():
        tables = []
        for source, layers in measured.items():
            annotation = annotations.get(source) if source else None
            placed, table = gene_tables(layers, source, annotation, genotypes.variants, findings)
            parts.layer_genes |= placed
            tables.append(table)
        parts.genes = tables[0] if genes else join_genes(tables)
        if parts.layer_genes:
            features = join_genes(list(parts.layer_genes.values()))
            for path in paths(settings, "gene_groups"):
                parts.gene_groups = groups.listed_gene_groups(path, features, findings)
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

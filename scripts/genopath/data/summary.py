"""The account of a cohort that `check` prints and the store keeps as summary.json."""

from dataclasses import asdict
from typing import Any

import numpy as np

from genopath.data.assemble import Parts
from genopath.data.findings import Findings
from genopath.data.traits import Trait


def summarise(analysis: str, parts: Parts, findings: Findings) -> dict[str, Any]:
    """Of a cohort with problems, only what was read and dropped so far."""
    read = {
        "analysis": analysis,
        "files": [asdict(file) | {"path": str(file.path)} for file in findings.files],
        "dropped": [asdict(dropped) for dropped in findings.dropped],
        "notes": findings.notes,
    }
    if findings.problems:
        return read
    return read | {
        "counts": _counts(parts),
        "layers": _links(parts),  # The result tables also call a link a `layer`.
        "phenotypes": [_phenotype(trait, parts) for trait in parts.phenotypes],
        "gwas": parts.gwas,
        "covariates": parts.covariates.names,
        "covariate_columns": [_covariate(trait) for trait in parts.covariate_traits],
        "features": {name: len(layer.names) for name, layer in parts.layers.items()},
        "rois": {name: name in parts.volumes for name in parts.rois.names},
        "suspects": [suspect._asdict() for suspect in parts.suspects],
    }


def _counts(parts: Parts) -> dict[str, int]:
    return {
        "samples": len(parts.samples),
        "genotyped": parts.n_genotyped,
        "snps": len(parts.markers),
        "distinct_snps": int(parts.markers["column"].max()) + 1,
        "genes": sum(len(layer.names) for layer in parts.layers.values()),
        "phenotypes": len(parts.phenotypes) + len(parts.gwas),
        "covariates": len(parts.covariates.names),
        "rois": len(parts.rois.names),
        "snp_groups": parts.snp_groups["group"].nunique(),
        "gene_groups": parts.gene_groups["group"].nunique(),
    }


def _links(parts: Parts) -> dict[str, int]:
    """The samples in each link: for phenotypes and ROIs, those that have any."""
    if parts.rois.names:
        return {"snp_roi": int((~np.isnan(parts.rois.values)).any(axis=0).sum())}
    phenotyped = np.any([~np.isnan(trait.values) for trait in parts.phenotypes], axis=0)
    links = {f"snp_{node}": parts.genotyped & has for node, has in parts.measured.items()}
    del links["snp_snp"]
    if parts.phenotypes:
        links |= {name: samples & phenotyped for name, samples in parts.phenotype_links.items()}
    return {name: int(samples.sum()) for name, samples in links.items()}


def _covariate(trait: Trait) -> dict[str, Any]:
    return {"name": trait.name, "classes": _classes(trait), "range": _range(trait)}


def _classes(trait: Trait) -> dict[str, int]:
    return {label: int((trait.values == i).sum()) for i, label in enumerate(trait.labels or [])}


def _range(trait: Trait) -> list[float]:
    return [float(np.nanmin(trait.values)), float(np.nanmax(trait.values))]


def _phenotype(trait: Trait, parts: Parts) -> dict[str, Any]:
    labels, present = trait.labels or [], ~np.isnan(trait.values)
    return {
        "name": trait.name,
        "kind": {0: "quantity", 2: "binary"}.get(len(labels), "classes"),
        "case": labels[1] if len(labels) == 2 else None,
        "classes": _classes(trait),
        "range": _range(trait),
        "samples": {
            link: int((present & samples).sum()) for link, samples in parts.phenotype_links.items()
        },
    }

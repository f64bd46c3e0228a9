"""A cohort's summary as text for the terminal."""

import re
from textwrap import wrap
from typing import Any

_VARIABLES = {
    "genotypes": "variant",
    "ld_reference": "variant",
    "markers": "placed SNP",
    "expression": "gene",
    "genes": "gene",
    "snp_groups": "membership",
    "gene_groups": "membership",
    "sample_map": "pair",
}
_COUNTS = {
    "snps": "SNPs",
    "distinct_snps": "distinct SNPs",
    "genes": "genes",
    "phenotypes": "phenotypes",
    "rois": "ROIs",
    "covariates": "covariates",
    "snp_groups": "SNP groups",
    "gene_groups": "gene groups",
}


def describe_cohort(summary: dict[str, Any]) -> str:
    """The files, how each column was read, what is to be fitted, and what was dropped."""
    counts = summary.get("counts", {})
    sections = {
        "Files": [line for file in summary["files"] for line in _file(file)],
        "To be fitted": [f"{name}: {counts[k]:,}" for k, name in _COUNTS.items() if counts.get(k)],
        "Features in each middle layer": [
            f"{k}: {n:,}" for k, n in summary.get("features", {}).items()
        ],
        "Samples in each link": [f"{k}: {n:,}" for k, n in summary.get("layers", {}).items()],
        "Phenotypes": [_phenotype(phenotype) for phenotype in summary.get("phenotypes", [])],
        "Covariates": [f"{c['name']}: {_kind(c)}" for c in summary.get("covariate_columns", [])],
        "ROIs": _rois(summary.get("rois", {})),
        "Dropped": [_dropped(dropped) for dropped in summary["dropped"]],
        "Notes": summary["notes"],
        "Suspect samples, which are still used": _suspects(summary.get("suspects", [])),
    }
    return "\n\n".join(
        "\n  ".join([title, *map(_printable, lines)]) for title, lines in sections.items() if lines
    )


def _file(file: dict[str, Any]) -> list[str]:
    size = f"{file['variables']:,} {_VARIABLES.get(file['role'], 'variable')}"
    size += "s" * (file["variables"] != 1)
    if file["samples"] is not None:
        size += f" for {file['samples']:,} samples"
    return [f"{file['role']}: {file['path']}", f"  {file['read_as']}: {size}"]


def _kind(column: dict[str, Any]) -> str:
    if classes := ", ".join(f'"{label}" {count:,}' for label, count in column["classes"].items()):
        return f"{column.get('kind', 'classes')} ({classes})"
    return "quantity from {:.6g} to {:.6g}".format(*column["range"])


def _phenotype(phenotype: dict[str, Any]) -> str:
    case = "" if phenotype["case"] is None else f', the case is "{phenotype["case"]}"'
    samples = ", ".join(f"{count:,} in {link}" for link, count in phenotype["samples"].items())
    return f"{phenotype['name']}: {_kind(phenotype)}{case}; samples: {samples}"


def _rois(is_volume: dict[str, bool]) -> list[str]:
    """Their names, many to a line, with those that are adjusted for head size apart."""
    lines = []
    for title, kind in (("", False), ("adjusted for head size: ", True)):
        if names := [name for name in is_volume if is_volume[name] == kind]:
            lines += wrap(title + ", ".join(names), 96, break_on_hyphens=False)
    return lines


def _dropped(dropped: dict[str, Any]) -> str:
    names = ", ".join(dropped["examples"] + ["..."] * (dropped["count"] > len(dropped["examples"])))
    return f"{dropped['what']}, {dropped['reason']}: {dropped['count']:,} ({names})"


def _suspects(suspects: list[dict[str, Any]], most: int = 20) -> list[str]:
    lines = [f"{suspect['sample']}: {suspect['evidence']}" for suspect in suspects[:most]]
    return lines + [f"and {len(suspects) - most:,} more"] * (len(suspects) > most)


def _printable(line: str) -> str:
    """Show the control characters in a name, which a terminal would otherwise act on."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], line)

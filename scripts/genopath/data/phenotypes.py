"""Each phenotype's kind, which class is the case, and whether it has the samples to be fitted."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from genopath.data.findings import Findings
from genopath.data.labels import case_score, mean_no_value
from genopath.data.traits import Trait, as_classes, chosen_columns, read_trait
from genopath.errors import UserError
from genopath.formats.grids import Panel
from genopath.formats.names import examples, plain
from genopath.formats.traits import PLINK
from genopath.minimums import MAX_CLASSES, MIN_SAMPLES

MIN_CLASS = 10  # With fewer, some folds of a half-sample would have none.

_WITH = {"snp_phenotype": "genotypes", "gene_phenotype": "expression"}


def read_phenotypes(panel: Panel, settings: dict[str, Any], findings: Findings) -> list[Trait]:
    chosen, kinds = settings.get("phenotype_columns"), settings.get("column_kinds") or {}
    is_plink = panel.form.startswith(PLINK)
    names = chosen_columns(panel, settings, "phenotype_columns", findings)
    if is_plink and not chosen:
        names = [name for name in names if plain(name) != "sex"]
    phenotypes = []
    for name in names:
        with findings.attempt():
            trait = read_trait(panel, name, kinds.get(name), findings)
            phenotypes.append(_decode(trait, kinds.get(name), is_plink, findings))
    return phenotypes


def usable_phenotypes(
    phenotypes: list[Trait],
    links: dict[str, np.ndarray],
    covariates: list[Trait],
    chosen: bool,
    findings: Findings,
) -> list[Trait]:
    """Those that can be fitted. `links` marks the samples of each link that fits phenotypes.

    One that cannot is left out, unless the config has `chosen` it or only a class is too small.
    """
    usable, unusable = [], {}
    for trait in phenotypes:
        if reason := _why_unusable(trait, links, covariates):
            unusable[trait.name] = reason
        else:
            usable.append(_case_last(trait))
    check_classes(usable, links, findings)
    for reason in sorted(set(unusable.values())):
        names = [name for name in unusable if unusable[name] == reason]
        if chosen or not usable:
            findings.problems.append(
                f"{phenotypes[0].path}: {examples(names)} cannot be fitted: {reason}.\n"
                "Choose other phenotypes under phenotype_columns in the config, or add samples."
            )
        else:
            findings.drop("phenotypes", reason, names)
    return usable


def check_classes(
    phenotypes: list[Trait], links: dict[str, np.ndarray], findings: Findings
) -> None:
    """Record phenotypes with too many classes, or with one too small in a link that fits it."""
    for trait in phenotypes:
        if trait.labels is None or len(trait.labels) < 2:
            continue
        if len(trait.labels) > MAX_CLASSES:
            findings.problems.append(
                f"{trait.where} has {len(trait.labels)} classes, and the limit is {MAX_CLASSES}.\n"
                "Merge some of them, or leave the column out of phenotype_columns."
            )
            continue
        sizes = [
            (int((values == i).sum()), label, link)
            for link, values in _fitted_values(trait, links).items()
            for i, label in enumerate(trait.labels)
        ]
        size, label, link = min(sizes, default=(MIN_CLASS, "", ""))
        if size < MIN_CLASS:
            among = link and f" with {_WITH.get(link, link.removesuffix('_phenotype'))}"
            findings.problems.append(
                f'{trait.where}: the class "{label}" is too small for half-samples. It needs '
                f"{MIN_CLASS} samples{among}, and has {size}.\n"
                "Merge it with another class, list it under missing_values in the config, or "
                "leave the column out of phenotype_columns."
            )


def _decode(trait: Trait, kind: str | None, is_plink: bool, findings: Findings) -> Trait:
    """Two numbers are two classes. PLINK writes 1 for a control, 2 for a case, 0 for none."""
    if kind != "classes" and (marks := mean_no_value(trait.labels or [])):
        raise UserError(
            f"{trait.where} has {examples(marks)}, which may be a class or stand for no value.\n"
            f'List it under missing_values in the config, or add: column_kinds: {{"{trait.name}": '
            "classes}"
        )
    levels = set(trait.values[~np.isnan(trait.values)].tolist())
    if (
        trait.labels is not None
        or kind == "quantity"
        or trait.kind == "quantity"
        and len(levels) > 2
    ):
        return trait
    if levels == {0, 2} and (is_plink or kind == "case_control"):
        raise UserError(
            f"{trait.where} holds only 0 and 2. For PLINK, these are missing values and cases, "
            "with no control.\nWrite 1 for a control. If 0 is a control, add to the config: "
            f'column_kinds: {{"{trait.name}": classes}}'
        )
    if levels == {0, 1, 2}:
        if not (is_plink or kind == "case_control"):
            raise UserError(
                f"{trait.where} holds 0, 1 and 2, so 0 may be a value or PLINK's code for none.\n"
                f'Under column_kinds in the config, set "{trait.name}" to case_control (1 is a '
                "control, 2 a case, 0 missing), classes or quantity."
            )
        zeros = trait.values == 0
        findings.notes.append(f'In "{trait.name}", 0 is missing ({zeros.sum():,} samples).')
        return as_classes(replace(trait, values=np.where(zeros, np.nan, trait.values)))
    if len(levels) > 2 and kind == "case_control":
        raise UserError(
            f"{trait.where} is case_control in the config, but holds "
            f"{examples((f'{level:g}' for level in levels), 5)}.\n"
            "Code it as 0 and 1 or as 1 and 2, and list other codes under missing_values."
        )
    return as_classes(trait) if len(levels) == 2 else trait


def _why_unusable(
    trait: Trait, links: dict[str, np.ndarray], covariates: list[Trait]
) -> str | None:
    # Each file without a header has its own PHENO1.
    numbered = re.fullmatch(r"PHENO\d+", trait.name)
    if any(c.name == trait.name and (c.path == trait.path or not numbered) for c in covariates):
        return "also a covariate"
    fitted = _fitted_values(trait, links).values()
    if not fitted:
        return f"fewer than {MIN_SAMPLES} samples with a value and with genotypes or expression"
    if all(np.ptp(values) == 0 for values in fitted):
        return "the same value in every sample"
    return None


def _fitted_values(trait: Trait, links: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    present = ~np.isnan(trait.values)
    values = {link: trait.values[present & samples] for link, samples in links.items()}
    return {link: found for link, found in values.items() if len(found) >= MIN_SAMPLES}


def _case_last(trait: Trait) -> Trait:
    """Of two labels, the case is the one that says so, and failing that the later in order."""
    if trait.labels is None or len(trait.labels) != 2:
        return trait
    if case_score(*trait.labels) > case_score(*trait.labels[::-1]):
        return replace(trait, values=1 - trait.values, labels=trait.labels[::-1])
    return trait

"""Which column of a file of summary statistics is which, by the names that GWAS tools write."""

import re
from collections.abc import Mapping
from pathlib import Path

from genopath.errors import UserError
from genopath.formats.names import examples

# Each field's names, best first, in lower case and with _ for other punctuation.
NAMES = {
    "snp": "hm_rsid rsid rs_id rsids snp snpid snp_id rs markername markerid marker id variant_id",
    "chrom": "hm_chrom chrom chr chromosome hg19chrc chr_name",
    "pos": "hm_pos pos bp position base_pair_location ps pos_b37 pos_b38 genpos",
    "effect_allele": "hm_effect_allele effect_allele ea tested_allele a1 allele1 alt",
    "other_allele": "hm_other_allele other_allele nea non_effect_allele oa a2 a0 allele0 allele2",
    "beta": "hm_beta beta b effect es log_odds logor effect_size",
    "odds_ratio": "hm_odds_ratio odds_ratio or",
    "se": "standard_error se stderr sebeta log_or_se",
    "z": "z zscore z_score z_stat t_stat stat ez",
    "p": "p_value pval p pvalue p_val p_bolt_lmm p_bolt_lmm_inf p_wald",
    "minus_log10_p": "neg_log_10_p_value neg_log10_p log10p log10_p mlogp lp",
    "frequency": (
        "hm_effect_allele_frequency effect_allele_frequency eaf a1freq a1_freq af1 freq1 af_allele2"
        " af_alt frq freq af frq_u f_u"
    ),
    "samples": "n samplesize sample_size n_total totalsamplesize obs_ct nmiss ss weight neff n_eff",
    "cases": "n_case n_cases ncase ncases nca ncas num_cases",
    "controls": "n_ctrl n_control n_controls ncontrol ncontrols nco ncon num_controls",
    "test": "test",
    "ref": "ref",
    "alt": "alt",
}
_DIRECTED = ("beta", "odds_ratio", "z", "frequency")
_METAL = {"effect", "zscore", "direction"}


def find_fields(header: list[str], given: Mapping[str, str | None], path: Path) -> dict[str, int]:
    """Each field's column. `given` is the config's `columns`, where None leaves a field out."""
    names = [_plain(name) for name in header]
    found = {
        field: names.index(name)
        for field, choices in NAMES.items()
        if (name := next((each for each in choices.split() if each in names), None))
    }
    if "hm_effect_allele" in names:  # The other columns may count the other allele.
        found = {f: i for f, i in found.items() if f not in _DIRECTED or names[i].startswith("hm_")}
    if names[found.get("effect_allele", 0)] == "allele1" and "allele2" in names:
        if "af_allele2" in names:  # SAIGE
            found |= {
                "effect_allele": names.index("allele2"),
                "other_allele": names.index("allele1"),
            }
        elif _METAL.isdisjoint(names):
            del found["effect_allele"], found["other_allele"]
    if unknown := {name for name in given.values() if name and name not in header}:
        raise UserError(
            f"{path} has no column {examples(unknown)}, which `columns` in the config names.\n"
            f"Choose from {examples(header, 30)}."
        )
    chosen = {field: header.index(name) for field, name in given.items() if name}
    found = {
        field: column
        for field, column in found.items()
        if field not in given and (column not in chosen.values() or field in ("ref", "alt"))
    }
    _require(found | chosen, header, path)
    return found | chosen


def _plain(name: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
    # TwoSampleMR adds the trait's role, and daner files the number of controls.
    return re.sub(r"_(exposure|outcome)$|(?<=^frq_u)_\d+$", "", name)


def _require(fields: dict[str, int], header: list[str], path: Path) -> None:
    has = fields.keys()
    needs = {
        "names each SNP or gives its position": ("snp", "snp" in has or {"chrom", "pos"} <= has),
        "surely gives the effect allele": ("effect_allele", "effect_allele" in has),
        "gives the effect's direction (beta, odds_ratio or z)": (
            "beta",
            bool(has & {"beta", "odds_ratio", "z"}),
        ),
        "gives the strength of evidence (se, z, p or minus_log10_p)": (
            "se",
            bool(has & {"se", "z", "p", "minus_log10_p"}),
        ),
    }
    if missing := {what: field for what, (field, met) in needs.items() if not met}:
        setting = ", ".join(f"{field}: COLUMN" for field in missing.values())
        raise UserError(
            f"{path} has no column that {', and none that '.join(missing)}. Its columns are "
            f"{examples(header, 30)}.\nIf one does, add to this GWAS in the config: "
            f"columns: {{{setting}}}"
        )

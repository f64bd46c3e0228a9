"""Which two alleles a genotype stands for when it is written in letters."""

import re
from collections.abc import Collection
from pathlib import Path

from genopath.errors import UserError
from genopath.formats.names import examples

Pair = tuple[str, str]
# A table's calls and their alleles. A call that is left out is missing.
Coding = dict[str, Pair]

NO_CALL = ("-", "--", "?", "??", "0", "00", "-1", "-9", "U", "u", "NoCall")
_CALL = re.compile(r"[A-Za-z+-]{1,2}|[\w.*-]+[/|][\w.*-]+|[A-Z0][ :][A-Z0]")
_NO_ALLELE = {"N", "-", "."}
_BASES = set("ACGTID")  # I and D are an array's insertion and deletion.
_IUPAC = {"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"}


def is_call(cell: str) -> bool:
    return _CALL.fullmatch(cell) is not None


def cross_coding(homozygous: Pair, heterozygous: str, alleles: Pair) -> Coding:
    """The coding of a cross between two parents, given its three calls."""
    one, two = alleles
    return {heterozygous: alleles, homozygous[0]: (one, one), homozygous[1]: (two, two)}


def infer_coding(calls: Collection[str], path: Path) -> Coding:
    """The coding that all the distinct `calls` of a table fit, in any letter case."""
    upper = {call.upper() for call in calls}
    coding = _parents(upper) or _allele_pairs(upper)
    if coding is None:
        raise UserError(
            f"{path} has the genotypes {examples(calls, 12)}, which fit no one coding.\n"
            "Write them as A, H and B, as pairs of alleles such as AB or AG, or as dosages, and "
            "list any other mark for a missing call under missing_values in the config."
        )
    return {call: coding[call.upper()] for call in calls if call.upper() in coding}


def _parents(calls: set[str]) -> Coding | None:
    """A letter for each parent, and H for both."""
    if any(len(call) > 1 for call in calls) or calls <= {*"ACGTN", *_IUPAC}:
        return None
    parents = sorted(calls - {"H", "N"})
    if {"A", "B"} <= calls <= set("AHBCDN"):  # R/qtl's C and D, "not A" and "not B", are missing.
        parents = ["A", "B"]
    elif len(parents) == 1 and "N" not in calls:  # A backcross. Its N could be the other parent.
        parents.append("B" if parents == ["A"] else "A")
    if len(parents) != 2:
        return None
    return cross_coding((parents[0], parents[1]), "H", (parents[0], parents[1]))


def _allele_pairs(calls: set[str]) -> Coding | None:
    """AG, A/G or IUPAC's R, and one letter for a homozygote or a hemizygote."""
    coding: Coding = {}
    spelt: set[str] = set()
    for call in calls:
        alleles = re.split("[/|: ]", call) if len(call) > 2 else list(call)
        if len(call) == 1:
            alleles = list(_IUPAC.get(call, 2 * call))
        if _NO_ALLELE.isdisjoint(alleles) and not ("0" in alleles and call[1] in ": "):
            coding[call] = alleles[0], alleles[1]
            spelt |= set(alleles) if len(call) <= 2 else set()
    # A third letter that is no base has a meaning of its own, as Y has in a male's AY.
    return coding if spelt <= _BASES or len(spelt) <= 2 and min(map(len, calls)) > 1 else None

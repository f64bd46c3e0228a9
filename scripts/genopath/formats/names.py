"""What people call their columns, and how their tools rewrite sample IDs."""

import re
from collections.abc import Iterable, Sequence

from genopath.formats.cells import is_number

# Each meaning's names, best first, in the form that `plain` gives.
_COLUMNS = {
    "sample": "iid id2 sample sampleid samplename samples subject subjectid subjid participant "
    "participantid individual individualid patientid ptid eid",
    "family": "fid id1",
    "snp": "snp snpid rsid rs variant variantid marker markerid markername id name",
    "gene": "geneid ensemblgeneid genestableid gene phenotypeid pid probe probeid idref id name",
    "feature": "assay geneid gene proteinid protein probeid probe cpg feature featureid analyte "
    "metabolite seqid olinkid variable",
    "value": "npx value result abundance intensity expression rfu beta tpm count counts",
    "assay_id": "olinkid",
    "assay_type": "assaytype",
    "symbol": "symbol genesymbol genename hgncsymbol mgisymbol externalgenename",
    "chrom": "chrom chr chromosome chromosomename chromosomescaffoldname seqname seqnames",
    "pos": "pos position bp posbp positionbp basepairlocation",
    "start": "start genestart genestartbp startposition chromstart txstart left",
    "end": "end stop geneend geneendbp endposition chromend txend right",
    "effect_allele": "effectallele counted countedallele a1 alt",
    "other_allele": "otherallele a2 ref alt",
}
_ID_COLUMNS = {
    name for key in ("sample", "family", "snp", "gene") for name in _COLUMNS[key].split()
}


def plain(name: str) -> str:
    """`Gene start (bp)` as `genestartbp`."""
    return re.sub(r"[\W_]", "", name).lower()


def means(name: str, meaning: str) -> bool:
    return plain(name) in _COLUMNS[meaning].split()


def names_ids(name: str) -> bool:
    """Whether a column of this name holds the IDs of samples, SNPs or genes."""
    return plain(name) in _ID_COLUMNS


def find_columns(header: Sequence[str], *meanings: str) -> dict[str, int]:
    """The position of the best column for each meaning that has one. No column serves twice."""
    positions = {plain(name): i for i, name in reversed(list(enumerate(header)))}
    found = {}
    for meaning in meanings:
        if name := next((n for n in _COLUMNS[meaning].split() if n in positions), None):
            found[meaning] = positions.pop(name)
    return found


def skeleton(sample: str) -> str:
    """What is left of an ID however R, a spreadsheet or an aligner has rewritten it.

    IDs are never joined by this. It only tells a rewritten ID from another person's.
    """
    key = sample.lower()
    if key.endswith((".bam", ".cram", ".sam")):
        key = re.sub(r".*[/\\]|([._]?(aligned|sorted|dedup|markdup).*)?\.\w+am$", "", key)
    key = re.sub(r"^x(?=[\d._])", "", key)
    if len(key) < 16 and is_number(key):
        key = f"{float(key):.15g}"
    return re.sub(r"[\W_]+", ".", key).strip(".")


def examples(names: Iterable[str], count: int = 3) -> str:
    """A few names for a message."""
    ordered = sorted(set(names))
    shown = ", ".join(f'"{name[:80]}"' for name in ordered[:count])
    return shown + (f" and {len(ordered) - count:,} more" if len(ordered) > count else "")

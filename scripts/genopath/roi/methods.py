"""The methods that the paper compares."""

from genopath.errors import UserError

MEAN = "mean"
THREE_STAGE = "three_stage_"
METHODS = [
    MEAN,
    "ridge",
    "multivariate",
    "mtfl",
    "gsmurfs",
    "three_stage_gene",
    "three_stage_cluster",
    "three_stage_ld",
]
NEED_GENES = ["gsmurfs", "three_stage_gene"]


def wanted_methods(groupings: list[str]) -> list[str]:
    """The methods that rank SNPs."""
    return [
        method
        for method in METHODS[1:]
        if not method.startswith(THREE_STAGE) or method.removeprefix(THREE_STAGE) in groupings
    ]


def possible_methods(groupings: list[str], has_genes: bool) -> list[str]:
    if groupings == ["gene"] and not has_genes:
        raise UserError(
            "roi.groupings is [gene], but no SNP is in a gene. "
            "Give genes or snp_groups, or add cluster or ld to roi.groupings."
        )
    return [method for method in wanted_methods(groupings) if has_genes or method not in NEED_GENES]

"""The variants of a GWAS or an LD reference, matched to a cohort's markers."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from genopath.data.alleles import ABSENT, pair_variants
from genopath.errors import UserError
from genopath.formats.chromosomes import decode_plink_chromosomes

MIN_MATCHED = 0.05  # of the smaller side. By chance, another build matches under 0.01.
MAX_AMBIGUOUS_MAF = 0.4  # Frequencies nearer to a half cannot orient an A/T or C/G SNP.
MAX_FREQUENCY_GAP = 0.3
MIN_AGREEING = 0.9  # the share of SNPs whose minor allele must be the same, to trust frequencies
MIN_EVIDENCE = 10  # SNPs

SAME, SWAPPED = "matched as written", "matched with alleles swapped"
FLIPPED, BY_FREQUENCY = "matched on the other strand", "A/T or C/G, matched by frequency"
AMBIGUOUS = "A/T or C/G, and no frequency tells which"
FREQUENCY = "at another frequency"
MATCHED = SAME, SWAPPED, FLIPPED, BY_FREQUENCY


class Matcher:
    """Sifts one file's variants, block by block, and then matches those that it let through."""

    def __init__(self, markers: pd.DataFrame, path: Path) -> None:
        if markers["effect_allele"].isna().all():
            raise UserError(
                f"{path} cannot be matched, as the cohort's genotypes name no alleles.\nGive them "
                "in a format that does, or add effect_allele and other_allele to `markers`."
            )
        self._markers, self._path, self._rows = markers, path, Counter[str]()
        self._chromosomes = set(markers["chrom"].dropna())
        self._ids = pd.Index(markers["snp"], dtype=object)
        self._positions = pd.Index(markers["pos"].dropna().unique().to_numpy(np.int64))
        self._examples = pd.DataFrame()

    @property
    def rows(self) -> int:
        """How many variants were sifted."""
        return self._rows.total()

    def sift(self, variants: pd.DataFrame) -> np.ndarray:
        """Whether each of `variants` has the ID or the position of some marker."""
        self._rows.update(self._decoded(variants["chrom"]).fillna("").value_counts().to_dict())
        self._examples = self._examples if len(self._examples) else variants.head(3)
        placed = self._positions.get_indexer(variants["pos"].to_numpy(np.int64, na_value=-1)) >= 0
        return placed | (self._ids.get_indexer(variants["snp"].to_numpy(object)) >= 0)

    def match(self, theirs: pd.DataFrame, frequencies: np.ndarray) -> pd.DataFrame:
        """The pairs of a marker (`ours`) and a row of `theirs`, with `swapped` and an `outcome`.

        `frequencies` are of the markers' effect alleles, and `theirs` has a column `frequency`. A
        marker is in several pairs only where the file has its variant several times.
        """
        theirs = theirs.assign(chrom=self._decoded(theirs["chrom"]))
        pairs = pair_variants(self._markers, theirs)
        named = pairs[pairs["by_id"]]
        gaps = self._markers["pos"].array[named["ours"]] - theirs["pos"].array[named["theirs"]]
        if (gaps != 0).sum() > (gaps == 0).sum():  # another build
            pairs = named
        best = pairs.groupby("ours")["fault"].transform("first")
        pairs = pairs[(pairs["fault"] == best) & ((best == "") | ~pairs["ours"].duplicated())]
        self._check_overlap(pairs)
        ours, other = frequencies[pairs["ours"]], theirs["frequency"].to_numpy()[pairs["theirs"]]
        return self._oriented(pairs, ours, other)

    def outcomes(self, pairs: pd.DataFrame) -> dict[str, int]:
        """How many markers have each outcome, the matched first."""
        counts = Counter(pairs.drop_duplicates("ours")["outcome"].value_counts().to_dict())
        counts[ABSENT] = len(self._markers) - counts.total()
        return {name: counts[name] for name in [*MATCHED, *sorted(counts)] if counts[name]}

    def _decoded(self, chrom: pd.Series) -> pd.Series:
        return chrom if "23" in self._chromosomes else decode_plink_chromosomes(chrom)

    def _oriented(self, pairs: pd.DataFrame, ours: np.ndarray, theirs: np.ndarray) -> pd.DataFrame:
        """Frequency alone orients A/T and C/G SNPs, so that no SNP depends on another's strand."""
        theirs = np.where(pairs["swapped"], 1 - theirs, theirs)
        proven, agree = pairs["proven"].to_numpy(), (ours < 0.5) == (theirs < 0.5)
        clear = np.minimum(np.abs(ours - 0.5), np.abs(theirs - 0.5)) > 0.5 - MAX_AMBIGUOUS_MAF
        votes = agree[proven & clear]
        if len(votes) >= MIN_EVIDENCE and votes.mean() < 1 - MIN_AGREEING:
            raise UserError(
                f"{self._path}: for {np.sum(~votes):,} of {len(votes):,} SNPs, the effect allele's "
                "frequency is that of the other allele in the cohort, so the direction of effects "
                "is in doubt.\nUnder `columns` in the config, name the true effect_allele and "
                "other_allele. If they are right, add frequency: null."
            )
        if np.mean([*votes, 1]) < MIN_AGREEING:  # They may be minor allele frequencies.
            clear[:], theirs = False, ours
        turned = ~proven & ~agree
        far = np.abs(np.where(turned, 1 - theirs, theirs) - ours) > MAX_FREQUENCY_GAP
        outcome = np.select(
            [
                pairs["fault"] != "",
                ~proven & ~clear,
                far,
                ~proven,
                pairs["flipped"],
                pairs["swapped"],
            ],
            [pairs["fault"].to_numpy(object), AMBIGUOUS, FREQUENCY, BY_FREQUENCY, FLIPPED, SWAPPED],
            SAME,
        )
        return pairs[["ours", "theirs"]].assign(swapped=pairs["swapped"] ^ turned, outcome=outcome)

    def _check_overlap(self, pairs: pd.DataFrame) -> None:
        markers, matched = self._markers, pairs["ours"][pairs["fault"] == ""].nunique()
        ours = int(markers["chrom"].isin(list(self._rows)).sum()) or len(markers)
        theirs = sum(self._rows[chrom] for chrom in self._chromosomes) or self.rows
        if matched and matched >= MIN_MATCHED * min(ours, theirs):
            return
        raise UserError(
            f"{self._path} matches too few of the cohort's SNPs. Of its {theirs:,} variants and "
            f"the cohort's {ours:,} that could overlap, {pairs['ours'].nunique():,} share an ID or "
            f"a position, and {matched:,} also their alleles. It starts with "
            f"{_shown(self._examples)}, and the cohort with {_shown(markers.head(3))}.\nMost "
            "likely it is on another genome build. Lift it over, or give both the same IDs."
        )


def _shown(variants: pd.DataFrame) -> str:
    rows = variants.reindex(columns=["snp", "chrom", "pos"]).astype("str").fillna("?").to_numpy()
    return ", ".join(f"{snp} at {chrom}:{pos}" for snp, chrom, pos in rows) or "no variant"

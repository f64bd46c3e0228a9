"""Apply a fitted ROI model to new genotypes."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from genopath.errors import UserError

if TYPE_CHECKING:
    from genopath.roi.model import ModelVariant


def _share(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is out of range; give over 0, and at most 1")
    return float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a run's roi/model.json")
    parser.add_argument("genotypes", type=Path, nargs="+", help="in any format that a run reads")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a table to write")
    parser.add_argument("--markers", type=Path, metavar="FILE", help="positions, for a table")
    parser.add_argument(
        "--min-matched",
        type=_share,
        default=0.8,
        metavar="SHARE",
        help="of the model that the file, and each sample, must cover (default: %(default)s)",
    )


def main(args: argparse.Namespace) -> None:
    import numpy as np
    import pandas as pd

    from genopath.formats.genotypes import open_genotypes
    from genopath.formats.results import write_table
    from genopath.roi.matching import match_variants, read_dosages
    from genopath.roi.model import read_model

    _protect_other_files(args.out)
    model = read_model(args.model)
    genotypes = open_genotypes(args.genotypes, args.markers)
    matches = match_variants(model.variants, genotypes.variants)
    dosages, faults = read_dosages(
        model.variants, matches, genotypes.blocks(), len(genotypes.samples)
    )
    found = _describe(model.variants, faults)
    coverage = model.coverage(np.array([fault is None for fault in faults]))
    if coverage < args.min_matched:
        raise UserError(
            f"{', '.join(map(str, args.genotypes))}: {found}\n"
            f"That covers {coverage:.0%} of the model, and a prediction needs "
            f"{args.min_matched:.0%}. Give genotypes that have these SNPs, with the IDs or genome "
            "build and the allele coding of the model's cohort."
        )
    called = ~np.isnan(dosages)
    enough = model.coverage(called) >= args.min_matched
    predicted = np.where(enough[:, None], model.predict(dosages), np.nan)
    rois = pd.DataFrame(predicted, columns=[roi.name for roi in model.rois])
    samples = pd.DataFrame({"sample": genotypes.samples, "snps_called": called.sum(axis=1)})
    write_table(pd.concat([samples, rois], axis=1).iloc[np.argsort(genotypes.samples)], args.out)

    print(found)
    print(f"Predicted {len(model.rois)} ROIs for {enough.sum()} samples: {args.out}")
    if not enough.all():
        print(f"{(~enough).sum()} samples have too few calls, and their rows are empty.")
    if not model.beats_mean:
        print("In cross-validation, this model did no better than predicting the mean.")


def _protect_other_files(out: Path) -> None:
    """A slip of the keyboard must not replace the genotypes, their companions or the model."""
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if file.read(19) == b"sample\tsnps_called\t":
                return
    elif out.is_file() or not out.exists():
        return
    raise UserError(f"{out} exists, and is not an earlier prediction. Give another --out.")


def _describe(variants: "list[ModelVariant]", faults: list[str | None]) -> str:
    lines = [f"{faults.count(None)} of the model's {len(faults)} SNPs match."]
    for fault in sorted(set(filter(None, faults))):
        snps = [each.snp for each, own in zip(variants, faults, strict=True) if own == fault]
        more = ", ..." if len(snps) > 5 else ""
        lines.append(f"  {len(snps)} {fault}: {', '.join(snps[:5])}{more}")
    return "\n".join(lines)

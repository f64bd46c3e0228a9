"""Write a cohort with known truth, and its config."""

import argparse
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genopath.errors import UserError
from genopath.minimums import MIN_SAMPLES
from genopath.simulate.design import CHROMOSOMES, SAMPLES, SEED, SNPS, Design

if TYPE_CHECKING:
    from genopath.simulate.cohort import Simulation


def _at_least(minimum: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"{text} is too few; give {minimum} or more")
        return int(text)

    return integer


def _fraction(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is out of range; give 0 or more, and under 1")
    return float(text)


# Each option's type, default and help.
_SIZES: dict[str, tuple[Callable[[str], float], float, str]] = {
    "samples": (_at_least(MIN_SAMPLES), SAMPLES, "people"),
    "snps": (_at_least(1), SNPS, "SNPs"),
    "chromosomes": (_at_least(1), CHROMOSOMES, "chromosomes"),
}
_EFFECTS: dict[str, tuple[Callable[[str], float], float, str]] = {
    "genes": (_at_least(1), Design.genes, "genes in each middle layer"),
    "layers": (_at_least(1), Design.layers, "middle layers; a chain has a node in each"),
    "chains": (_at_least(0), Design.chains, "SNP -> gene -> phenotype chains, per phenotype"),
    "direct": (_at_least(0), Design.direct, "SNP -> phenotype effects, per phenotype"),
    "eqtls": (_at_least(0), Design.eqtls, "genes that have an eQTL and reach no phenotype"),
    "eqtl_effect": (_fraction, Design.eqtl_effect, "correlation of a SNP with its gene"),
    "gene_effect": (_fraction, Design.gene_effect, "correlation of a gene with its phenotype"),
    "layer_effect": (_fraction, Design.layer_effect, "correlation of a chain's adjacent genes"),
    "direct_effect": (_fraction, Design.direct_effect, "correlation of a SNP with its phenotype"),
    "rois": (_at_least(0), Design.rois, "brain regions; 0 leaves that analysis out"),
    "roi_snps": (_at_least(0), Design.roi_snps, "SNPs that act on every region"),
    "roi_heritability": (_fraction, Design.roi_heritability, "share of a region that they explain"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("example"), help="(default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=SEED, help="(default: %(default)s)")
    parser.add_argument(
        "--netam",
        action="store_true",
        help="the NETAM paper's neural-network simulation, which takes only --samples and --seed",
    )
    files = parser.add_argument_group("your own genotypes")
    files.add_argument("--genotypes", type=Path, nargs="+", metavar="FILE", help="in any format")
    files.add_argument("--markers", type=Path, metavar="FILE", help="positions, for a table")
    for title, options in [("made-up genotypes", _SIZES), ("what to plant", _EFFECTS)]:
        group = parser.add_argument_group(title)
        for name, (kind, default, meaning) in options.items():
            metavar = "R" if kind is _fraction else "N"
            group.add_argument(
                _flag(name), type=kind, metavar=metavar, help=f"{meaning} (default: {default})"
            )


def main(args: argparse.Namespace) -> None:
    from genopath.simulate.cohort import write_cohort

    simulation = _simulate(args)
    settings: dict[str, Any] = {}
    if args.genotypes:
        settings["genotypes"] = [str(path.absolute()) for path in args.genotypes]
    if args.markers:
        settings["markers"] = str(args.markers.absolute())
    config = write_cohort(simulation, args.folder, settings)
    genotypes = simulation.genotypes
    print(f"Simulated {len(genotypes.samples):,} samples on {len(genotypes.variants):,} SNPs")
    print(f"Planted {len(simulation.paths)} paths: see {args.folder / 'truth_paths.tsv'}")
    print(f"Next: genopath run {shlex.quote(str(config))}")


def _simulate(args: argparse.Namespace) -> "Simulation":
    from genopath.simulate.chains import plant
    from genopath.simulate.genotypes import MadeUpGenotypes

    given = {name: value for name, value in vars(args).items() if value is not None}
    samples, snps, chromosomes = (given.get(name, spec[1]) for name, spec in _SIZES.items())
    if args.netam:
        from genopath.simulate.netam import simulate_netam

        _refuse(given, ["snps", "chromosomes", "genotypes", "markers", *_EFFECTS], "with --netam")
        return simulate_netam(samples, args.seed)
    design = Design(**{name: given[name] for name in _EFFECTS if name in given})
    if args.genotypes:
        from genopath.formats.genotypes import open_genotypes

        _refuse(given, list(_SIZES), "with --genotypes")
        return plant(open_genotypes(args.genotypes, args.markers), design, args.seed)
    _refuse(given, ["markers"], "without --genotypes")
    return plant(MadeUpGenotypes(samples, snps, chromosomes, args.seed), design, args.seed)


def _refuse(given: dict[str, Any], names: list[str], when: str) -> None:
    for name in names:
        if name in given:
            raise UserError(f"{_flag(name)} has no meaning {when}. Leave it out.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")

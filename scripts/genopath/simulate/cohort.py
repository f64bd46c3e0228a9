"""A simulated cohort, and the folder of files that it becomes."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from genopath.errors import UserError
from genopath.files import sha256
from genopath.formats.results import write_table
from genopath.formats.writers import write_expression, write_plink, write_sample_table
from genopath.simulate.genotypes import GenotypeStream

CONFIG = "cohort.yaml"
LEDGER = ".simulated.sha256"
EDGE_COLUMNS = ["layer", "source", "target", "effect"]


@dataclass(frozen=True)
class Simulation:
    """Phenotypes, covariates and ROIs are indexed by sample. An empty table is not written."""

    genotypes: GenotypeStream
    expression: Callable[[], Iterator[pd.DataFrame]]  # blocks of genes by samples
    genes: pd.DataFrame
    phenotypes: pd.DataFrame
    covariates: pd.DataFrame
    rois: pd.DataFrame
    edges: pd.DataFrame  # every planted effect, in EDGE_COLUMNS
    # The middle layers before `expression`, in order, and in the same form.
    upstream: Mapping[str, Callable[[], Iterator[pd.DataFrame]]] = field(default_factory=dict)

    def layer(self, name: str) -> pd.DataFrame:
        """The planted edges of snp_gene, gene_gene, gene_phenotype, snp_phenotype or snp_roi."""
        return self.edges.loc[self.edges["layer"] == name, ["source", "target"]]

    @property
    def paths(self) -> pd.DataFrame:
        """The planted paths: snp, last gene (missing on a direct path) and phenotype."""
        return self.chains.drop(columns="chain")

    @property
    def chains(self) -> pd.DataFrame:
        """`paths`, each with all its nodes as paths.tsv joins them."""
        eqtls = self.layer("snp_gene").set_axis(["snp", "gene"], axis=1)
        mediators = self.layer("gene_phenotype").set_axis(["gene", "phenotype"], axis=1)
        direct = self.layer("snp_phenotype").set_axis(["snp", "phenotype"], axis=1)
        eqtls["chain"], direct["chain"] = eqtls["snp"] + " > " + eqtls["gene"], direct["snp"]
        for _ in self.upstream:
            eqtls["gene"] = eqtls["gene"].map(self.layer("gene_gene").set_index("source")["target"])
            eqtls["chain"] += " > " + eqtls["gene"]
        paths = pd.concat([eqtls.merge(mediators), direct], ignore_index=True)
        return paths.assign(chain=paths.pop("chain") + " > " + paths["phenotype"])


def write_cohort(
    simulation: Simulation, folder: Path, settings: Mapping[str, Any] | None = None
) -> Path:
    """Write the cohort, its truth and its config, and return the config's path.

    `settings` go into the config. If they name `genotypes`, no genotype file is written.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        _write_files(simulation, Path(scratch), settings or {})
        _publish(Path(scratch), folder)
    return folder / CONFIG


def _write_files(simulation: Simulation, folder: Path, settings: Mapping[str, Any]) -> None:
    genotypes = simulation.genotypes
    config: dict[str, Any]
    config = {"results": "results", "genotypes": "genotypes.bed", "expression": "expression.tsv"}
    if "genotypes" not in settings:
        bed = folder / config["genotypes"]
        write_plink(bed, genotypes.samples, genotypes.variants, genotypes.blocks())
    write_expression(folder / config["expression"], genotypes.samples, simulation.expression())
    if simulation.upstream:
        del config["expression"]
        config["layers"] = [
            {"name": n, "file": f"{n}.tsv"} for n in [*simulation.upstream, "expression"]
        ]
    for name, blocks in simulation.upstream.items():
        write_expression(folder / f"{name}.tsv", genotypes.samples, blocks())
    if not simulation.genes.empty:
        config["genes"] = "genes.tsv"
        simulation.genes.to_csv(folder / config["genes"], sep="\t", index=False)
    for key in ("phenotypes", "covariates", "rois"):
        if not (table := getattr(simulation, key)).empty:
            config[key] = f"{key}.tsv"
            write_sample_table(folder / config[key], table)
    write_table(simulation.edges, folder / "truth_edges.tsv")
    write_table(simulation.chains, folder / "truth_paths.tsv")
    (folder / CONFIG).write_text(
        "# A simulated cohort. What was planted is in truth_paths.tsv and truth_edges.tsv.\n"
        + yaml.safe_dump({**config, **settings}, sort_keys=False),
        encoding="utf-8",
    )


def _publish(scratch: Path, folder: Path) -> None:
    """Move the files into `folder`, over nothing but the simulator's own, unedited files.

    A file that would not change is left alone, so that the workflow has no cause to rerun.
    """
    ledger = folder / LEDGER
    ours = ledger.read_text(encoding="utf-8").splitlines(True) if ledger.exists() else []
    changes = {}
    for new in sorted(scratch.iterdir()):
        old, entry = folder / new.name, _ledger_entry(new)
        old_entry = _ledger_entry(old) if old.is_file() else None
        if old_entry == entry:
            continue
        if old.is_symlink() or (old.exists() and old_entry not in ours):
            raise UserError(
                f"{old} is in the way: genopath simulate did not write it, or it has been edited.\n"
                "Move it, or choose another folder."
            )
        changes[new] = entry
    # Recorded first, so that a run killed between two moves can be repeated.
    with ledger.open("a", encoding="utf-8") as file:
        file.writelines(entry for entry in changes.values() if entry not in ours)
    for new in changes:
        new.replace(folder / new.name)


def _ledger_entry(path: Path) -> str:
    return f"{sha256(path)}  {path.name}\n"

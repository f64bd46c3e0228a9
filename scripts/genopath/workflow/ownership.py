"""A run writes only to names in the results folder that this cohort's runs have claimed."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from genopath.config import Config, input_files
from genopath.errors import UserError
from genopath.files import save_json
from genopath.workflow.plan import analyses

RECORD = ".genopath.json"
EDGE_TABLES = [f"edges/{layer}.tsv" for layer in ("snp_gene", "gene_phenotype", "snp_phenotype")]
ROI_TABLES = "metrics fold_metrics predictions snps weights tuning cophenetic dendrogram clusters"

_ALWAYS = ["work", "logs", "benchmarks", "provenance.json", "report.html", "figures"]
_BY_ANALYSIS = {
    "network": [
        *EDGE_TABLES,
        *(f"{name}.tsv" for name in ("paths", "loci", "mediators", "bounds", "layers", "qq")),
        *("score_counts.tsv", "network.graphml"),
    ],
    "roi": [
        *(f"roi/{name}.tsv" for name in ROI_TABLES.split()),
        *("roi/summary.txt", "roi/summary.json", "roi/model.json"),
    ],
}


@dataclass(frozen=True)
class Owner:
    source: str  # the config file
    working_folder: str  # where Snakemake keeps its record of each job's code and settings
    config: Config

    @property
    def results(self) -> Path:
        return Path(self.config["results"])

    @property
    def inputs(self) -> list[Path]:
        return [path for paths in input_files(self.config).values() for path in paths]

    def places(self, *paths: str | Path) -> set[str]:
        """Each path as it is and relative to the results, so that a project can move as a whole."""
        return {name for path in paths for name in (str(path), os.path.relpath(path, self.results))}


def check(owner: Owner) -> None:
    """Refuse a results folder that is another cohort's, or has a stranger's file in the way."""
    earlier, claimed = _record(owner.results)
    if earlier:
        _check_same(earlier, owner)
    paths = [owner.results / name for name in _names(owner.config)]
    taken = [owner.results / name for name in claimed]
    in_the_way = [path for path in paths if path not in taken and os.path.lexists(path)]
    in_the_way += [file for file in owner.inputs if any(map(file.is_relative_to, paths))]
    if in_the_way := in_the_way or _added_figures(owner.results):
        raise UserError(
            f"{in_the_way[0]} is in the way of the results, and genopath did not write it.\n"
            f"Move it, or choose other `results` in {owner.source}."
        )


def claim(owner: Owner) -> None:
    names = sorted([*_names(owner.config), *dropped(owner.config)])
    save_json({"owner": asdict(owner), "names": names}, owner.results / RECORD)


def dropped(config: Config) -> list[str]:
    """What earlier runs wrote for an analysis that `config` no longer has."""
    results = Path(config["results"])
    earlier = set(_record(results)[1]) - set(_names(config))
    return sorted(name for name in earlier if (results / name).exists())


def _names(config: Config) -> list[str]:
    return [*_ALWAYS, *(name for analysis in analyses(config) for name in _BY_ANALYSIS[analysis])]


def _record(results: Path) -> tuple[Owner | None, list[str]]:
    if not (results / RECORD).exists():
        return None, []
    record = json.loads((results / RECORD).read_bytes())
    return Owner(**record["owner"]), record["names"]


def _check_same(earlier: Owner, owner: Owner) -> None:
    """The same config file while it keeps some input, or the same settings under another name."""
    same_file = earlier.places(earlier.source) & owner.places(owner.source)
    same_input = earlier.places(*earlier.inputs) & owner.places(*owner.inputs)
    if not (same_file and same_input) and earlier.config != owner.config:
        raise UserError(
            f"{owner.results} holds the results of another cohort, from {earlier.source}.\n"
            f"Give this one its own `results` in {owner.source}, or delete that folder."
        )
    if not earlier.places(earlier.working_folder) & owner.places(owner.working_folder):
        raise UserError(
            f"Snakemake's record of what made {owner.results} is in {earlier.working_folder}, and "
            "without it a changed setting would go unseen.\n"
            f"Add --directory {earlier.working_folder}, or choose other `results`."
        )


def _added_figures(results: Path) -> list[Path]:
    """Files that someone put among the figures, which a run replaces as a whole."""
    if not (results / "provenance.json").exists():
        return []
    written = json.loads((results / "provenance.json").read_bytes()).get("results", {})
    figures = sorted((results / "figures").glob("[!.]*"))
    return [path for path in figures if str(path.relative_to(results)) not in written]

"""Write the loci that pass the FDR, their effects on each ROI, and the summary."""

from dataclasses import asdict
from pathlib import Path

from genopath.data.store import Store
from genopath.files import atomic, save_json
from genopath.formats.results import read_table, write_table
from genopath.records import load
from genopath.roi.associations import locus_tables
from genopath.roi.loci import RoiLoci
from genopath.roi.split import Split
from genopath.roi.summary import RoiSetup, summarise
from genopath.steps.runner import Settings, run


def main(
    cohort: Path, split: Path, loci: Path, metrics: Path, settings: Settings, out: Path
) -> None:
    """Write into the folder `out`."""
    store, samples, scores = Store(cohort), load(split, Split), read_table(metrics)
    fdr, groupings = settings["roi"]["fdr"], settings["roi"]["groupings"]
    kept, associations = locus_tables(store, samples, load(loci, RoiLoci), fdr)
    write_table(kept, out / "loci.tsv")
    write_table(associations, out / "associations.tsv")
    summary = summarise(scores, kept, fdr, RoiSetup.of(store, samples, groupings, scores))
    save_json({**asdict(summary), "sentences": summary.sentences()}, out / "summary.json")
    with atomic(out / "summary.txt") as partial:
        partial.write_text("\n".join(summary.sentences()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    run(main)

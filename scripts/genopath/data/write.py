"""Writing the store that `data.store` reads."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from genopath.checksums import checksum
from genopath.data.assay import Assay
from genopath.data.assemble import assemble
from genopath.data.findings import Findings, stop_on
from genopath.data.summary import summarise
from genopath.files import atomic, save_json, split_sheet
from genopath.formats.companions import companions


def write_store(settings: dict[str, Any], analysis: str, out: Path) -> dict[str, Any]:
    """Write the store of one analysis and return its summary, or raise all problems at once."""
    findings = Findings()
    with atomic(out) as folder:
        folder.mkdir()
        parts = assemble(settings, analysis, folder / "codes.npy", findings)
        stop_on(findings.problems)
        traits = parts.phenotypes
        unmeasured = [np.full(len(parts.samples), np.nan) for _ in parts.gwas]
        values = np.array([t.values for t in traits] + unmeasured)
        phenotypes = Assay([t.name for t in traits] + parts.gwas, values)
        _write_assay(phenotypes, len(parts.samples), folder / "phenotypes")
        for name, layer in parts.layers.items():
            _write_assay(layer, len(parts.samples), folder / f"layer-{name}")
            write_frame(parts.layer_genes[name], folder / f"genes-{name}")
        save_json(list(parts.layers), folder / "layers.json")
        sized = [name in parts.volumes or not parts.volumes for name in parts.rois.names]
        save_json(sized, folder / "head_sized.json")
        for name in ("covariates", "rois"):
            _write_assay(getattr(parts, name), len(parts.samples), folder / name)
        for name in ("markers", "genes", "snp_groups", "gene_groups"):
            write_frame(getattr(parts, name), folder / name)
        if not np.isnan(parts.recorded_sex).all():
            np.save(folder / "sex.npy", parts.recorded_sex)
        save_json(parts.samples, folder / "samples.json")
        save_json({t.name: t.labels for t in traits if t.labels}, folder / "classes.json")
        summary = summarise(analysis, parts, findings) | {"checksums": _checksums(findings)}
        save_json(summary, folder / "summary.json")
    return summary


def write_frame(frame: pd.DataFrame, stem: Path) -> None:
    # The same rows must give the same bytes, however pandas has them in chunks.
    table = pa.Table.from_pandas(frame, preserve_index=False).combine_chunks()
    pq.write_table(
        table,
        stem.with_suffix(".parquet"),
        use_dictionary=False,
        write_statistics=False,
        compression="none",
    )


def _write_assay(assay: Assay, n_samples: int, stem: Path) -> None:
    save_json(assay.names, stem.with_suffix(".json"))
    values = assay.values.reshape(len(assay.names), n_samples)
    np.save(stem.with_suffix(".npy"), np.ascontiguousarray(values))


def _checksums(findings: Findings) -> dict[str, str]:
    """The SHA-256 of every file that was read."""
    return {
        str(path): checksum(path)
        for file in findings.files
        for path in [
            split_sheet(file.path)[0],
            *(companions(file.path) if file.role in ("genotypes", "ld_reference") else []),
        ]
    }

"""A GWAS's summary statistics, for the SNPs of a cohort."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genopath.data.assay import Gwas
from genopath.data.variant_matching import MATCHED, Matcher
from genopath.errors import UserError
from genopath.formats.sumstats import Sumstats, open_sumstats

UNTESTED, REPEATED = "without a test", "listed twice, with different tests"
MIN_UNSIGNED = 50  # effects, of which none is negative


def read_gwas(entry: dict[str, Any], markers: pd.DataFrame) -> tuple[Gwas, list[str]]:
    """Read one `entry` under `gwas` in a config, for a store's `markers`. Also say how it went."""
    path, columns = Path(entry["file"]), entry.get("columns") or {}
    file, matcher = open_sumstats(path, columns), Matcher(markers, path)
    if not (blocks := list(file.blocks(matcher.sift))):
        raise UserError(f"{path} has no rows of data.\nCheck that it is the right file.")
    rows = pd.concat(blocks, ignore_index=True)
    del blocks
    _check_signs(file, rows["z"], columns)
    pairs = matcher.match(rows, markers["frequency"].to_numpy())
    tests = rows[["z", "effect", "samples"]].iloc[pairs["theirs"]].set_axis(pairs.index)
    sign = np.where(pairs["swapped"], -1, 1) * markers["sign"].to_numpy()[pairs["ours"]]
    pairs = pairs.assign(
        z=sign * tests["z"],
        effect=sign * tests["effect"],
        samples=tests["samples"].where(tests["samples"] > 0, entry.get("samples") or np.nan),
    )
    pairs.loc[pairs["outcome"].isin(MATCHED) & pairs["z"].isna(), "outcome"] = UNTESTED
    usable = pairs["outcome"].isin(MATCHED)
    differ = pairs["z"].where(usable).groupby(pairs["ours"]).transform("nunique") > 1
    pairs.loc[differ, "outcome"] = REPEATED
    pairs = pd.concat([pairs[usable], pairs[~usable]])
    outcomes = matcher.outcomes(pairs)
    counts = [f"  {outcome}: {count:,}" for outcome, count in outcomes.items()]
    if outcomes.keys().isdisjoint(MATCHED):
        raise UserError("\n".join([f"{path} has no usable test of the cohort's SNPs.", *counts]))
    gwas = _by_column(pairs[pairs["outcome"].isin(MATCHED)], markers)
    return gwas, [*_account(entry["name"], file, matcher.rows, gwas), *counts]


def describe_gwas(entries: list[dict[str, Any]], markers: pd.DataFrame) -> str:
    """Read each GWAS, and say what became of the cohort's SNPs in it."""
    return "".join("\n\n" + "\n  ".join(read_gwas(entry, markers)[1]) for entry in entries)


def _check_signs(file: Sumstats, z: pd.Series, named: dict[str, str | None]) -> None:
    field = next(name for name in ("z", "beta", "odds_ratio") if name in file.fields)
    if (z > 0).sum() >= MIN_UNSIGNED and not (z < 0).any() and field not in named:
        column = file.header[file.fields[field]]
        raise UserError(
            f'{file.table.path}: no effect in the column "{column}" is negative, so it may not '
            "give directions.\nIf it holds odds ratios, add to this GWAS in the config: columns: "
            f'{{odds_ratio: "{column}"}}. If each effect allele is the raising one, add: columns: '
            f'{{{field}: "{column}"}}'
        )


def _by_column(pairs: pd.DataFrame, markers: pd.DataFrame) -> Gwas:
    """Of neighbours that are identical in the cohort, the strongest test stands for all."""
    chrom, column = markers["chrom"].factorize()[0], markers["column"].to_numpy()
    firsts = np.unique(column, return_index=True)[1]
    pairs = pairs.assign(column=column[pairs["ours"]], strength=-pairs["z"].abs())
    pairs = pairs[chrom[pairs["ours"]] == chrom[firsts[pairs["column"]]]]
    pairs = pairs.sort_values(["strength", "ours", "samples", "effect"]).drop_duplicates("column")
    tests = pairs.set_index("column").reindex(range(len(firsts)))
    z, samples = tests["z"].to_numpy(), tests["samples"].to_numpy()
    if tests["effect"].notna().any():
        return Gwas(z, tests["effect"].to_numpy(), samples)
    frequency = markers["frequency"].to_numpy()[firsts]
    return Gwas(z, z / np.sqrt(2 * frequency * (1 - frequency) * (samples + z**2)), samples)


def _account(name: str, file: Sumstats, rows: int, gwas: Gwas) -> list[str]:
    known = gwas.samples[~np.isnan(gwas.samples)]
    size = f"up to {known.max():,.0f} samples" if len(known) else "no sample size (add `samples`)"
    return [
        f"GWAS {name}: {file.table.path}",
        f"{file.table.form}: {rows:,} variants, {size}",
        "columns: "
        + ", ".join(f"{field} = {file.header[i]!r}" for field, i in file.fields.items()),
        "the cohort's SNPs:",
    ]

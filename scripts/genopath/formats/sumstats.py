"""GWAS summary statistics, as a table or as GWAS-VCF, streamed in blocks.

GWAS-VCF is specified at https://github.com/MRCIEU/gwas-vcf-specification.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import ndtri_exp

from genopath.errors import UserError
from genopath.formats.cells import MISSING
from genopath.formats.chromosomes import read_positions, tidy_chromosomes
from genopath.formats.sumstats_columns import find_fields
from genopath.formats.tables import Block, Table, open_table
from genopath.formats.text import extension, lines, marked_header, open_text

_NO_VALUE = ("#NA", "inf", "-inf", "Inf", "-Inf", "INF")
_VCF_FIELDS = ["ES", "SE", "LP", "EZ", "AF", "SS"]
_NEEDS_NO_SIGN = ("p", "odds_ratio", "se", "minus_log10_p", "frequency", "samples")
_SMALLEST_P = 1e-300  # Below this, floats lose digits, and some tools write a floor.

Select = Callable[[pd.DataFrame], np.ndarray]


@dataclass(frozen=True)
class Sumstats:
    """A file whose columns are known. `samples` is the GWAS's size by its header, or NaN."""

    table: Table
    header: list[str]  # the table's, and in a VCF then the keys of FORMAT
    fields: dict[str, int]
    samples: float

    def blocks(self, select: Select) -> Iterator[pd.DataFrame]:
        """The additive tests of the rows that `select` marks, given their snp, chrom and pos.

        They also have effect_allele, other_allele, z, effect (a beta or log odds ratio), frequency
        (of the effect allele) and samples, each missing where the file does not give it.
        """
        for block in self.table.blocks("variants"):
            places = self._places(block)
            kept = select(places)
            if "test" in self.fields:  # PLINK also lists each covariate's test.
                test = block.text([self.fields["test"]])
                kept = kept & np.asarray(pc.match_substring_regex(test, "^ADD(-[A-Z]+)?$"))
            fields = _Fields(self, block, np.flatnonzero(kept))
            yield places[kept].assign(**fields.alleles(), **fields.statistics())

    def _places(self, block: Block) -> pd.DataFrame:
        text = {
            field: pd.Series(block.text([self.fields[field]]), block.lines, "str")
            for field in ("snp", "chrom", "pos")
            if field in self.fields
        }
        snp = text.get("snp", pd.Series(None, block.lines, "str"))
        if not {"chrom", "pos"} <= text.keys():  # IDs such as 1:12345:A:G give both.
            parts = pc.extract_regex(
                pa.array(snp), r"^(?P<chrom>\w{1,5}?)[:_](?P<pos>\d+)(?:$|[:_])"
            )
            for field in ("chrom", "pos"):
                part = pc.struct_field(parts, field).fill_null("")
                text[field] = pd.Series(part, block.lines, "str")
        return pd.DataFrame(
            {
                "snp": snp.mask(snp.isin(MISSING + _NO_VALUE)),
                "chrom": tidy_chromosomes(text["chrom"]),
                "pos": read_positions(text["pos"], self.table.path, self.table.notation),
            }
        )


def open_sumstats(path: Path, columns: Mapping[str, str | None]) -> Sumstats:
    """`columns` names those that the header alone does not settle."""
    if extension(path) == ".vcf" and (found := marked_header(path, ("#CHROM",))):
        header = found[1].strip("#\n").split("\t")
        if len(header) != 10:
            raise UserError(
                f"{path} has {max(len(header) - 9, 0)} traits or samples.\nGive a GWAS-VCF of one "
                "trait, which `bcftools view -s` takes from several."
            )
        table = open_table(path, _NO_VALUE, skip=found[0], header=header, separator="\t")
        header = [*header[:9], "", *_VCF_FIELDS]
        with open_text(path) as stream:
            top = "".join(islice(lines(stream, path), found[0]))
        sizes = re.findall(r"[<,]Total(?:Cases|Controls)=(\d+)", top)
    else:
        table = open_table(path, _NO_VALUE)
        header = table.header
        sizes = re.findall(r"\bFRQ_[AU]_(\d+)", " ".join(header))
    return Sumstats(
        table, header, find_fields(header, columns, path), sum(map(int, sizes)) or np.nan
    )


class _Fields:
    """The fields of some `rows` of a block."""

    def __init__(self, file: Sumstats, block: Block, rows: np.ndarray) -> None:
        self._file, self._block, self._rows = file, block, rows

    def alleles(self) -> dict[str, pd.api.extensions.ExtensionArray]:
        effect, other, ref, alt = map(self._allele, ("effect_allele", "other_allele", "ref", "alt"))
        other = other.fillna(ref.where(effect == alt)).fillna(alt.where(effect == ref))
        return {"effect_allele": effect.array, "other_allele": other.array}

    def statistics(self) -> dict[str, np.ndarray]:
        """A p-value outranks beta / SE, which may be rounded, or lack a saddlepoint correction."""
        with np.errstate(divide="ignore", invalid="ignore"):
            effect = _first(self._numbers("beta"), np.log(self._numbers("odds_ratio")))
            p, from_log = self._numbers("p"), -np.log(10) * self._numbers("minus_log10_p")
            log_p = _first(np.log(np.where(p > _SMALLEST_P, p, np.nan)), from_log)
            wald = effect / self._numbers("se")
            z = _first(self._numbers("z"), np.sign(effect) * _z_of(log_p), wald)
            tiny = np.flatnonzero(np.isnan(z) & (p <= _SMALLEST_P))
            z[tiny] = np.sign(effect[tiny]) * _z_of(_log_of_tiny(self._text("p").take(tiny)))
        counted = self._numbers("cases") + self._numbers("controls")
        samples = _first(self._numbers("samples"), counted, np.full(len(z), self._file.samples))
        frequency = self._numbers("frequency")
        return {"z": z, "effect": effect, "frequency": frequency, "samples": samples}

    def _allele(self, field: str) -> pd.Series:
        text = pd.Series(pc.utf8_upper(self._text(field)), dtype="str")
        return text.mask(text.isin(["", ".", "0", "NA", "#NA"]))

    def _numbers(self, field: str) -> np.ndarray:
        if field not in self._file.fields:
            return np.full(len(self._rows), np.nan)
        text = self._text(field)
        values = self._file.table.notation.numbers(text)
        if field == "p":  # Below the range of floats, but a number.
            values[np.asarray(pc.match_substring_regex(text, r"^[\d.]+[eE]-\d{4,}$"))] = 0
        wrong = np.isinf(values) | (values < 0) & (field in _NEEDS_NO_SIGN)
        wrong |= (values > 1) & (field in ("p", "frequency"))
        if wrong.any():
            row, name = wrong.argmax(), self._file.header[self._file.fields[field]]
            line = self._block.lines[self._rows[row]]
            raise UserError(
                f'{self._file.table.path}, line {line}, column "{name}"'
                f': "{text[row].as_py()}" is no valid {field}.\nCorrect it, or say what the column '
                "holds under `columns`, for this GWAS in the config."
            )
        return values

    def _text(self, field: str) -> pa.Array:
        column, width = self._file.fields.get(field), len(self._file.table.header)
        if column is None:
            return pa.repeat("", len(self._rows))
        if column < width:
            return self._block.text([column]).take(self._rows)
        formats, values = (self._block.text([i]).take(self._rows) for i in (width - 2, width - 1))
        text, key = pa.repeat("", len(self._rows)), self._file.header[column]
        for form in pc.unique(formats).to_pylist():
            if key in (keys := form.split(":")):
                cells = pc.extract_regex(
                    values, rf"^(?:[^:]*:){{{keys.index(key)}}}(?P<cell>[^:]*)"
                )
                text = pc.if_else(pc.equal(formats, form), pc.struct_field(cells, "cell"), text)
        return text.fill_null("")


def _first(*choices: np.ndarray) -> np.ndarray:
    """In each row, the first finite one of `choices`, or NaN."""
    return np.select([np.isfinite(each) for each in choices], choices, np.nan)


def _z_of(log_p: np.ndarray) -> np.ndarray:
    return -ndtri_exp(log_p - np.log(2))


def _log_of_tiny(text: pa.Array) -> np.ndarray:
    """The logs of p-values such as 2e-400, which no float holds. A plain 0 gives NaN."""
    parts = [
        re.fullmatch(r"([\d.]+)[eE](-\d+)", cell.replace(",", ".")) for cell in text.to_pylist()
    ]
    return np.array([np.log(float(m[1])) + int(m[2]) * np.log(10) if m else np.nan for m in parts])

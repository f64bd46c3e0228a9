"""From a column of text to a quantity or to classes."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from genopath.data.findings import Findings
from genopath.data.labels import find_slip
from genopath.data.missing_codes import missing_codes, stop_on_codes
from genopath.errors import UserError
from genopath.formats.cells import is_meant_as_number, not_a_number
from genopath.formats.grids import Panel
from genopath.formats.names import examples, means, plain
from genopath.formats.traits import PLINK

_PLINK_MISSING = -9


@dataclass(frozen=True, eq=False)
class Trait:
    """A value for each of a panel's samples, NaN if missing: a number, or an index of `labels`.

    `kind` is what the config or the file's format says that it is, if either does.
    """

    path: Path
    name: str
    values: np.ndarray
    labels: list[str] | None = None
    kind: str | None = None

    @property
    def where(self) -> str:
        return f'{self.path}, column "{self.name}"'

    def take(self, columns: np.ndarray) -> "Trait":
        """The values at `columns` (none at -1), and only the labels that they use."""
        values = np.where(columns < 0, np.nan, self.values[columns])
        if self.labels is None:
            return replace(self, values=values)
        present = ~np.isnan(values)
        used, values[present] = np.unique(values[present], return_inverse=True)
        return replace(self, values=values, labels=[self.labels[int(i)] for i in used])


def chosen_columns(
    panel: Panel, settings: dict[str, Any], key: str, findings: Findings
) -> list[str]:
    """The names under the config's `key`, or else all that the file has for that role, sorted."""
    counts, kinds = Counter(panel.names), settings.get("column_kinds") or {}
    names = sorted(set(map(str, settings.get(key) or counts)))
    if not settings.get(key):
        ids = [name for name, cells in panel.text().items() if _holds_ids(name, cells)]
        findings.drop(f"columns of {panel.path.name}", "IDs, not values", ids)
        names = [name for name in names if name not in ids and kinds.get(name) != "ignore"]
        if declared := panel.declared.covariates:
            names = [name for name in names if (name in declared) == (key == "covariate_columns")]
    if unknown := [name for name in names if name not in counts]:
        raise UserError(
            f"{panel.path} has no column {examples(unknown)}.\n"
            f"Under {key} in the config, choose from {examples(counts, 30)}."
        )
    if twice := [name for name in names if counts[name] > 1]:
        raise UserError(
            f"{panel.path} has more than one column {examples(twice)}.\nRename or remove one."
        )
    if not names:
        raise UserError(f"{panel.path} has IDs but no values.\nCheck that it is the right file.")
    return names


def _holds_ids(name: str, cells: np.ndarray) -> bool:
    is_named = means(name, "sample") or plain(name) in ("id", "index", "unnamed0")
    return is_named and len(set(cells)) == len(cells)


def read_trait(panel: Panel, name: str, kind: str | None, findings: Findings) -> Trait:
    """Numbers are a quantity and text is classes, unless the config gives its `kind`."""
    cells = panel.values[panel.names.index(name)]
    values = panel.notation.numbers(pa.array(cells, pa.string()))
    trait = Trait(panel.path, name, values, kind=kind or panel.declared.kinds.get(name))
    is_text = np.isinf(trait.values)
    if is_text.any():
        # PLINK's code for a missing value is also found among labels.
        present = ~np.isnan(trait.values) & (cells != str(_PLINK_MISSING))
        numeric = any(map(is_meant_as_number, set(cells[present])))
        if trait.kind == "quantity" or (numeric and trait.kind != "classes"):
            i = is_text.argmax()
            where = f"{trait.where}, sample {panel.samples[i]}"
            raise UserError(not_a_number(where, cells[i]))
        return _text_classes(trait, cells, present, checked=kind != "classes")
    trait = _without_minus_nine(trait, panel.form.startswith(PLINK), findings)
    if kind is None and (trait.kind != "classes" or (trait.values < 0).any()):
        stop_on_codes(trait.where, name, missing_codes(trait.values))
    return as_classes(trait) if trait.kind == "classes" else trait


def as_classes(trait: Trait) -> Trait:
    """Take each distinct number for a class."""
    levels = np.unique(trait.values[~np.isnan(trait.values)])
    values = np.where(np.isnan(trait.values), np.nan, np.searchsorted(levels, trait.values))
    return replace(trait, values=values, labels=[f"{level + 0:.15g}" for level in levels])


def _text_classes(trait: Trait, cells: np.ndarray, present: np.ndarray, checked: bool) -> Trait:
    """`Case` and `case` are one class, shown by its commonest spelling."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(sorted(cells[present])).most_common():
        spellings.setdefault(label.casefold(), label)
    counts = Counter(spellings[label.casefold()] for label in cells[present])
    if checked and (slip := find_slip(counts)):
        one, other = (f'"{label}" ({counts[label]:,} samples)' for label in slip)
        raise UserError(
            f"{trait.where} has {one} and {other}, which may be one class.\nIf so, write them "
            f'alike. If not, add to the config: column_kinds: {{"{trait.name}": classes}}'
        )
    index = {key: i for i, key in enumerate(sorted(spellings))}
    values = np.full(len(cells), np.nan)
    values[present] = [index[label.casefold()] for label in cells[present]]
    return replace(trait, values=values, labels=[spellings[key] for key in index])


def _without_minus_nine(trait: Trait, is_plink: bool, findings: Findings) -> Trait:
    """-9 is missing in PLINK's tables, as is a sex of 0, and wherever nothing else is negative."""
    values = trait.values
    coded = values == _PLINK_MISSING
    if not is_plink and (values[~coded] < 0).any():
        return trait
    if is_plink and plain(trait.name) == "sex" and (values == 2).any():
        coded |= values == 0
    if coded.any():
        codes = " or ".join(f"{code:g}" for code in np.unique(values[coded]))
        findings.notes.append(f'In "{trait.name}", {codes} is missing ({coded.sum():,} samples).')
    return replace(trait, values=np.where(coded, np.nan, values))

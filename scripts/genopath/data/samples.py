"""The one place where the samples of different files are matched."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

from genopath.data.findings import Findings
from genopath.errors import UserError
from genopath.formats.grids import Panel, are_row_numbers, visit_column
from genopath.formats.names import examples, means, skeleton
from genopath.formats.sample_ids import UNNAMED, full_ids
from genopath.minimums import MIN_SAMPLES

_MAP_THEM = "Use the same IDs in both, or pair them in a table named by sample_map in the config."


@dataclass(frozen=True)
class Roster:
    """One file's samples, in its own order."""

    role: str
    path: Path
    ids: list[str]
    families: list[str] | None = None
    joins_family: bool = False
    panel: Panel | None = None

    @property
    def full_ids(self) -> list[str]:
        """FID_IID, if the file has families."""
        return self.ids if self.families is None else full_ids(self.families, self.ids)


@dataclass(frozen=True)
class SampleMap:
    """IDs and those that they stand for: in every file, and in one file by its name or role."""

    shared: dict[str, str] = field(default_factory=dict)
    by_file: dict[str, dict[str, str]] = field(default_factory=dict)

    def aliases(self, samples: set[str]) -> set[str]:
        """`samples`, and the other IDs that may stand for the same people."""
        pairs = [pair for each in (self.shared, *self.by_file.values()) for pair in each.items()]
        people = samples | {new for old, new in pairs if old in samples}
        return people | {old for old, new in pairs if new in people}

    def apply_own(self, roster: Roster) -> Roster:
        """Apply one file's rows, after the shared ones. They may use either's IDs."""
        own = {
            self.shared.get(old, old): self.shared.get(new, new)
            for name in (roster.role.removeprefix("layer "), roster.path.name)
            for old, new in self.by_file.get(name, {}).items()
        }
        return replace(roster, ids=[own.get(name, name) for name in roster.ids])


def check_id_column(panel: Panel, genotyped: set[str]) -> None:
    """Stop if another column fits the genotypes' IDs better than the one that is taken for IDs."""
    if panel.corner is None:
        return
    own = set(panel.samples)
    # Row numbers match numeric IDs by accident, so any other column that does as well is a rival.
    doubtful = are_row_numbers(panel.samples) and not means(panel.corner, "sample")
    needed = max(len(own & genotyped) + (not doubtful), MIN_SAMPLES)
    for name, cells in (panel.text() | ({"FID": panel.families} if panel.families else {})).items():
        other = set(cells)
        if (
            len(other) >= len(own)
            and len(other & genotyped) >= needed
            and list(cells) != panel.samples
        ):
            raise UserError(
                f'{panel.path} has two columns that may hold its sample IDs: "{panel.corner}" '
                f'matches {len(own & genotyped):,} genotyped samples, and "{name}" '
                f'{len(other & genotyped):,}.\nPut the IDs first under the name "sample", and '
                "remove the other column."
            )


def match_samples(rosters: list[Roster], sample_map: SampleMap, findings: Findings) -> list[Roster]:
    """Spell each sample's ID the same way in every roster, and record why that cannot be done."""
    if any(_needs_families(roster) for roster in rosters):
        findings.notes.append("IIDs repeat between families, so samples are named FID_IID.")
        rosters = [replace(roster, ids=roster.full_ids, families=None) for roster in rosters]
    rosters = [replace(r, ids=[sample_map.shared.get(x, x) for x in r.ids]) for r in rosters]
    for i, roster in enumerate(rosters):
        rosters[i] = _respell(roster, rosters[:i] + rosters[i + 1 :], findings)
    rosters = [sample_map.apply_own(roster) for roster in rosters]
    for roster in rosters:
        _check_unique(roster, [other for other in rosters if other.role != roster.role], findings)
    _check_overlaps(rosters, findings)
    _check_unnamed(rosters, findings)
    return rosters


def _needs_families(roster: Roster) -> bool:
    return len(set(roster.ids)) < len(set(roster.full_ids)) == len(roster.ids)


def _respell(roster: Roster, others: list[Roster], findings: Findings) -> Roster:
    """Join or split FID and IID, if the other files match no ID as it stands."""
    known = {name for other in others for name in other.ids}
    if not known.isdisjoint(roster.ids):
        return roster
    if roster.families is not None:
        with_family = set(roster.full_ids) & known
        return replace(roster, ids=roster.full_ids) if with_family else roster
    if not roster.joins_family:
        return roster
    ids = [_without_family(name, known) for name in roster.ids]
    if ids == roster.ids or len(set(ids)) < len(ids):
        return roster
    findings.notes.append(
        f"The samples of {roster.path.name} are named FID_IID, and joined by IID."
    )
    return replace(roster, ids=ids)


def _without_family(name: str, known: set[str]) -> str:
    """Either part can hold underscores, so take the longest ending that is a known ID."""
    endings = (name[i + 1 :] for i, character in enumerate(name) if character == "_")
    return next((ending for ending in endings if ending in known), name)


def _check_unique(roster: Roster, others: list[Roster], findings: Findings) -> None:
    """Repeats that no other table lists, such as a plate's controls, are never used."""
    repeated = {name for name, count in Counter(roster.ids).items() if count > 1}
    if not (repeated := {name for other in others for name in repeated.intersection(other.ids)}):
        return
    fix = "Keep one row for each sample: of repeat visits, choose one or take their mean."
    columns = roster.panel.text() if roster.panel else {}
    if visit := visit_column(roster.ids, columns):
        usual = Counter(sorted(columns[visit])).most_common(1)[0][0]
        fix = (
            f'The column "{visit}" tells the rows apart. Choose one of its values in the config, '
            f'as in keep_samples: {{"{visit}": "{usual}"}}'
        )
    findings.problems.append(
        f"{roster.path} has the sample {examples(repeated)} more than once.\n{fix}"
    )


def _check_unnamed(rosters: list[Roster], findings: Findings) -> None:
    """Files without IDs are joined by order, which one lost row would shift."""
    counts = {r.path: len(r.ids) for r in rosters if r.ids[:1] == [f"{UNNAMED}1"]}
    if len(set(counts.values())) > 1:
        shown = " and ".join(f"{path} has {count:,}" for path, count in counts.items())
        findings.problems.append(
            f"Files without sample IDs must list the same samples, but {shown}.\n"
            "Give each sample its place in every file, with NA for no value."
        )


def _check_overlaps(rosters: list[Roster], findings: Findings) -> None:
    explained: set[Path] = set()
    for one, other in combinations(rosters, 2):
        if not {one.path, other.path} & explained and (pairs := _rewritten(one, other)):
            shown = "; ".join(f'"{a}" and "{b}"' for a, b in pairs[:3])
            findings.problems.append(
                f"{one.path} and {other.path} write {len(pairs):,} of their sample IDs "
                f"differently: {shown}.\n{_MAP_THEM}"
            )
            explained |= {one.path, other.path}
    for roster in rosters:
        others = [other for other in rosters if other.role != roster.role]
        if roster.role != "covariates":
            others = [other for other in others if other.role != "covariates"]
        alone = all(set(roster.ids).isdisjoint(other.ids) for other in others)
        if others and alone and roster.path not in explained:
            findings.problems.append(
                f"{roster.path} shares no sample with any other table. It has "
                f"{examples(roster.ids)}, and {others[0].path} has {examples(others[0].ids)}.\n"
                f"{_MAP_THEM}"
            )
            explained.add(others[0].path)


def _rewritten(one: Roster, other: Roster) -> list[tuple[str, str]]:
    """Pairs of IDs that do not match, though one looks like a rewriting of the other."""
    unmatched = {skeleton(name): name for name in sorted(set(other.ids) - set(one.ids))}
    return [
        (name, unmatched[key])
        for name in sorted(set(one.ids) - set(other.ids))
        if (key := skeleton(name)) in unmatched
    ]

"""The files that go with a genotype file. The workflow imports this, so it must stay light."""

from pathlib import Path

from genopath.formats.control import CONTROL_FILES, read_control

# For each companion, its suffixes in order of preference.
_SUFFIXES: dict[str, list[tuple[str, ...]]] = {
    ".bed": [(".bim",), (".fam",)],
    ".ped": [(".map",)],
    ".pgen": [(".pvar", ".pvar.zst", ".bim"), (".psam", ".fam")],
}


def companions(path: Path) -> list[Path]:
    """The variant and sample files of a genotype file, or the genotypes and map of a cross."""
    if path.suffix.lower() in CONTROL_FILES:
        control = read_control(path)
        return control.files("geno") + control.files(control.map_key)
    if path.suffix.lower() == ".bgen":
        return [sample for sample in [path.with_suffix(".sample")] if sample.exists()]
    choices = [
        [path.with_suffix(suffix) for suffix in suffixes]
        for suffixes in _SUFFIXES.get(path.suffix.lower(), [])
    ]
    return [next(filter(Path.exists, paths), paths[0]) for paths in choices]

"""Which tables a config names. Steps use this without the libraries that check a config."""

from pathlib import Path
from typing import Any

Config = dict[str, Any]

_SAMPLE_TABLES = ("genotypes", "phenotypes", "covariates", "rois")
_EITHER = [
    *("genotypes", "markers", "covariates", "covariate_columns", "column_kinds", "genes"),
    *("snp_groups", "gene_window", "sample_map", "keep_samples", "missing_values", "filters"),
]
_INPUT_KEYS = {
    "network": [
        *_EITHER,
        *("phenotypes", "phenotype_columns", "expression", "layers", "expression_scale"),
        *("gene_groups", "gwas", "ld_reference"),
    ],
    "roi": [*_EITHER, "rois", "roi_columns"],
}


def layer_stages(config: Config) -> list[list[Config]]:
    """The middle layers, upstream first. Those of one inner list stand side by side.

    Each has a `name`, a `file`, `positions` (a file or None), `within` and `scale` (or None).
    """
    stages = config.get("layers") or []
    if config.get("expression"):
        stages = [{"name": "expression", "file": config["expression"]}]
    defaults = {"positions": None, "within": False, "scale": None}
    return [[defaults | layer for layer in as_list(stage)] for stage in stages]


def layer_list(config: Config) -> list[Config]:
    """The layers of `layer_stages` in one list."""
    return [layer for stage in layer_stages(config) for layer in stage]


def gwas_names(config: Config) -> list[str]:
    """In the order that they have among the phenotypes, where they come last."""
    return sorted(gwas["name"] for gwas in config.get("gwas") or [])


def table_names(config: Config) -> list[str]:
    """What `sample_map` may call a table of samples: its key, its layer or its file."""
    names = {key: as_list(config.get(key)) for key in _SAMPLE_TABLES if config.get(key)}
    layers = [(layer["name"], [layer["file"]]) for layer in layer_list(config)]
    files = {Path(file).name for _, some in [*names.items(), *layers] for file in some}
    return sorted({*names, *dict(layers), *files})


def input_settings(config: Config, analysis: str) -> Config:
    """The settings that the store of the `network` or the `roi` analysis depends on."""
    settings = {key: config[key] for key in _INPUT_KEYS[analysis]}
    if settings.get("gwas"):  # Each file is read by a job of its own.
        settings["gwas"] = [{"name": name} for name in gwas_names(config)]
    other = "rois" if analysis == "network" else "phenotypes"
    by_column = isinstance(config["keep_samples"], dict) and set(config["keep_samples"]) - {
        "sample"
    }
    if by_column or not config[other]:  # The column that selects samples may be in that table.
        settings[other] = config[other]
    if config["sample_map"]:
        settings["table_names"] = table_names(config)
    return settings


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]

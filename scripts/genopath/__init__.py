"""SNP → gene → phenotype paths and SNP → brain region models.

A public name is imported when it is first used, so importing the package costs nothing.
"""

import importlib
from typing import Any

__version__ = "0.1.0"

_MODULES = {
    "Cohort": "genopath.data.cohort",
    "GSMuRFS": "genopath.roi.estimators",
    "Network": "genopath.network.results",
    "StabilitySelection": "genopath.stats.stability.estimator",
    "ThreeStageRegressor": "genopath.roi.estimators",
    "UserError": "genopath.errors",
    "find_paths": "genopath.network.analysis",
    "read_results": "genopath.network.results",
    "scan": "genopath.network.scan",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'genopath' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

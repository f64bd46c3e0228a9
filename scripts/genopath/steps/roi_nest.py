"""A fold with its inner folds, for the steps that fit and tune models."""

from pathlib import Path

from genopath.data.store import Store
from genopath.records import load
from genopath.roi.folds import Fold
from genopath.roi.views import Nest, nest
from genopath.steps.roi_inputs import load_study
from genopath.steps.runner import Settings


def load_nest(store: Store, fold: Path, settings: Settings) -> Nest:
    inner_folds = settings["roi"]["inner_folds"]
    return nest(load_study(store), load(fold, Fold), inner_folds, settings["seed"])

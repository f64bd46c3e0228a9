"""Open a fold from the files that the ROI steps are given."""

from pathlib import Path

from genopath.data.store import Store
from genopath.records import load
from genopath.roi.data import ALL, RoiData
from genopath.roi.folds import Fold
from genopath.roi.split import Split


def open_fold(store: Store, split: Path, name: str = ALL) -> Fold:
    return Fold.of(RoiData.from_store(store), load(split, Split), name)

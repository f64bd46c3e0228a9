import os

# Tests run side by side on small data, where threads only contend. This precedes NumPy's import.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")


def pytest_collection_modifyitems(items):
    """Start the slowest files first. Slurm's tests mostly wait, so others can run beside them."""
    items.sort(
        key=lambda item: (item.path.name != "test_slurm.py", item.path.parent.name != "workflow")
    )

"""The lasso and group lasso, for many outputs and subsets of samples at once.

Read `regression` (the entry point), `problems` (the objective) and `batch` (the algorithm) first.
"""

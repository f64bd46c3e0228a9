"""What both the readers and the analyses ask of a cohort."""

MIN_SAMPLES = 20  # Half-samples and folds of fewer leave nothing to fit.
MAX_CLASSES = 32  # The solver screens a fit's classes side by side.

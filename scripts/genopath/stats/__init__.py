"""Statistics on arrays: the null model, tests, loci and stability selection."""

"""SNP → gene → phenotype paths and SNP → brain region models."""

__version__ = "0.1.0"

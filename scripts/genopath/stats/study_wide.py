"""A false discovery rate across phenotypes, from q-values that each hold within one."""

import numpy as np


def study_q_values(q_values: np.ndarray, phenotypes: np.ndarray, tested: int) -> np.ndarray:
    """For findings (findings,) of the numbered `phenotypes`, out of `tested` phenotypes in all.

    Cut at q = t, a phenotype with R findings is expected to have t·R false ones. One with none had
    a chance of t to give a false one. So the study's rate is t·(findings + phenotypes with none) ÷
    findings. With one finding per phenotype this is Benjamini and Hochberg's rule.
    """
    order = np.argsort(q_values, kind="stable")
    is_first = np.zeros(len(order), bool)
    is_first[np.unique(phenotypes[order], return_index=True)[1]] = True
    findings = np.arange(1, len(order) + 1)
    rates = q_values[order] * (findings + tested - np.cumsum(is_first)) / findings
    result = np.empty(len(order))
    result[order] = np.minimum.accumulate(np.minimum(rates, 1)[::-1])[::-1]
    return result

"""Stability selection: subsamples, penalty strengths, scores and error rates."""

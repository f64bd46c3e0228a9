"""Stability selection (Meinshausen and Bühlmann 2010), with q-values from null copies."""

"""Data sets, metrics, baselines and reports."""

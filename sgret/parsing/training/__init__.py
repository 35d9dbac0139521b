"""Training parsers, and labelling their data."""

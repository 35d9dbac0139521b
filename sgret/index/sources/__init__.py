"""From files and folders of descriptions to images."""

from sgret.index.sources.reading import DEMO, read_source, read_sources

__all__ = ["DEMO", "read_source", "read_sources"]

"""Search described images by scene graph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sgret.errors import SgretError
    from sgret.index.build import build_index
    from sgret.index.export import export_index
    from sgret.index.info import index_info
    from sgret.index.upkeep import compact_index, remove_images
    from sgret.parsing.graph import SceneGraph
    from sgret.parsing.parser import Parser
    from sgret.retrieval.hits import Hit
    from sgret.retrieval.options import Options
    from sgret.retrieval.searcher import Searcher

__all__ = [
    "Hit",
    "Options",
    "Parser",
    "SceneGraph",
    "Searcher",
    "SgretError",
    "build_index",
    "compact_index",
    "export_index",
    "index_info",
    "remove_images",
]

_MODULES = {
    "Hit": "retrieval.hits",
    "Options": "retrieval.options",
    "Parser": "parsing.parser",
    "SceneGraph": "parsing.graph",
    "Searcher": "retrieval.searcher",
    "SgretError": "errors",
    "build_index": "index.build",
    "compact_index": "index.upkeep",
    "export_index": "index.export",
    "index_info": "index.info",
    "remove_images": "index.upkeep",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `sgret --help` loads neither FAISS nor a model runtime."""
    if name not in _MODULES:
        raise AttributeError(f"module 'sgret' has no attribute {name!r}")
    return getattr(import_module(f"sgret.{_MODULES[name]}"), name)

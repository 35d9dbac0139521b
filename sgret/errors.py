"""The errors that sgret raises. Each message says where, what is wrong and what to do."""


class SgretError(Exception):
    """Base of every error that sgret raises on purpose."""


class InputError(SgretError):
    """A query, text or option cannot be used."""


class UnknownImageError(InputError):
    """The index has no such image."""


class SourceError(SgretError):
    """A file of descriptions, queries or benchmark data cannot be read."""


class PictureError(SgretError):
    """A picture is damaged, too large or unreadable."""


class StorageError(SgretError):
    """An index is missing, damaged, busy or cannot be written."""


class ModelError(SgretError):
    """A model cannot be loaded, or is not the one that built the index."""


class ClusterError(SgretError):
    """A Dask cluster cannot be reached, or failed during a build."""


def cause(error: Exception) -> str:
    """Return another library's error as the end of a sentence, without its stop."""
    return str(getattr(error, "strerror", None) or error).strip().partition("\n")[0].rstrip(".")

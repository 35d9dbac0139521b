"""Checks for the optional parts of an install."""

from importlib.util import find_spec

from sgret.errors import SgretError


class MissingExtraError(SgretError):
    """The job needs a package that comes with one of sgret's extras."""


def installed(*modules: str) -> bool:
    """Say whether all `modules` can be imported."""
    return all(map(find_spec, modules))


def require(extra: str, *modules: str) -> None:
    """Raise, naming the `extra` to install, unless all `modules` can be imported."""
    if missing := [name for name in modules if find_spec(name) is None]:
        raise MissingExtraError(f"{' and '.join(missing)} not installed: {how_to_install(extra)}.")


def how_to_install(extra: str) -> str:
    """Return the advice for a user who lacks an extra."""
    return f"run `pip install '.[{extra}]'` in sgret's checkout"

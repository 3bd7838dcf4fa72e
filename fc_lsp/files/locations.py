"""From a path as someone spelt it to a location on disk, and from a location back to the path to show."""

import os
import sys
from collections.abc import Collection, Mapping
from pathlib import PurePath
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from fc_lsp.errors import UserError
from fc_lsp.files.spelling import spelt_as_on_disk
from fc_lsp.text import well_formed

Labels = Mapping[str, str]
# The URI of a document that has no file starts with this, and so does the path that it is indexed under.
UNTITLED = "untitled:"


def path_of(uri: str) -> str | None:
    """None for anything but a file URI."""
    try:
        parts = urlsplit(uri)
        if parts.scheme != "file":
            return None
        host = "" if parts.netloc.lower() == "localhost" else parts.netloc
        if sys.platform == "win32":
            path = f"//{host}{unquote(parts.path)}" if host else unquote(parts.path).removeprefix("/")
            path = path[:1].lower() + path[1:]  # Clients differ on the case of a drive's letter.
        else:  # As bytes, since a name need not be UTF-8.
            path = "" if host else os.fsdecode(unquote_to_bytes(parts.path))
    except ValueError:
        return None
    if not path or "\0" in path or not os.path.isabs(path):
        return None
    return spelt_as_on_disk(os.path.normpath(path)) if sys.platform == "darwin" else os.path.normpath(path)


def relative(root: str, location: str) -> str | None:
    """The path from a folder, with `/`. It is empty for the folder itself, and None for anything outside."""
    base = os.path.join(root, "")
    inside = os.path.normcase(os.path.join(location, "")).startswith(os.path.normcase(base))
    return location[len(base) :].replace(os.sep, "/") if inside else None


def labels_of(roots: Collection[str]) -> Labels:
    """Each folder's name, with as many of its parents as tell it from the others. A folder on its own needs none."""
    if len(roots) < 2:
        return {}
    names = {root: PurePath(root).parts for root in roots}

    def label(own: tuple[str, ...]) -> str:
        others = [each for each in names.values() if each != own]
        depth = next((n for n in range(1, len(own)) if all(each[-n:] != own[-n:] for each in others)), len(own))
        return well_formed(PurePath(*own[-depth:]).as_posix().strip("/"))

    return {root: label(own) for root, own in names.items()}


def shown_path(labels: Labels, root: str, path: str) -> str:
    return f"{labels[root]}/{path}" if root in labels else path


def locate(spelt: str, roots: Collection[str], here: str | None = None) -> str:
    """The location of a path that is absolute, or starts from `here` or a folder, or is spelt as hits show it.

    It need not exist, nor lie in a folder.
    """
    if "\0" in spelt:
        raise UserError("A path cannot hold a NUL character.")
    spelt = os.path.expanduser(spelt)
    nearby = os.path.abspath(os.path.join(here or next(iter(roots), ""), spelt))
    if os.path.isabs(spelt) or (here and os.path.lexists(nearby) and root_of(nearby, roots)):
        return nearby
    labels = labels_of(roots)
    for root, label in labels.items():
        if (path := relative(os.path.normpath(label), os.path.normpath(spelt))) is not None:
            location = os.path.normpath(os.path.join(root, path))
            if os.path.lexists(location):
                return location
    guesses = {os.path.normpath(os.path.join(root, spelt)): root for root in roots}
    found = list(filter(os.path.lexists, guesses))
    if len(found) > 1:
        choices = " or ".join(shown_path(labels, guesses[location], spelt) for location in found)
        raise UserError(f"More than one folder has {spelt}. Write {choices}.")
    return found[0] if found else nearby if os.path.lexists(nearby) else next(iter(guesses), nearby)


def root_of(location: str, roots: Collection[str]) -> str | None:
    """The first folder that holds a location, once links are followed."""
    real = os.path.realpath(location)
    return next((root for root in roots if relative(os.path.realpath(root), real) is not None), None)


def require_folder(location: str) -> str:
    """Its absolute path."""
    if not os.path.isdir(location):
        raise UserError(
            f"{location} is not a folder." if os.path.exists(location) else f"There is no folder {location}."
        )
    return os.path.abspath(location)

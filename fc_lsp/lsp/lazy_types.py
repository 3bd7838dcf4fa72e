"""Imports lsprotocol without building its classes, which would take two fifths of a restart.

attrs compiles methods for each of some 550 classes, and the server reads plain JSON and needs hardly any of them.
"""

import importlib
from typing import Any

import attrs

_define = attrs.define


def import_lsprotocol() -> None:
    """Call this before anything imports pygls, and while no other thread imports."""
    vars(attrs)["define"] = _define_on_first_use
    try:
        importlib.import_module("lsprotocol.types")
    finally:
        vars(attrs)["define"] = _define


def _define_on_first_use(cls: Any) -> Any:
    def first_init(self: object, *args: object, **fields: object) -> None:
        del cls.__init__
        # Without slots, attrs completes the class itself rather than a copy.
        _define(cls, slots=False).__init__(self, *args, **fields)

    cls.__init__ = first_init
    return cls

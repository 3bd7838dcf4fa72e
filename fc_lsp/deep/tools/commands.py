"""The commands that the model may ask for."""

from typing import Literal

from msgspec import Struct

MAX_COMMANDS = 8


class Rg(Struct, tag="rg"):
    pattern: str
    path: str
    include: list[str] | str | None = None
    exclude: list[str] | str | None = None


class Readfile(Struct, tag="readfile"):
    file: str
    start_line: int | None = None
    end_line: int | None = None


class Tree(Struct, tag="tree"):
    path: str
    levels: int | None = None


class Ls(Struct, tag="ls"):
    path: str
    long_format: bool | None = None
    all: bool | None = None


class Glob(Struct, tag="glob"):
    pattern: str
    path: str
    type_filter: Literal["file", "directory", "all"] | None = None


class Search(Struct, tag="search"):
    query: str


class Uses(Struct, tag="uses"):
    name: str


class Outline(Struct, tag="outline"):
    file: str


Command = Search | Uses | Outline | Rg | Readfile | Tree | Ls | Glob

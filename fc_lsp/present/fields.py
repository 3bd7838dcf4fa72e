"""Turns the fields of a request, from any front door, into a typed value. An error names the bad field."""

from collections.abc import Hashable
from functools import cache
from typing import Any, TypeVar, cast

import msgspec

from fc_lsp.errors import UserError
from fc_lsp.navigate.uses.names import UsesOptions, asked_name
from fc_lsp.search.query.typed_filters import take_filters
from fc_lsp.types import SearchRequest

_LONGEST_USES_QUERY = 1000

Shape = TypeVar("Shape", bound=msgspec.Struct)


def parse(fields: Any, shape: type[Shape]) -> Shape:
    """Unknown fields and nulls are ignored."""
    if fields in (None, []):  # Lua cannot tell an empty object from an empty list.
        fields = {}
    if isinstance(fields, dict):
        lists, choices = _rules(cast(Hashable, shape))
        fields = {
            key: value for key, value in fields.items() if value is not None and (value != {} or key not in lists)
        }
        for key, allowed in choices.items():
            if key in fields and fields[key] not in allowed:
                raise UserError(f"Unknown {key} {str(fields[key])[:80]!r}. Use one of: {', '.join(allowed)}.")
    try:
        return msgspec.convert(fields, shape)
    except msgspec.ValidationError as error:
        raise UserError(f"Bad params: {error}.") from error


def parse_search(fields: Any, usual_limit: int | None = None) -> SearchRequest:
    """Where no limit is given, a query that asks for uses has theirs."""
    request = parse(fields, SearchRequest)
    if fields.get("limit") is not None:
        return request
    is_uses = (
        len(request.query) < _LONGEST_USES_QUERY
        and request.mode == "local"
        and asked_name(take_filters(request)[0].query)
    )
    return msgspec.structs.replace(request, limit=UsesOptions().limit if is_uses else usual_limit or request.limit)


@cache
def _rules(shape: object) -> tuple[set[str], dict[str, list[str]]]:
    """The fields that hold lists, and the values of those that hold one of a few."""
    described = msgspec.inspect.type_info(shape)
    assert isinstance(described, msgspec.inspect.StructType)
    kinds = {field.encode_name: field.type for field in described.fields}
    return (
        {name for name, kind in kinds.items() if isinstance(kind, msgspec.inspect.CollectionType)},
        {
            name: list(map(str, kind.values))
            for name, kind in kinds.items()
            if isinstance(kind, msgspec.inspect.LiteralType)
        },
    )

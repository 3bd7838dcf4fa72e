"""Checks a request's limit and filters against the settings, and turns them into the files that it covers."""

import msgspec

from fc_lsp.errors import UserError
from fc_lsp.files.languages import Languages
from fc_lsp.search.coverage.reach import Reach, reach_of
from fc_lsp.search.filters import Filter, make_filter
from fc_lsp.settings import Settings
from fc_lsp.text import well_formed
from fc_lsp.types import Options
from fc_lsp.workspace.workspaces import Workspaces


class Validator:
    def __init__(self, settings: Settings, languages: Languages, workspaces: Workspaces) -> None:
        self._settings, self._languages, self._workspaces = settings, languages, workspaces

    def reach(self, *requests: Options, most_hits: int | None = None) -> Reach:
        """The first request holds the params, and a second the filters that were typed into the query."""
        wanted = self._filter(*requests, most_hits=most_hits)
        named = {self._languages.content(name) for each in requests for name in self._resolve_languages(each)}
        return reach_of(requests[0].content, named, wanted)

    def _filter(self, *requests: Options, most_hits: int | None = None) -> Filter:
        if most_hits and not 1 <= requests[0].limit <= most_hits:
            raise UserError(f"`limit` must be from 1 to {most_hits}.")
        if not most_hits and not 1 <= requests[0].limit <= self._settings.max_results:
            raise UserError(f"`limit` must be from 1 to {self._settings.max_results} (the `max_results` setting).")
        most = self._settings.max_query_length
        if sum(map(len, (*requests[0].include, *requests[0].exclude, *requests[0].languages))) > most:
            raise UserError(f"The filters together are longer than the `max_query_length` setting ({most}).")
        return make_filter(
            tuple(tuple(map(well_formed, each.include)) for each in requests if each.include),
            tuple(well_formed(pattern) for each in requests for pattern in each.exclude),
            tuple(self._resolve_languages(each) for each in requests if each.languages),
            tuple(self._workspaces),
        )

    def selects_files(self, filters: Options) -> bool:
        try:
            wanted = self._filter(msgspec.structs.replace(filters, limit=1))
        except UserError:
            return False
        return any(
            wanted.allows(each.root, list(files), list(files.values())).any()
            for each in self._workspaces.snapshots()
            for files in [each.inventory.languages]
        )

    def _resolve_languages(self, options: Options) -> frozenset[str]:
        return frozenset(language for name in options.languages for language in self._languages.resolve(name))

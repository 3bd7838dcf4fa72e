"""What a file is, whatever the query."""

import math

import numpy as np

from fc_lsp.index.roles import ASIDE, FileRole
from fc_lsp.index.segment import FileField
from fc_lsp.search.postings import Candidates
from fc_lsp.search.signals.evidence import Evidence, Signals

_KINDS = np.array(
    [
        FileRole.TEST,
        FileRole.GENERATED | FileRole.VENDORED,
        FileRole.TEMPLATE,
        FileRole.COMPONENT,
        FileRole.STYLE,
        FileRole.CONFIG,
        FileRole.DEPLOYMENT,
        FileRole.SCHEMA,
        FileRole.MIGRATION,
        FileRole.UNKNOWN_TYPE,
    ]
)
_USER_INTERFACE = int(FileRole.TEMPLATE | FileRole.COMPONENT | FileRole.STYLE)
_ASSETS = int(FileRole.BUILD_FILE | FileRole.STYLE | FileRole.TEMPLATE | FileRole.CONFIG)


def measure(evidence: Evidence) -> None:
    query = evidence.context.query
    roles = evidence.context.corpus.roles.take(evidence.files)
    # A file of a kind that the query asks for is judged by the interest in that kind alone.
    kinds = (roles[:, None] & _KINDS > 0) & (roles[:, None] & query.roles == 0)
    evidence.file_signals |= standing(evidence.candidates, query.roles, query.role_interest) | {"kind of file": kinds}
    # This tells an application from a library, of which people ask in other ways.
    evidence.query_signals["share in user interface"] = math.sqrt(
        np.count_nonzero(roles & _USER_INTERFACE) / len(roles)
    )


def standing(candidates: Candidates, wanted_roles: int = 0, interest: float = 0) -> Signals:
    fields = candidates.corpus.files.take(candidates.files, axis=0)
    roles = fields[:, FileField.ROLES]
    aside = (roles & ASIDE > 0).astype(np.float64)
    if wanted_roles:
        aside[roles & wanted_roles > 0] = 1 - interest
    return {
        "test, example or vendored": aside,
        "source folder": roles & FileRole.SOURCE.value > 0,
        "depth": np.log1p(fields[:, FileField.DEPTH]),
        "share in functions": fields[:, FileField.FUNCTION_PERCENT] / 100,
        "header": roles & FileRole.HEADER.value > 0,
        "asset or build file": roles & _ASSETS > 0,
    }

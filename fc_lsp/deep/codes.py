"""Every notice of deep search. The texts are fixed, so none can carry a credential or words of the service."""

from enum import StrEnum

from fc_lsp.types import Notice


class Code(StrEnum):
    FC_CONSENT_REQUIRED = "FC_CONSENT_REQUIRED"
    FC_CONSENT_PARTIAL = "FC_CONSENT_PARTIAL"
    FC_EXTERNAL_DISABLED = "FC_EXTERNAL_DISABLED"
    FC_KEY_MISSING = "FC_KEY_MISSING"
    FC_KEY_TRUNCATED = "FC_KEY_TRUNCATED"
    FC_KEY_UNREADABLE = "FC_KEY_UNREADABLE"
    FC_AUTH_REJECTED = "FC_AUTH_REJECTED"
    FC_REMOTE_URL_INVALID = "FC_REMOTE_URL_INVALID"
    FC_REMOTE_NETWORK_SETUP = "FC_REMOTE_NETWORK_SETUP"
    FC_REMOTE_UNREACHABLE = "FC_REMOTE_UNREACHABLE"
    FC_REMOTE_TLS = "FC_REMOTE_TLS"
    FC_RATE_LIMITED = "FC_RATE_LIMITED"
    FC_REMOTE_EXHAUSTED = "FC_REMOTE_EXHAUSTED"
    FC_REMOTE_UNAVAILABLE = "FC_REMOTE_UNAVAILABLE"
    FC_REMOTE_COOLDOWN = "FC_REMOTE_COOLDOWN"
    FC_REMOTE_SERVER_ERROR = "FC_REMOTE_SERVER_ERROR"
    FC_REMOTE_TIMEOUT = "FC_REMOTE_TIMEOUT"
    FC_REMOTE_BUSY = "FC_REMOTE_BUSY"
    FC_REMOTE_LOCK_FAILED = "FC_REMOTE_LOCK_FAILED"
    FC_REQUEST_TOO_LARGE = "FC_REQUEST_TOO_LARGE"
    FC_STREAM_CUT = "FC_STREAM_CUT"
    FC_OUTPUT_LIMIT = "FC_OUTPUT_LIMIT"
    FC_PROTOCOL_INVALID = "FC_PROTOCOL_INVALID"
    FC_ANSWER_MALFORMED = "FC_ANSWER_MALFORMED"
    FC_ANSWER_EMPTY = "FC_ANSWER_EMPTY"
    FC_RANGES_REJECTED = "FC_RANGES_REJECTED"
    FC_REMOTE_BUDGET = "FC_REMOTE_BUDGET"
    FC_REMOTE_NO_FILES = "FC_REMOTE_NO_FILES"
    FC_REMOTE_INTERNAL = "FC_REMOTE_INTERNAL"


_LOG_IN = "Log in to Devin or Windsurf, or set WINDSURF_API_KEY."
_ALLOW = "Run `fc-lsp remote allow` in the folder, or the editor command `fc.allowRemote`."
_COUNTS = "{accepted} accepted, {rejected} rejected"

_MESSAGES = {
    Code.FC_CONSENT_REQUIRED: f"Deep search sends code to Windsurf and needs your consent for this folder. {_ALLOW}",
    Code.FC_CONSENT_PARTIAL: f"Deep search left out the workspace folders that have no consent. {_ALLOW}",
    Code.FC_EXTERNAL_DISABLED: "Deep search is turned off. To use it, remove `--no-external` and the setting "
    "`remote.no_external`, and fix any error in config.toml.",
    Code.FC_KEY_MISSING: f"Deep search found no Windsurf credential. {_LOG_IN}",
    Code.FC_KEY_TRUNCATED: "WINDSURF_API_KEY was ignored because it is cut at its `$`, which a shell does inside "
    "double quotes. Set it again in single quotes.",
    Code.FC_KEY_UNREADABLE: "A Devin or Windsurf login could not be read. `fc-lsp remote status` names the file and "
    "the cause. Log in again, or set WINDSURF_API_KEY.",
    Code.FC_AUTH_REJECTED: "Windsurf rejected the credential. Log in again; `fc-lsp remote status` shows which "
    "credential is used.",
    Code.FC_REMOTE_URL_INVALID: "The deep search endpoint must be an `https` URL, or `http` on loopback, without a "
    "user name or query. Fix FC_LSP_REMOTE_URL or the setting `remote.url`.",
    Code.FC_REMOTE_NETWORK_SETUP: "Deep search cannot use the proxy or certificate settings. Check HTTPS_PROXY, "
    "ALL_PROXY, NO_PROXY, SSL_CERT_FILE and SSL_CERT_DIR.",
    Code.FC_REMOTE_UNREACHABLE: "Windsurf could not be reached. Check the network and HTTPS_PROXY.",
    Code.FC_REMOTE_TLS: "Windsurf's certificate could not be verified. Behind a company proxy, add its certificate "
    "to the system store or name it in SSL_CERT_FILE.",
    Code.FC_RATE_LIMITED: "Windsurf's rate limit is reached for every model. Try again later.",
    Code.FC_REMOTE_EXHAUSTED: "Windsurf has no capacity left for this account right now. Try again later.",
    Code.FC_REMOTE_UNAVAILABLE: "Windsurf reports that it is unavailable. Try again later.",
    Code.FC_REMOTE_COOLDOWN: "Deep search is pausing because Windsurf refused the last one. Try again in {seconds} s.",
    Code.FC_REMOTE_SERVER_ERROR: "Windsurf answered with a server error. Try again later.",
    Code.FC_REMOTE_TIMEOUT: "Deep search ran out of time. Try again, or raise `remote.deadline_seconds`.",
    Code.FC_REMOTE_BUSY: "Another deep search of yours ran until this one's deadline. Try again when it has ended.",
    Code.FC_REMOTE_LOCK_FAILED: "Deep search could not create its lock file. Make the state folder that "
    "`fc-lsp remote status` names writable.",
    Code.FC_REQUEST_TOO_LARGE: "Windsurf refused the request as too large, even after trimming. Narrow the search "
    "with `path:`.",
    Code.FC_STREAM_CUT: "Windsurf's response broke off before its end. Try again.",
    Code.FC_OUTPUT_LIMIT: "Windsurf's response was over the size limit. Try again with a narrower query.",
    Code.FC_PROTOCOL_INVALID: "Windsurf's response did not follow the known protocol. Try again; if it persists, "
    "update fc-lsp, or set WS_APP_VER and WS_LS_VER to those of a current Windsurf.",
    Code.FC_ANSWER_MALFORMED: "Windsurf's model gave no usable reply, even after a correction. Try again or reword "
    "the query.",
    Code.FC_ANSWER_EMPTY: "Deep search finished and named no code. Try other words.",
    Code.FC_RANGES_REJECTED: f"Deep search named ranges that are not in the searchable files as they are now "
    f"({_COUNTS}). Search again if something is missing.",
    Code.FC_REMOTE_BUDGET: f"Deep search used up its budget of files, matches or bytes and had to answer early "
    f"(ranges: {_COUNTS}). Narrow the search with `path:`.",
    Code.FC_REMOTE_NO_FILES: "Deep search has no files to look at. Loosen the filters, `--deny` or `remote.deny`. "
    "A folder that is ignored, or that holds secrets, is never sent.",
    Code.FC_REMOTE_INTERNAL: "Deep search failed because of a bug in fc-lsp. Please report it with the log.",
}


def notice(code: Code, **numbers: int) -> Notice:
    return Notice(code.value, _MESSAGES[code].format(**numbers))


class RemoteError(Exception):
    """Why a deep search, or one request of it, failed."""

    def __init__(
        self,
        code: Code,
        *,
        transient: bool = False,
        retry_after: float | None = None,
        numbers: dict[str, int] | None = None,
    ) -> None:
        super().__init__(code.value)
        self.code = code
        self.notice = notice(code, **numbers or {})
        self.transient = transient
        self.retry_after = retry_after

    @property
    def out_of_capacity(self) -> bool:
        return self.code in (Code.FC_RATE_LIMITED, Code.FC_REMOTE_EXHAUSTED, Code.FC_REMOTE_UNAVAILABLE)

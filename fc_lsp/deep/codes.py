"""Every notice of deep search. The texts are fixed, so none can carry a credential or words of the service."""

from enum import StrEnum

from fc_lsp.types import Notice


class RemoteCode(StrEnum):
    FC_CONSENT_REQUIRED = "FC_CONSENT_REQUIRED"
    FC_CONSENT_PARTIAL = "FC_CONSENT_PARTIAL"
    FC_EXTERNAL_DISABLED = "FC_EXTERNAL_DISABLED"
    FC_KEY_MISSING = "FC_KEY_MISSING"
    FC_KEY_TRUNCATED = "FC_KEY_TRUNCATED"
    FC_KEY_UNREADABLE = "FC_KEY_UNREADABLE"
    FC_AUTH_REJECTED = "FC_AUTH_REJECTED"
    FC_REMOTE_URL_INVALID = "FC_REMOTE_URL_INVALID"
    FC_REMOTE_URL_REQUIRED = "FC_REMOTE_URL_REQUIRED"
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
    FC_PROVIDER_UNKNOWN = "FC_PROVIDER_UNKNOWN"
    FC_REMOTE_URL_MISSING = "FC_REMOTE_URL_MISSING"
    FC_REMOTE_NOT_FOUND = "FC_REMOTE_NOT_FOUND"
    FC_KEY_INVALID = "FC_KEY_INVALID"
    FC_MODEL_UNKNOWN = "FC_MODEL_UNKNOWN"
    FC_REPLY_CUT = "FC_REPLY_CUT"
    FC_REMOTE_NO_FILES = "FC_REMOTE_NO_FILES"
    FC_REMOTE_INTERNAL = "FC_REMOTE_INTERNAL"


_ALLOW = "Run `fc-lsp remote allow` in the folder, or the editor command `fc.allowRemote`."
_COUNTS = "{accepted} accepted, {rejected} rejected"
_LATER = "Try again later."
_NARROW = "Narrow the search with `path:`."

# The cause, and the remedy unless the provider has its own.
_MESSAGES = {
    RemoteCode.FC_CONSENT_REQUIRED: (
        "Deep search sends code to {service} and needs your consent for this folder.",
        _ALLOW,
    ),
    RemoteCode.FC_CONSENT_PARTIAL: ("Deep search left out the workspace folders that have no consent.", _ALLOW),
    RemoteCode.FC_EXTERNAL_DISABLED: (
        "Deep search is turned off.",
        "To use it, remove `--no-external` and the setting `remote.no_external`, and fix any error in config.toml.",
    ),
    RemoteCode.FC_KEY_MISSING: ("Deep search found no credential for {service}.", "See `fc-lsp remote status`."),
    RemoteCode.FC_KEY_TRUNCATED: (
        "WINDSURF_API_KEY was ignored because it is cut at its `$`, which a shell does inside double quotes.",
        "Set it again in single quotes.",
    ),
    RemoteCode.FC_KEY_UNREADABLE: (
        "A Devin or Windsurf login could not be read.",
        "`fc-lsp remote status` names the file and the cause. Log in again, or set WINDSURF_API_KEY.",
    ),
    RemoteCode.FC_AUTH_REJECTED: ("{service} rejected the credential.", "See `fc-lsp remote status`."),
    RemoteCode.FC_REMOTE_URL_INVALID: (
        "The endpoint of the deep search provider, `windsurf` or `openai`, must be an `https` URL, "
        "or `http` on loopback, without a user name or query.",
        "Fix FC_LSP_REMOTE_URL or the setting `remote.url`.",
    ),
    RemoteCode.FC_REMOTE_URL_REQUIRED: (
        "Your Windsurf login is for a server of its own, so deep search keeps it from the public one.",
        "Set `remote.url` to the login's `api_server_url`.",
    ),
    RemoteCode.FC_REMOTE_NETWORK_SETUP: (
        "The proxy or certificate settings cannot be used to reach {service}.",
        "Check HTTPS_PROXY, ALL_PROXY, NO_PROXY, SSL_CERT_FILE and SSL_CERT_DIR.",
    ),
    RemoteCode.FC_REMOTE_UNREACHABLE: ("{service} could not be reached.", "Check the network and HTTPS_PROXY."),
    RemoteCode.FC_REMOTE_TLS: (
        "The certificate of {service} could not be verified.",
        "Behind a company proxy, add its certificate to the system store or name it in SSL_CERT_FILE.",
    ),
    RemoteCode.FC_RATE_LIMITED: ("The rate limit of {service} is reached.", _LATER),
    RemoteCode.FC_REMOTE_EXHAUSTED: ("{service} has no capacity left for this account right now.", _LATER),
    RemoteCode.FC_REMOTE_UNAVAILABLE: ("{service} reports that it is unavailable.", _LATER),
    RemoteCode.FC_REMOTE_COOLDOWN: (
        "Deep search is pausing because {service} refused the last one.",
        "Try again in {seconds} s.",
    ),
    RemoteCode.FC_REMOTE_SERVER_ERROR: ("{service} answered with a server error.", _LATER),
    RemoteCode.FC_REMOTE_TIMEOUT: (
        "Deep search with {service} ran out of time.",
        "Try again, or raise `remote.deadline_seconds`.",
    ),
    RemoteCode.FC_REMOTE_BUSY: (
        "Another deep search of yours ran until this one's deadline.",
        "Try again when it has ended.",
    ),
    RemoteCode.FC_REMOTE_LOCK_FAILED: (
        "Deep search could not create its lock file.",
        "Make the state folder that `fc-lsp remote status` names writable.",
    ),
    RemoteCode.FC_REQUEST_TOO_LARGE: ("{service} refused the request as too large, even after trimming.", _NARROW),
    RemoteCode.FC_STREAM_CUT: ("The response of {service} broke off before its end.", "Try again."),
    RemoteCode.FC_OUTPUT_LIMIT: (
        "The response of {service} was over the size limit.",
        "Try again with a narrower query.",
    ),
    RemoteCode.FC_PROTOCOL_INVALID: ("The response of {service} did not follow the known protocol.", "Try again."),
    RemoteCode.FC_ANSWER_MALFORMED: (
        "The model of {service} gave no usable reply, even after a correction.",
        "Try again or reword the query.",
    ),
    RemoteCode.FC_ANSWER_EMPTY: ("The model of {service} finished and named no code.", "Try other words."),
    RemoteCode.FC_RANGES_REJECTED: (
        f"The model of {{service}} named ranges that are not in the searchable files as they are ({_COUNTS}).",
        "Search again if something is missing.",
    ),
    RemoteCode.FC_REMOTE_BUDGET: (
        f"Deep search with {{service}} used up its budget of files, matches or bytes and had to answer early "
        f"(ranges: {_COUNTS}).",
        _NARROW,
    ),
    RemoteCode.FC_PROVIDER_UNKNOWN: ("FC_LSP_REMOTE_PROVIDER names no provider.", "Set it to `windsurf` or `openai`."),
    RemoteCode.FC_REMOTE_URL_MISSING: (
        "The `openai` provider needs an endpoint.",
        "Set `remote.url`, for Ollama to http://localhost:11434/v1, and `remote.model`.",
    ),
    RemoteCode.FC_REMOTE_NOT_FOUND: (
        "{service} serves no chat completions there, or redirects, which is never followed.",
        "Fix `remote.url`.",
    ),
    RemoteCode.FC_KEY_INVALID: ("The key for {service} holds characters that no key has.", "Set it again."),
    RemoteCode.FC_MODEL_UNKNOWN: (
        "{service} does not know the model.",
        "Set `remote.model` to one that it lists, or download that one.",
    ),
    RemoteCode.FC_REPLY_CUT: (
        "The reply of {service} was cut off at its length limit.",
        "Raise `remote.context_tokens`, or set a `remote.model` that reasons less.",
    ),
    RemoteCode.FC_REMOTE_NO_FILES: (
        "Deep search has no files to look at.",
        "Loosen the filters, `--deny` or `remote.deny`. An ignored folder, or one of secrets, is never sent.",
    ),
    RemoteCode.FC_REMOTE_INTERNAL: ("Deep search failed because of a bug in fc-lsp.", "Please report it with the log."),
}


class RemoteError(Exception):
    """What went wrong in a deep search, or in one request of it."""

    def __init__(
        self,
        code: RemoteCode,
        *,
        transient: bool = False,
        retry_after: float | None = None,
        numbers: dict[str, int] | None = None,
    ) -> None:
        super().__init__(code.value)
        self.code = code
        self.transient = transient
        self.retry_after = retry_after
        self._numbers = numbers or {}

    def notice(self, service: str = "the provider", remedy: str | None = None) -> Notice:
        cause, usual_remedy = _MESSAGES[self.code]
        message = f"{cause.format(service=service, **self._numbers)} {remedy or usual_remedy.format(**self._numbers)}"
        return Notice(self.code.value, message[0].upper() + message[1:])

    @property
    def out_of_capacity(self) -> bool:
        return self.code in (
            RemoteCode.FC_RATE_LIMITED,
            RemoteCode.FC_REMOTE_EXHAUSTED,
            RemoteCode.FC_REMOTE_UNAVAILABLE,
        )

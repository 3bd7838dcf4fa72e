"""Secrets that their own shape gives away: tokens, private keys, and passwords in URLs and commands."""

import re
from collections.abc import Callable, Iterator

import re2
from detect_secrets.plugins import aws, discord, github_token, jwt, mailchimp, sendgrid, slack, square_oauth, stripe

from fc_lsp.deep.masking.names import Secrecy
from fc_lsp.deep.masking.values import Extent, is_noise, is_secret, looks_random

# The library's other detectors go by names, as `assignments` does, or also match checksums.
_DETECTORS = (
    discord.DiscordBotTokenDetector,
    github_token.GitHubTokenDetector,
    jwt.JwtTokenDetector,
    mailchimp.MailchimpDetector,
    sendgrid.SendGridDetector,
    slack.SlackDetector,
    square_oauth.SquareOAuthDetector,
    stripe.StripeDetector,
)
_LIBRARY_TOKENS = [
    aws.AWSKeyDetector.denylist[0].pattern,
    *(pattern.pattern for detector in _DETECTORS for pattern in detector().denylist),
]
# A token starts with one of these. The library lacks them, or knows them at one length only.
_PREFIXES = r"""gh[pousr]_ github_pat_ gl(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas|sa|c)[-_] GR1348941 sk- [sr]k_live_
    [sr]k_test_ whsec_ xox[a-z][-.] xapp- AIza ya29\. GOCSPX- hf_ npm_ pypi- rubygems_ dckr_pat_ do[opr]_v1_ dapi
    shp(?:at|ca|pa|ss)_ hv[sbr]\. lin_api_ ntn_ secret_ sntry[su]_ sbp_ gsk_ xai- pplx- r8_ PMAK- ATATT AKC key-
    xkeysib- tskey- dp\.(?:pt|st)\. pul- nfp_ figd_ NRAK- sq0atp- AGE-SECRET-KEY- LS0tLS1CRUdJTi""".split()  # noqa: SIM905
_OTHER_TOKENS = [
    r"\bSK[0-9a-f]{32}\b",
    r"\b\d{8,10}:AA[\w-]{30,}",
    r"\$(?:2[abxy]?|argon2(?:id?|d)|apr1|[156y])\$[\w$=,./+]{20,}",
    r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|webhook\.office\.com/\w+)/[\w@/-]{20,}",
]
_KEY_HEADER = r"BEGIN[A-Z\d ]{0,30} PRIVATE KEY(?: BLOCK)?[ -]*|BEGIN OpenVPN Static key V1-*|Private-Lines: \d+"
# How RSA, PKCS #8, elliptic-curve and OpenSSH keys start in base64.
_KEY_START = r"MII[\w+/]{3}IBA(?:AK|AJ|DAN)|MHcCAQEE|MIGHAgEAMB|MC4CAQAwBQ|b3BlbnNzaC1rZXktdjE"
_MAX_KEY_BYTES = 32 << 10

_KEY_END = re.compile(rb"-+ ?(?:END|BEGIN) |BEGIN |Private-(?:MAC|Lines)")
_KEY_BODY = re.compile(rb"[A-Za-z\d+/]{32}")
_ONLY_BASE64 = re.compile(rb"""(?:\\+[rn]|[\s"',+])*+[\w+/=.]{8,}+(?:\\+[rn]|[\s"',+]|[\w+/=.])*+""")
_KEY_LINES = re.compile(
    rb"(?:.{0,300}?[\w+/]{32,}+=*)(?:[^\n]{0,30}?\n?[^\n]{0,40}?[\w+/]{32,}+=*)*+(?:(?:\\n|[\s\"'+,#])+[\w+/]+=*(?=\\n|[\"'\n]|$))?",
    re.DOTALL,
)
_KEY_PIECE = re.compile(rb"(?:\\+[rn]|[^\w\n/+]|\+(?![\w+/]))*+([\w+/](?:[^\n]*[\w/=])?)")
_LONG_RUN = re.compile(rb"[A-Za-z\d]{24}")
_PORT = re.compile(rb"(?:[\d:]+|\$?\{[^}]*\}+)[/?\\]")
_DIGEST = re.compile(rb"(?:sha\d+|h1|md5)[-:]|(?:pk|price|prod)_")

_QUOTED_OR_WORD = r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`-][^\s"'`]*))"""
# The rest of a command, which may go on after a backslash.
_ARGUMENTS = r"(?:[^\n|;]|\\\n){0,200}?"
_ARGUMENT = r"""\s*(?:"[^"\n]*"|'[^'\n]*'|[\w$.>-]+)\s*,"""
_QUOTED = r"""\s*(?:"([^"\n]+)"|'([^'\n]+)')"""
# In each pattern, the group that matched is the password.
_PASSWORDS = [
    r"""://[^\s:/?#"'`<>]{0,100}:([^\s"'`<>]{1,200}?)@[\w\[${%][^\s@/"'`<>,]*(?:[\s/"'`<>,]|$)""",
    r"""\b\w+:([^\s"'`]+)@(?:tcp|unix)\(""",
    r"""jdbc:oracle:\w+:\w+/([^\s"'`@]+)@""",
    r"""\bcurl\b(?:[^\n]|\\\n){0,300}?\s(?:-u ?|--user[ =])["']?[^\s:"']*:([^\s"']+)""",
    rf"""\b(?:mysql|mariadb)[a-z-]* (?:{_ARGUMENTS}\s)?-p{_QUOTED_OR_WORD}""",
    rf"""\b(?:(?:sshpass|(?:docker|podman|az|oc) login|mongo\w*)(?: {_ARGUMENTS})?\s-p ?|redis-cli(?: {_ARGUMENTS})?\s-a ){_QUOTED_OR_WORD}""",  # noqa: E501
    r"""(?i)\bidentified (?:with \w+ )?by (?:password )?(?:'([^'\n]+)'|"([^"\n]+)")""",
    r"""\becho ["']?\w+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd""",
    rf"""\becho {_QUOTED_OR_WORD} *\|[^\n]{{0,100}}--password-stdin""",
    r"""\bmachine \S+\s+login \S+\s+password (\S+)""",
    rf"""\bhtpasswd -[a-zA-Z]*b[a-zA-Z]* \S+ \S+ {_QUOTED_OR_WORD}""",
    r"""[?&;](?:sig|X-(?:Amz|Goog)-Signature)=([\w%+/=-]{16,})""",
    # Well-known calls that take it by position.
    rf"""(?:\bnew \\?(?:PDO|mysqli|Sequelize)|\bmysqli?_p?connect)\({_ARGUMENT}{_ARGUMENT}{_QUOTED}""",
    rf"""\b(?:UserPassword|WiFi\.begin|createHmac|UsernamePasswordCredentials|PlainCredentials)\({_ARGUMENT}{_QUOTED}""",
    rf"""\b(?:cookieParser|hmac\.new|hmacShaKeyFor|Algorithm\.HMAC\d+)\(b?{_QUOTED}""",
]


def shaped_secrets(text: bytes) -> Iterator[Extent]:
    # One pass tells which of the patterns are worth a pass of their own.
    for index in _PRESENT.Match(text) or ():
        pattern, extents_in = _RULES[index]
        position = 0
        while found := pattern.search(text, position):
            extents = list(extents_in(text, found))
            yield from extents
            position = max([found.end(), *(end for _, end in extents)])


def _whole(text: bytes, found: "re2._Match") -> Iterator[Extent]:
    yield found.span()


def _prefixed(text: bytes, found: "re2._Match") -> Iterator[Extent]:
    if looks_random(found[1]) or _LONG_RUN.search(found[1]):
        yield found.span()


def _unknown_token(text: bytes, found: "re2._Match") -> Iterator[Extent]:
    if is_noise(found[2]) and not _DIGEST.match(found[1]):
        yield found.span(1)


def _credential_word(text: bytes, found: "re2._Match") -> Iterator[Extent]:
    if looks_random(found[1]) or (found[1].endswith(b"=") and not found[1].islower()):
        yield found.span(1)


def _password(text: bytes, found: "re2._Match") -> Iterator[Extent]:
    if not _PORT.match(found[found.lastindex]) and is_secret(found[found.lastindex], Secrecy.CERTAIN):
        yield found.span(found.lastindex)


def _after_key_header(text: bytes, found: "re2._Match") -> Iterator[Extent]:
    """Code that only names the header, as a parser does, has no key after it."""
    start = found.end()
    end = _KEY_END.search(text, start, start + _MAX_KEY_BYTES)
    limit = end.start() if end else start + _MAX_KEY_BYTES
    has_body = _KEY_BODY.search(text, start, min(limit, start + 400))
    if end and b"END" in end[0] and (has_body or _ONLY_BASE64.fullmatch(text, start, limit)):
        yield from (piece.span(1) for piece in _KEY_PIECE.finditer(text, start, limit))
    elif has_body:
        yield from _key_lines(text, has_body.start())


def _key_lines(text: bytes, start: int) -> Iterator[Extent]:
    if lines := _KEY_LINES.match(text, start):
        yield from (piece.span(1) for piece in _KEY_PIECE.finditer(text, *lines.span()))


_Rule = Callable[[bytes, "re2._Match"], Iterator[Extent]]
_SOURCES: list[tuple[str, _Rule]] = [
    (rf"(?:{'|'.join(_LIBRARY_TOKENS + _OTHER_TOKENS)})[\w-]*", _whole),
    (rf"\b(?:{'|'.join(_PREFIXES)})([\w-]{{16}}[\w+/=-]*(?:\.[\w-]{{8,}})*)", _prefixed),
    # A vendor that we do not know: a prefix and noise, or a string of nothing but noise.
    (r"\b((?:[A-Za-z][A-Za-z\d]{1,11}[_-]){1,3}([A-Za-z\d]{24}[\w-]*))", _unknown_token),
    (r"""["'`](([\w+/-]{32,128})={0,2})\\?["'`]""", _unknown_token),
    (r"\b(?:[Bb]earer|Basic) +([\w.~+/$-]{8,}=*)", _credential_word),
    (r"://([\w-]{16,})(?::[\w-]*)?@", _credential_word),
    *((pattern, _password) for pattern in _PASSWORDS),
    (_KEY_HEADER, _after_key_header),
    (_KEY_START, lambda text, found: _key_lines(text, found.start())),
]
_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1
_OPTIONS.max_mem = 64 << 20
_OPTIONS.log_errors = False
_RULES = [(re2.compile(source.encode(), _OPTIONS), rule) for source, rule in _SOURCES]
_PRESENT = re2.Set.SearchSet(_OPTIONS)
for _source, _ in _SOURCES:
    _PRESENT.Add(_source.encode())
_PRESENT.Compile()

"""Which names and texts mark secrets. No setting and no ignore rule overrides these.

A key file is not even indexed. Sending is stricter, and also withholds whatever is named like a store of secrets.
"""

import re
from collections.abc import Iterable

from fc_lsp.patterns import lazy

_FLAGS = re.VERBOSE | re.IGNORECASE | re.DOTALL
_KEY_FOLDERS = frozenset({".ssh", ".aws", ".azure", ".gnupg", ".kube", ".password-store", ".secrets", ".gcloud"})
_DATA = r"(?:ya?ml|json[5c]?|toml|ini|cfg|conf|config|xml|properties|txt|csv|plist|enc)"
_SECRETS = r"(?:secrets?|credentials|creds|(?:private|api|secret|access|ssh|signing)[ _-]?keys)"
_STAGE = r"""(?:prod|production|dev|development|stage|staging|test|qa|live|local|private|personal|real|old|new|bak
    |backup|copy|default|env|config|conf|inc|list)"""
_SAMPLE = r"(?:example|sample|template|dist)"
_BACKUP = lazy(r"(?:\.(?:bak|backup|old|orig|save|tmp|copy|local|\d+)|~|[ ]copy)+$", re.IGNORECASE)

_KEY_FILE = lazy(
    rf"""
      \.env(?:[._-].*|rc)? | .*\.env(?:\.(?:{_DATA}|{_STAGE}))? | \.flaskenv | \.dev\.vars | \.renviron
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^.]*)?(?:\.(?:pub|txt))? | ssh_host_\w+_key
    | .*\.(?:pem|key|p8|p12|pfx|ppk|jks|jwk|keystore|keytab|kdbx|gpg|ovpn|secrets?|token|kubeconfig|publishsettings
            |tfvars|tfvars\.json|tfstate|tfstate\..*)
    | [._](?:npmrc|netrc|pypirc|pgpass|htpasswd|htdigest|git-credentials|dockercfg|s3cfg|boto|authinfo
            |msmtprc|terraformrc|sentryclirc|vault[_-](?:pass.*|token)|\w+_history)
    | \.?my\.cnf | wp-config\.php | (?:local|key|keystore)\.properties | local\.settings\.json | htpasswd
    | (?:.*[._-])?(?:kubeconfig|adminsdk)(?:[._-].*)?\.(?:json|ya?ml) | kubeconfig | client_secret_.*\.json
    """,
    _FLAGS,
)
_SAMPLE_ENV = lazy(rf"(?:.*\.)?env[._-](?:.*[._-])?{_SAMPLE}(?:[._-]\w+)? | {_SAMPLE}\.env", _FLAGS)
# The last word of a name says what the file is: `db_secrets.yml` holds secrets, and `secret-scanning.yml` does not.
_LIST_OF_SECRETS = lazy(
    rf"""(?!external-secret)  # A Kubernetes resource that only points at one.
    (?:.*[._-])?(?:{_SECRETS}|credential|passwords|private[_-]?key)(?:[._-]{_STAGE})*(?:\.{_DATA})+""",
    _FLAGS,
)
# Screens, their texts, workflows and schemas are named for their subject.
_NAMED_FOR_SUBJECT = lazy(
    r"""(?:^|/)(?:res|layouts?|views?|templates?|locales?|langs?|i18n|l10n|translations?|workflows|schemas?|paths
        |docs?|(?:messages|strings|intl)/[a-z]{2}(?:[_-]\w+)?)/""",
    _FLAGS,
)
# Such a name is no proof, so the text decides. Code is never one: `tokenizer.py`, `secret_store.go`.
_SUSPECT = lazy(
    rf"""
      auth\.json | \.yarnrc\.yml
    | (?:.*[._-])?
      (?:secrets?|credentials?|creds|passwords?|tokens?|api[_-]?keys?|private[_-]?keys?|kubeconfig
        |service[_-]?account(?:key)?|adminsdk)
      (?:(?:[._-].*)?\.{_DATA}|_key|_key_base)?
    """,
    _FLAGS,
)
_DATA_FILE = lazy(rf"[^.]*|.*\.{_DATA}", _FLAGS)

_PEM = rb"PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-(?!-)){0,200}?(?:[A-Za-z0-9+/]{40}|Proc-Type)"
_PRIVATE_KEY = lazy(_PEM)
_KEY_AT_START = lazy(
    rb"\s*(?:-----BEGIN [A-Z ]*" + _PEM + rb"|PuTTY-User-Key-File-|---- BEGIN SSH2 ENCRYPTED|(?:#.*\n){0,5}"
    rb"(?:AGE-SECRET-KEY-1|-----BEGIN OpenVPN Static key))"
)
# Each starts with fixed text, which is found far quicker than a choice of several.
_KEY_VALUES = tuple(
    map(
        lazy,
        (
            rb"client-key-data: *[A-Za-z0-9+/]{40}",
            rb"\naws_secret_access_key *= *[A-Za-z0-9+/]{40}",
            rb"\nPrivateKey *= *[A-Za-z0-9+/]{43}=",
            rb'"kty"[^{}]{0,2000}"d" *: *"[\w-]{40}',
        ),
    )
)
_SECRET_VALUE = lazy(
    rb"""(?:pass(?:word|wd)?|secret|token|key|auth)["']?[ \t]*+[:=>][ \t]*+["']?
         (?=[^\s"'<]{0,200}\d)(?![$#{%]|https?:)[^\s"'<]{6,}+(?![ ]\w)""",
    re.VERBOSE | re.IGNORECASE,
)
_CREDENTIAL = lazy(
    rb"""^kind:[ ]*Secret\n(?:.*\n){0,30}(?:data|stringData):\n[ ]+[\w.-]+:[ ]*["']?\w
       | "(?:http-basic|github-oauth|gitlab-token|auths|service_account)"
       | (?<![\w/+=-])(?=\w*[a-z])(?=\w*[A-Z])(?=\w*\d)\w{32}""",
    re.VERBOSE | re.MULTILINE,
)
_SECRET_VALUE_BYTES = 20_000
_LONE_VALUE = lazy(rb"\s*[!-~]+\s*")

# The rest is matched against a name with a `_` before each capital that starts a word.
_WORD_START = lazy(r"(?<=[a-z0-9])(?=[A-Z])")
_SECRETS_FOLDER = lazy(rf"(?:.*[ ._-])?{_SECRETS}(?:[ ._-]{_STAGE})*", _FLAGS)
_BARE_SECRETS_FOLDER = lazy(rf"[._]?{_SECRETS}|\.docker", _FLAGS)
_SECRET_STORE = lazy(
    rf"""
      (?:.*[ ._-])?
      (?:{_SECRETS}|passwords|passwds?|(?:api|secret|private|access)[ _-]?key|(?:api|access|auth)[ _-]?tokens)
      (?:[ ._-](?:{_STAGE}|{_SAMPLE})|[ ._-]?\(?\d{{1,8}}\)?){{0,4}} (?:\.\w+){{0,2}}
    | .*\.env[._-].+ | (?:.*[._-])?(?:set_?)?env(?:[._-]{_STAGE})*\.(?:sh|bash|zsh|fish|bat|cmd|ps1)
    | (?:.*[._-])?vault(?:[._-]{_STAGE})*\.ya?ml | (?:password|token|keys|logins)\.(?:md|org|rst|txt)
    | \.?(?:s?ftp|ftp-sync|ftp-simple|remote-sync|remote-ftp)(?:-config)?(?:-alt\d*)?\.json
    | (?:data_sources(?:\.local)?|web_servers|recentservers|sitemanager|settings-security)\.xml
    | (?:rclone|wpa_supplicant|wg\d+)\.conf | (?:.*\.)?postman_(?:environment|globals)\.json
    | http-client\.private\.env\.json | (?:.*[._-])?cookies\.(?:txt|json) | \.claude\.json
    | secrets?[_-](?:settings|vars|variables|values|constants)(?:\.\w+)+ | logins\.(?:json|ya?ml|xml|toml|ini)
    | (?:.*[ ._-])?(?:(?:recovery|backup|2fa)[ _-]?codes|(?:seed|recovery)[ _-]?phrase)\.(?:md|org|rst|txt)
    | .+[._-]key(?:file)?\.(?:json|txt)
    """,
    _FLAGS,
)
_KEYS_IN_CONFIG = lazy(rf"(?:keys|tokens)(?:[._-]{_STAGE})*\.\w+", _FLAGS)
# Where tools keep logins, as the folder's name and the file's.
_STORE_IN_FOLDER = lazy(
    r"""gh/hosts\.ya?ml | \.m2/settings\.xml | etc/env\.php | vault/.*\.ya?ml
      | passwords/.*\.(?:md|org|rst|txt|ya?ml|json)""",
    _FLAGS,
)


def is_key_folder(name: str) -> bool:
    return name.lower() in _KEY_FOLDERS


def is_key_file(path: str) -> bool:
    """Whether the name alone is proof. The path must hold the name of the file's folder."""
    folder, _, name = path.rpartition("/")
    name = _BACKUP.sub("", name) or name
    if _KEY_FILE.fullmatch(name):
        return not _SAMPLE_ENV.fullmatch(name)
    is_list = _LIST_OF_SECRETS.fullmatch(name) or _is_data_among_secrets(folder, name)
    return bool(is_list) and not _NAMED_FOR_SUBJECT.search(path)


def _is_data_among_secrets(folder: str, name: str) -> bool:
    return folder.rpartition("/")[2].lower() in ("secrets", "credentials", ".docker") and bool(
        _DATA_FILE.fullmatch(name) and name.lower() != "dockerfile"
    )


def is_key_text(path: str, text: bytes, is_code: bool) -> bool:
    """Code may quote a key, and is a key file only if it is nothing else."""
    if _KEY_AT_START.match(text):
        return True
    if is_code:
        return False
    if holds_private_key(text) or any(value.search(text) for value in _KEY_VALUES):
        return True
    *folders, name = path.split("/")
    if text.startswith(b"#!") or not (_SUSPECT.fullmatch(_BACKUP.sub("", name)) or is_secrets_path(folders)):
        return False
    head = text[:_SECRET_VALUE_BYTES]
    if _CREDENTIAL.search(head):
        return True
    is_lone_value = _LONE_VALUE.fullmatch(head) and not head.lstrip().startswith((b"{", b"[", b"<"))
    return bool(is_lone_value or _SECRET_VALUE.search(head)) and not _NAMED_FOR_SUBJECT.search(path)


def holds_private_key(text: bytes) -> bool:
    return _PRIVATE_KEY.search(text) is not None


def is_secrets_folder(name: str) -> bool:
    return is_key_folder(name) or _SECRETS_FOLDER.fullmatch(_WORD_START.sub("_", name)) is not None


def is_secrets_path(names: Iterable[str]) -> bool:
    """For the folders that lead to a project. Only a bare name counts, as `detect-secrets` is a project's own."""
    return any(is_key_folder(name) or _BARE_SECRETS_FOLDER.fullmatch(name) for name in names)


def is_secret_store(folder_name: str, name: str) -> bool:
    """For sending, a suspect name is enough."""
    if _KEY_FILE.fullmatch(name) or _SUSPECT.fullmatch(name) or _is_data_among_secrets(folder_name, name):
        return True
    if _STORE_IN_FOLDER.fullmatch(f"{folder_name}/{name}"):
        return True
    if folder_name.lower() == "config" and _KEYS_IN_CONFIG.fullmatch(name):
        return True
    return _SECRET_STORE.fullmatch(_WORD_START.sub("_", name)) is not None

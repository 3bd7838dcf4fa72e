"""Which names and texts mark secrets. No setting and no ignore rule overrides these.

A key file is not even indexed. Sending is stricter, and also withholds whatever is named like a store of secrets.
"""

import re
from collections.abc import Iterable

_KEY_FOLDERS = frozenset({".ssh", ".aws", ".azure", ".gnupg", ".kube", ".password-store", ".secrets", ".gcloud"})
_FLAGS = re.VERBOSE | re.IGNORECASE | re.DOTALL

_DATA = r"(?:ya?ml|json[5c]?|toml|ini|cfg|conf|config|xml|properties|txt|csv|plist|enc)"
# Words such as "token" and "secret" mark data files only: `tokenizer.py` and `secret_store.go` are code.
_KEY_FILE = re.compile(
    rf"""
      \.env(?:[._-].*|rc)? | .*\.env(?:\.{_DATA})? | \.flaskenv | \.dev\.vars
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^.]*)?(?:\.(?:pub|bak|old|txt))?
    | .*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|secrets?|tfvars|tfvars\.json|tfstate|tfstate\..*)
    | [._](?:npmrc|yarnrc\.yml|netrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|vault[_-]pass.*)
    | \.?my\.cnf | wp-config\.php | (?:local|key|keystore)\.properties | (?:auth|local\.settings)\.json
    | (?:.*[._-])?
      (?:secrets?|credentials?|creds|passwords?|tokens?|api[_-]?keys?|private[_-]?keys?|kubeconfig
        |service[_-]?account(?:key)?|adminsdk)
      (?:(?:[._-].*)?\.{_DATA})?
    """,
    _FLAGS,
)
_DATA_FILE = re.compile(rf"[^.]*|.*\.{_DATA}", _FLAGS)
_PRIVATE_KEY = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----[^-]{0,200}?(?:[A-Za-z0-9+/]{40}|Proc-Type)")

# The rest is matched against a name with a `_` before each capital that starts a word.
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_SECRETS = r"(?:secrets?|credentials|creds|(?:private|api|secret|access|ssh|signing)[ _-]?keys)"
_STAGE = r"""(?:prod|production|dev|development|stage|staging|test|qa|live|local|private|personal|real|old|new|bak
    |backup|copy|example|sample|template|default|env|config|conf|inc|list)"""
_SECRETS_FOLDER = re.compile(rf"(?:.*[ ._-])?{_SECRETS}(?:[ ._-]{_STAGE})*", _FLAGS)
_BARE_SECRETS_FOLDER = re.compile(rf"[._]?{_SECRETS}|\.docker", _FLAGS)
# The last word of a name says what the file is: `db_secrets.py` holds secrets, and `secrets_manager.py` is code.
_SECRET_STORE = re.compile(
    rf"""
      (?:.*[ ._-])?
      (?:{_SECRETS}|passwords|passwds?|(?:api|secret|private|access)[ _-]?key|(?:api|access|auth)[ _-]?tokens)
      (?:[ ._-]{_STAGE}|[ ._-]?\(?\d{{1,8}}\)?){{0,4}} (?:\.\w+){{0,2}}
    | .+\.env(?:\.\w+)+ | (?:.*[._-])?(?:set_?)?env(?:[._-]{_STAGE})*\.(?:sh|bash|zsh|fish|bat|cmd|ps1)
    | (?:.*[._-])?vault(?:[._-]{_STAGE})*\.ya?ml | (?:password|token|keys|logins)\.(?:md|org|rst|txt)
    | \.?(?:s?ftp|ftp-sync|ftp-simple|remote-sync|remote-ftp)(?:-config)?(?:-alt\d*)?\.json
    | (?:data_sources(?:\.local)?|web_servers|recentservers|sitemanager|settings-security)\.xml
    | (?:rclone|wpa_supplicant|wg\d+)\.conf | (?:.*\.)?postman_(?:environment|globals)\.json
    | http-client\.private\.env\.json | (?:.*[._-])?cookies\.(?:txt|json) | \.claude\.json
    """,
    _FLAGS,
)
_KEYS_IN_CONFIG = re.compile(rf"(?:keys|tokens)(?:[._-]{_STAGE})*\.\w+", _FLAGS)


def is_key_folder(name: str) -> bool:
    return name.lower() in _KEY_FOLDERS


def is_key_file(folder_name: str, name: str) -> bool:
    if folder_name.lower() in ("secrets", "credentials", ".docker") and _DATA_FILE.fullmatch(name):
        return True
    return _KEY_FILE.fullmatch(name) is not None


def holds_private_key(text: bytes) -> bool:
    return _PRIVATE_KEY.search(text) is not None


def is_secrets_folder(name: str) -> bool:
    return is_key_folder(name) or _SECRETS_FOLDER.fullmatch(_WORD_START.sub("_", name)) is not None


def is_secrets_path(names: Iterable[str]) -> bool:
    """For the folders that lead to a project. Only a bare name counts, as `detect-secrets` is a project's own."""
    return any(is_key_folder(name) or _BARE_SECRETS_FOLDER.fullmatch(name) for name in names)


def is_secret_store(folder_name: str, name: str) -> bool:
    if is_key_file(folder_name, name) or (folder_name.lower() == "config" and _KEYS_IN_CONFIG.fullmatch(name)):
        return True
    return _SECRET_STORE.fullmatch(_WORD_START.sub("_", name)) is not None

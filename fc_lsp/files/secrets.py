"""The deny list. No setting and no ignore rule overrides it."""

import re

SECRET_FOLDERS = frozenset({".ssh", ".aws", ".azure", ".gnupg", ".kube", ".password-store", ".secrets", ".gcloud"})

_DATA = r"(?:ya?ml|json[5c]?|toml|ini|cfg|conf|config|xml|properties|txt|csv|plist|enc)"
# Words such as "token" and "secret" mark data files only: `tokenizer.py` and `secret_store.go` are code.
_SECRET_NAME = re.compile(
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
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_DATA_FILE = re.compile(rf"[^.]*|.*\.{_DATA}", re.IGNORECASE | re.DOTALL)
_PRIVATE_KEY = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----[^-]{0,200}?(?:[A-Za-z0-9+/]{40}|Proc-Type)")


def is_secret_file(folder_name: str, name: str) -> bool:
    if folder_name.lower() in ("secrets", "credentials", ".docker") and _DATA_FILE.fullmatch(name):
        return True
    return _SECRET_NAME.fullmatch(name) is not None


def holds_private_key(text: bytes) -> bool:
    return _PRIVATE_KEY.search(text) is not None

"""The providers by name. Importing this is slow, so only deep search and its commands do."""

from fc_lsp.deep.providers.interface import Provider
from fc_lsp.deep.providers.openai.provider import OpenAI
from fc_lsp.deep.providers.windsurf.provider import Windsurf
from fc_lsp.deep.recipient import recipient_of
from fc_lsp.settings import RemoteSettings

_PROVIDERS: dict[str, type[Provider]] = {"windsurf": Windsurf, "openai": OpenAI}


def provider_for(settings: RemoteSettings) -> Provider:
    return _PROVIDERS[recipient_of(settings).provider](settings)

"""What a cached index depends on, besides its files and the model."""

import xxhash

from fc_lsp import __version__
from fc_lsp.settings import Settings
from fc_lsp.syntax import semble_parts

# Raise this whenever the same file would be indexed or stored differently.
FORMAT = 16


def folder_name(settings: Settings) -> str:
    """Indexes in folders of the same name are interchangeable, file by file."""
    inputs = (__version__, semble_parts.version(), sorted(settings.file_types.items()))
    limits = (settings.max_file_bytes, settings.max_line_length, settings.max_files)
    return f"{FORMAT}-{xxhash.xxh3_64_hexdigest(repr((inputs, limits)).encode())}"

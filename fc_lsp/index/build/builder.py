"""Builds one segment from a batch of texts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fc_lsp.files.reading import digest_of
from fc_lsp.index import terms
from fc_lsp.index.build.inverting import invert
from fc_lsp.index.build.layout import Layout
from fc_lsp.index.build.lines import Lines
from fc_lsp.index.build.subjects import place_subjects
from fc_lsp.index.build.vectors import Embedder, embed_batch
from fc_lsp.index.build.vocabulary import Vocabulary
from fc_lsp.index.roles import known_name
from fc_lsp.index.segment import IMPORT_BITS, Segment, starts_of
from fc_lsp.syntax.notebooks import without_outputs
from fc_lsp.syntax.parsing import Parsed
from fc_lsp.types import CONTENTS, Content


class Document(NamedTuple):
    path: str
    language: str
    content: Content
    roles: int
    text: bytes
    parsed: Parsed


class Built(NamedTuple):
    segment: Segment
    vocabulary: Vocabulary


class LineEdit(NamedTuple):
    """How a lone document differs from the one that was built before. Its definitions are the same."""

    before: Built
    line: int
    text: bytes


def build_segment(documents: Sequence[Document], embedder: Embedder | None, edit: LineEdit | None = None) -> Built:
    """After an `edit`, the words of the other lines are taken over, and so are the vectors if the places still fit."""
    texts = [without_outputs(document.text, document.language) for document in documents]
    languages = [document.language for document in documents]
    paths = [document.path for document in documents]
    lines = Lines(texts, languages)
    layout = Layout(lines, [document.parsed for document in documents])
    names = [known_name(path) for path in paths]
    vocabulary = (
        edit.before.vocabulary.with_line(edit.line, edit.text) if edit else _vocabulary(lines, layout, paths, names)
    )
    name_lines = lines.count + len(layout.definitions) + np.arange(len(paths) + 1)
    file_words = np.diff(vocabulary.word_starts[lines.file_starts])
    file_table = (
        layout.function_percent(),
        [path.count("/") for path in paths],
        [document.roles for document in documents],
        [CONTENTS.index(document.content) for document in documents],
    )
    digest, place_lines = embedder.digest if embedder else "", np.append(layout.place_first, lines.count)
    earlier = edit.before.segment if edit else None
    if earlier and earlier.model == digest and np.array_equal(earlier.place_starts, layout.place_starts):
        vectors = {name: getattr(earlier, name) for name in ("place_vectors", "file_vectors", "name_vectors")}
    else:
        vectors = embed_batch(embedder, vocabulary, place_lines, name_lines, layout.place_starts)
    segment = Segment(
        model=digest,
        paths=paths,
        languages=languages,
        digests=np.array([digest_of(document.text) for document in documents], np.uint64),
        sizes=np.array([len(document.text) for document in documents], np.int64),
        files=_table(file_table),
        file_name_hashes=_name_hashes(vocabulary, name_lines[:-1]),
        name_hashes=_name_hashes(vocabulary, np.arange(lines.count, name_lines[0])),
        imports=_imports(lines, vocabulary),
        name_words=np.array([terms.short_words(name) for name in names], "S8").view(np.uint64),
        place_starts=layout.place_starts,
        places=_places(lines, layout),
        place_subjects=place_subjects(layout, np.diff(vocabulary.word_starts[lines.count : name_lines[0] + 1])),
        **_definitions(lines, layout),
        **invert(lines, layout, layout.seen(lines.licence_lines(texts)), vocabulary, file_words),
        **vectors,
    )
    return Built(segment, vocabulary)


def _vocabulary(lines: Lines, layout: Layout, paths: Sequence[str], names: Sequence[str]) -> Vocabulary:
    """Names of definitions, files and folders follow the text as extra lines, so one pass indexes them all."""
    folders = [path.rpartition("/")[0].rpartition("/") for path in paths]
    labels = [
        *("_".join(terms.identifiers_of(name)) for name in (*(each.name for each in layout.definitions), *names)),
        *(" ".join(terms.identifiers_of(folder[part])) for part in (2, 0) for folder in folders),
    ]
    label_lines = [label.encode() + b"\n" for label in labels]
    line_starts = np.append(lines.starts, len(lines.text) + starts_of([len(label) for label in label_lines]))
    return Vocabulary(lines.text + b"".join(label_lines), line_starts)


def _table(columns: Sequence[Any]) -> NDArray[np.int32]:
    return np.ascontiguousarray(np.array(columns, np.int32).T)


def _name_hashes(vocabulary: Vocabulary, label_lines: NDArray[np.integer]) -> NDArray[np.uint32]:
    """A label is one identifier, or none."""
    hashes, counts = vocabulary.whole_hashes(label_lines)
    found = np.zeros(len(label_lines), np.uint32)
    found[counts > 0] = hashes
    return found


def _imports(lines: Lines, vocabulary: Vocabulary) -> NDArray[np.uint8]:
    line = np.flatnonzero(lines.is_import & ~lines.is_comment)
    hashes, counts = vocabulary.whole_hashes(line)
    bits = np.zeros((len(lines.file_starts) - 1, IMPORT_BITS), bool)
    bits[lines.file[line].repeat(counts), terms.import_bits(hashes)] = True
    return np.packbits(bits, axis=1, bitorder="little")


def _places(lines: Lines, layout: Layout) -> NDArray[np.int32]:
    first = layout.place_first
    file = lines.file[first]
    base = lines.file_bytes[file]
    end = lines.ends[first + layout.place_lines - 1]
    offsets = (first - lines.file_starts[file], lines.starts[first] - base, end - base)
    return _table((*offsets, layout.line_masks(lines.is_code), layout.line_masks(lines.is_quoted)))


def _definitions(lines: Lines, layout: Layout) -> dict[str, Any]:
    titles = [each.title.encode() for each in layout.definitions]
    title_starts = starts_of([len(title) for title in titles])
    file_title_starts = title_starts[layout.definition_starts]
    file = layout.definition_file
    columns = (
        *(line - lines.file_starts[file] for line in (layout.comment, layout.first, layout.last, layout.name_line)),
        *(layout.kind, layout.parent, layout.defines),
        np.diff(title_starts),
        [len(each.name.encode()) for each in layout.definitions],
    )
    return {
        "definition_starts": layout.definition_starts,
        "definitions": _table(columns),
        "title_offsets": (title_starts[:-1] - file_title_starts[file]).astype(np.uint32),
        "title_starts": file_title_starts,
        "titles": np.frombuffer(b"".join(titles), np.uint8),
    }

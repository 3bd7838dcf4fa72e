"""Builds one segment from a batch of texts. Postings and embeddings are sparse products over its vocabulary."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fc_lsp.files.reading import digest_of
from fc_lsp.index import terms
from fc_lsp.index.layout import Layout
from fc_lsp.index.lines import Lines
from fc_lsp.index.model import Model, quantize
from fc_lsp.index.outline import Definition
from fc_lsp.index.roles import known_name, roles_of
from fc_lsp.index.segment import IMPORT_BITS, IN_DEFINED_NAME, PostingField, Seen, Segment, spans, starts_of
from fc_lsp.index.vocabulary import WHOLE, Vocabulary, counts_matrix

_TYPICAL_FILE_WORDS = 1500


class Document(NamedTuple):
    path: str
    language: str
    text: bytes
    definitions: list[Definition]
    chunk_starts: list[int]


def build_segment(documents: Sequence[Document], model: Model | None) -> Segment:
    texts = [document.text for document in documents]
    languages = [document.language for document in documents]
    paths = [document.path for document in documents]
    lines = Lines(texts, languages)
    layout = Layout(lines, [(document.definitions, document.chunk_starts) for document in documents])
    names = [known_name(path) for path in paths]

    # Names of definitions, files and folders follow the text as extra lines, so one product indexes them all.
    folders = [path.rpartition("/")[0].rpartition("/") for path in paths]
    labels = [
        *("_".join(terms.identifiers_of(name)) for name in (*(each.name for each in layout.definitions), *names)),
        *(" ".join(terms.identifiers_of(folder[part])) for part in (2, 0) for folder in folders),
    ]
    label_lines = [label.encode() + b"\n" for label in labels]
    vocabulary = Vocabulary(lines.text + b"".join(label_lines))
    line_starts = np.append(lines.starts, len(lines.text) + starts_of([len(label) for label in label_lines]))
    first_occurrence = vocabulary.offsets.searchsorted(line_starts)
    words_before = starts_of(vocabulary.word_counts[vocabulary.occurrences])[first_occurrence]
    name_lines = lines.count + len(layout.definitions) + np.arange(len(paths) + 1)
    place_bounds = np.append(layout.place_first, lines.count)
    file_words = np.diff(words_before[lines.file_starts])

    def counts(bounds: NDArray[np.integer], dtype: Any) -> csr_array:
        """Identifier counts of consecutive runs of lines."""
        at = first_occurrence[bounds]
        return counts_matrix(vocabulary.occurrences[at[0] : at[-1]], at - at[0], len(vocabulary.word_counts), dtype)

    by_line = counts(np.arange(len(line_starts)), np.int64)
    seen = layout.seen(lines.licence_lines(texts))
    file_table = (
        file_words,
        layout.function_percent(),
        [path.count("/") for path in paths],
        [roles_of(path, text) for path, text in zip(paths, texts, strict=True)],
    )
    return Segment(
        model=model.digest if model else "",
        paths=paths,
        languages=languages,
        digests=np.array([digest_of(text) for text in texts], np.uint64),
        sizes=np.array([len(text) for text in texts], np.int64),
        files=_table(file_table),
        file_name_hashes=vocabulary.name_hashes(first_occurrence[name_lines]),
        name_hashes=vocabulary.name_hashes(first_occurrence[lines.count : name_lines[0] + 1]),
        imports=_imports(lines, vocabulary, first_occurrence),
        name_words=np.array([terms.short_words(name) for name in names], "S8").view(np.uint64),
        place_starts=layout.place_starts,
        places=_places(lines, layout, np.diff(words_before[place_bounds])),
        **_definitions(lines, layout),
        **_postings(lines, layout, seen, by_line, vocabulary, file_words),
        **_vectors(model, vocabulary, counts(place_bounds, np.float32), counts(name_lines, np.float32), layout),
    )


def _table(columns: Sequence[Any]) -> NDArray[np.int32]:
    return np.ascontiguousarray(np.array(columns, np.int32).T)


def _imports(lines: Lines, vocabulary: Vocabulary, first_occurrence: NDArray[np.intp]) -> NDArray[np.uint8]:
    line = np.flatnonzero(lines.is_import & ~lines.is_comment)
    counts = first_occurrence[line + 1] - first_occurrence[line]
    hashes = vocabulary.whole_hashes[vocabulary.occurrences[spans(first_occurrence[line], counts)]]
    bits = np.zeros((len(lines.file_starts) - 1, IMPORT_BITS), bool)
    bits[lines.file[line].repeat(counts), terms.import_bits(hashes)] = True
    return np.packbits(bits, axis=1, bitorder="little")


def _places(lines: Lines, layout: Layout, words: NDArray[np.int64]) -> NDArray[np.int32]:
    first = layout.place_first
    file = lines.file[first]
    base = lines.file_bytes[file]
    end = lines.ends[first + layout.place_lines - 1]
    offsets = (first - lines.file_starts[file], lines.starts[first] - base, end - base)
    return _table((*offsets, words, layout.line_masks(lines.is_code), layout.line_masks(lines.is_quoted)))


def _definitions(lines: Lines, layout: Layout) -> dict[str, Any]:
    titles = [(f"{each.owner}.{each.name}" if each.owner else each.name).encode() for each in layout.definitions]
    title_starts = starts_of([len(title) for title in titles])
    file_title_starts = title_starts[layout.definition_starts]
    file = layout.definition_file
    columns = (
        *(line - lines.file_starts[file] for line in (layout.comment, layout.first, layout.last, layout.name_line)),
        *(offset - lines.file_bytes[file] for offset in (lines.starts[layout.comment], lines.ends[layout.last])),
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


def _postings(
    lines: Lines,
    layout: Layout,
    seen: NDArray[np.uint16],
    by_line: csr_array,
    vocabulary: Vocabulary,
    file_words: NDArray[np.int64],
) -> dict[str, Any]:
    files = len(file_words)
    real = layout.defines > 0
    is_type = layout.is_type & real
    definition_seen = real * Seen.DEFINED_NAME | is_type * Seen.TYPE_NAME
    definition_whole = real * Seen.WHOLE_DEFINED_NAME | is_type * Seen.WHOLE_TYPE_NAME

    def per_line(text: Any, definitions: Any, path_parts: Any, dtype: Any) -> NDArray[Any]:
        """One value for each line of text, each definition, and each file's name, parent and other folders."""
        values = np.empty(by_line.shape[0], dtype)
        values[: lines.count], values[lines.count : -3 * files], values[-3 * files :] = text, definitions, path_parts
        return values

    path_seen = np.repeat([Seen.FILE_NAME, Seen.PARENT_FOLDER | Seen.FOLDER, Seen.FOLDER], files)
    place = per_line(
        layout.place_of_line, layout.place_of_line[layout.name_line], np.tile(layout.place_starts[:-1], 3), np.int32
    )
    bit = per_line(layout.line_bits, IN_DEFINED_NAME, 0, np.uint32)
    seen_part = per_line(seen, definition_seen, path_seen, np.uint16)
    seen_whole = per_line(Seen.WHOLE, definition_whole, np.repeat([Seen.WHOLE_FILE_NAME, 0, 0], files), np.uint16)

    order = place.argsort(kind="stable")
    by_term = (by_line[order] @ vocabulary.term_matrix).tocsc()
    line = order[by_term.indices]
    entry_place = place[line]
    term_starts = by_term.indptr

    occurrence_first = _run_starts(entry_place, term_starts)
    occurrence_place = entry_place[occurrence_first]
    occurrence_file = lines.file[layout.place_first][occurrence_place]
    occurrence_term_starts = occurrence_first.searchsorted(term_starts)
    posting_occurrence = _run_starts(occurrence_file, occurrence_term_starts)
    posting_first = occurrence_first[posting_occurrence]
    posting_file = occurrence_file[posting_occurrence]
    occurrence_starts = np.append(posting_occurrence, len(occurrence_first))

    posting_seen = np.bitwise_or.reduceat(seen_part[line] | seen_whole[line] * (by_term.data >= WHOLE), posting_first)
    occurrence_lines = np.bitwise_or.reduceat(bit[line], occurrence_first)
    line_count = np.add.reduceat(np.bitwise_count(occurrence_lines << 1), posting_occurrence, dtype=np.int32)
    postings = np.empty((len(posting_first), len(PostingField)), np.uint8)
    damping = (0.5 + 1.5 * file_words / _TYPICAL_FILE_WORDS)[posting_file]
    postings[:, PostingField.DENSITY] = 255 * line_count / (line_count + damping)
    postings[:, PostingField.SEEN_LOW] = posting_seen & 0xFF
    postings[:, PostingField.SEEN_HIGH] = posting_seen >> 8
    postings[:, PostingField.LINES] = np.minimum(line_count, 255)
    return {
        "terms": vocabulary.terms,
        "posting_starts": posting_occurrence.searchsorted(occurrence_term_starts),
        "posting_files": posting_file.astype(np.int32),
        "postings": postings.view(np.uint32).ravel(),
        "occurrence_starts": occurrence_starts.astype(np.int32),
        "occurrence_places": (occurrence_place - layout.place_starts[occurrence_file]).astype(np.uint16),
        "occurrence_lines": occurrence_lines,
    }


def _run_starts(values: NDArray[np.integer], breaks: NDArray[np.integer]) -> NDArray[np.intp]:
    """Where the value changes, or a break falls."""
    starts = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:-1])
    starts[breaks] = True
    return np.flatnonzero(starts[:-1])


def _vectors(
    model: Model | None, vocabulary: Vocabulary, places: csr_array, names: csr_array, layout: Layout
) -> dict[str, Any]:
    files = names.shape[0]
    if model is None:
        rows = {"place_vectors": places.shape[0], "file_vectors": files, "name_vectors": files}
        return {name: np.zeros((count, 0), np.int8) for name, count in rows.items()}
    tokens = model.tokens(vocabulary.words)
    used, columns = np.unique([token for word in tokens for token in word], return_inverse=True)
    by_token = counts_matrix(columns, starts_of([len(word) for word in tokens]), len(used), np.float32)
    word_vectors = by_token @ model.vectors(used.astype(np.intp))
    place_vectors = quantize((places @ vocabulary.word_matrix) @ word_vectors)
    by_file = counts_matrix(np.arange(places.shape[0]), layout.place_starts, places.shape[0], np.float32)
    return {
        "place_vectors": place_vectors.astype(np.int8),
        "file_vectors": quantize(by_file @ place_vectors).astype(np.int8),
        "name_vectors": quantize((names @ vocabulary.word_matrix) @ word_vectors).astype(np.int8),
    }

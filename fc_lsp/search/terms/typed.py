"""The terms of a query that someone typed."""

from itertools import pairwise

from fc_lsp.index.terms import identifiers_of, stems_of, whole_of
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.query.parsing import Query
from fc_lsp.search.terms.common_words import STOP_WORDS, word_weight
from fc_lsp.search.terms.terms import Origin, Term, Terms, stemmed
from fc_lsp.search.terms.thesaurus import synonyms

_JOIN_WEIGHT = 0.5


def typed_terms(corpus: Corpus, query: Query) -> Terms:
    telling = [words for words in query.identifiers if len(words) > 1 or words[0] not in STOP_WORDS]
    telling = query.identifiers if query.symbol or not telling else telling
    sequence = [word for words in telling for word in words]
    in_compound = {word for words in telling if len(words) > 1 for word in words}
    # People name their subject first, and qualify it afterwards.
    words = [
        Term(stem, word, Origin.WORD, weight, lead=weight / position)
        for position, (stem, word) in enumerate(dict(zip(stems_of(sequence), sequence, strict=True)).items(), 2)
        for weight in [1.0 if word in in_compound else word_weight(word)]
    ]
    compounds, joins = ["".join(words) for words in telling if len(words) > 1], joins_of(query.words, sequence)
    if name := query.whole_name:
        (compounds if query.symbol else joins).append(name)
    cased = set(stems_of(whole_of(each) for each in identifiers_of(query.text) if not each.islower() or "_" in each))
    terms = [*words, *stemmed(compounds, Origin.COMPOUND), *stemmed(joins, Origin.JOIN, _JOIN_WEIGHT)]
    terms = [term._replace(is_name=True) if term.stem in cased else term for term in terms]
    # A name in the code means itself. A lone word may be a topic.
    if not query.literals and (not query.symbol or len(query.words) == 1):
        terms += synonyms(query.words, {word.stem for word in words})
    return Terms(corpus, terms, stems_of([name] if name else []))


def joins_of(words: list[str], telling: list[str]) -> list[str]:
    runs = ["".join(words[at : at + size]) for size in (2, 3) for at in range(len(words) - size + 1)]
    return runs + ["".join(pair) for pair in pairwise(telling)] + ["".join(words)]

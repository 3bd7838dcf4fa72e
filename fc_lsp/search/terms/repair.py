"""Where the corpus lacks what was typed, takes it for a half-typed word or a typo."""

from fc_lsp.search.corpus import Corpus
from fc_lsp.search.query.parsing import Query
from fc_lsp.search.terms import lexicon
from fc_lsp.search.terms.terms import Origin, Term, Terms

# In a longer query the other words find the place, and looking for typos is slow.
_MAX_WORDS_FOR_TYPOS = 5
_COMPLETIONS = 3
# The last word is taken as half-typed if it is this much rarer than a word that it starts.
_HALF_TYPED_RATIO = 10


def repaired(corpus: Corpus, query: Query, typed: Terms) -> Terms:
    if not typed.names or query.literals:
        return typed
    words = typed.of(Origin.WORD)
    if typed.known[typed.stems.index(typed.names[0])] and (query.symbol or len(words) > 1):
        return typed
    names = _meant_names(corpus, query, len(words))
    meant = _meant_words(corpus, query, words, (typed.postings.counts @ (typed.substitutes > 0)).tolist())
    if not names and meant == words:
        return typed
    terms = [
        *meant,
        *typed.of(Origin.COMPOUND),
        *(Term(name, name, Origin.COMPOUND) for name in names),
        *typed.of(Origin.JOIN),
        *(term for term in typed.of(Origin.SYNONYM) if {word.stem for word in meant}.issuperset(term.stands_for)),
    ]
    return Terms(corpus, terms, names or ([meant[0].stem] if len(meant) == 1 else typed.names))


def _meant_names(corpus: Corpus, query: Query, word_count: int) -> list[str]:
    longer = lexicon.completions(corpus, query.whole_name, _COMPLETIONS) if query.may_be_unfinished else []
    if longer or not query.symbol or word_count == 1:
        return [stem for stem, _ in longer]
    return list(filter(None, [lexicon.correction(corpus, query.whole_name)]))


def _meant_words(corpus: Corpus, query: Query, words: list[Term], file_counts: list[int]) -> list[Term]:
    stems = [word.stem for word in words]
    threshold = file_counts[-1] * _HALF_TYPED_RATIO
    if query.may_be_unfinished and words[-1].spelling == query.words[-1] and threshold < corpus.live_count:
        longer = lexicon.completions(corpus, words[-1].spelling, 1)
        stems[-1] = next((stem for stem, files in longer if files > threshold), stems[-1])
    unknown = [at for at, count in enumerate(file_counts) if not count]
    if unknown and (query.symbol or (len(unknown) == 1 and len(words) <= _MAX_WORDS_FOR_TYPOS)):
        at = unknown[0]
        if stems[at] == words[at].stem:
            spelling = words[at].spelling
            stems[at] = lexicon.correction(corpus, spelling) or lexicon.longest_start(corpus, spelling) or stems[at]
    return [word._replace(stem=stem) for word, stem in zip(words, stems, strict=True)]

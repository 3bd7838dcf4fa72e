"""What is known of a search before anything is retrieved."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fc_lsp.index.roles import ON_REQUEST
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.first_pass import first_pass
from fc_lsp.search.query.named_files import named_files
from fc_lsp.search.query.parsing import Query
from fc_lsp.search.sites.resolving import Site, resolve
from fc_lsp.search.terms.long import long_terms
from fc_lsp.search.terms.repair import repaired
from fc_lsp.search.terms.terms import Origin, Term
from fc_lsp.search.terms.typed import typed_terms

_CANDIDATE_FILES = 40
_EMBEDDED_WORDS = 24


class Context:
    def __init__(
        self,
        corpus: Corpus,
        allowed: NDArray[np.bool_],
        query: Query,
        limit: int,
        is_auto: bool = True,
        refines: bool = False,
    ) -> None:
        """With `is_auto`, docs, translations and data are ranked only if the query names them."""
        self.quotable = allowed  # Where the query's very text may be found.
        if is_auto:
            allowed = allowed & ~corpus.having(ON_REQUEST)
            if named := [file for name in named_files(query.text) for file in corpus.files_ending_with(name)]:
                allowed[named] = self.quotable[named]
        self.corpus, self.allowed, self.query, self.limit = corpus, allowed, query, limit
        self.file_count = max(_CANDIDATE_FILES, limit)  # How many candidates a finder or retriever should give.
        self.refines = refines
        self.terms = terms = (
            long_terms(corpus, query.sections) if query.is_long else repaired(corpus, query, typed_terms(corpus, query))
        )
        priors = corpus.priors
        if query.roles:
            priors = np.where(corpus.roles & query.roles, 1 + corpus.tie_breakers, priors)
        # For every file of the corpus; 0 for one that is not allowed.
        self.word_scores: NDArray[np.float64] = first_pass(terms.postings, terms.weights) * allowed * priors

    @cached_property
    def vectors(self) -> NDArray[np.float32] | None:
        """By the static model: a row for the query, then a row for each of its telling words."""
        model = self.corpus.model
        return model.embed([word.spelling for word in self._telling_words]) if model else None

    @property
    def word_emphasis(self) -> NDArray[np.float64]:
        """For each word in `vectors`."""
        return np.array([word.lead for word in self._telling_words])

    @cached_property
    def _telling_words(self) -> list[Term]:
        words = self.terms.of(Origin.WORD)
        return [
            words[at]
            for at in np.argsort(-self.terms.word_shares, kind="stable")[:_EMBEDDED_WORDS]
            if words[at].weight > 0.1
        ]

    @cached_property
    def sites(self) -> list[Site]:
        """Where the query's frames and paths lie in the workspace, the failing frame first."""
        return resolve(self.corpus, self.allowed, self.query.mentions)

"""The terms of a long query. All its text counts, each section in its own way."""

import re
from collections import Counter

import numpy as np

from fc_lsp.index.terms import identifiers_of, lower_words, stems_of
from fc_lsp.search.corpus import Corpus
from fc_lsp.search.postings import rarity_of
from fc_lsp.search.query.sections import Sections
from fc_lsp.search.terms import lexicon
from fc_lsp.search.terms.common_words import STOP_WORDS, weight_in_report, word_weight
from fc_lsp.search.terms.terms import Origin, Term, Terms, stemmed
from fc_lsp.search.terms.thesaurus import synonyms
from fc_lsp.search.terms.typed import joins_of

# Beyond the weightiest, terms add time and no precision.
_MOST = {Origin.WORD: 100, Origin.COMPOUND: 40}
_TITLE_WEIGHT, _CODE_WEIGHT, _JOIN_WEIGHT = 2.0, 0.6, 1.0
_MAX_TITLE_WORDS = 24
_WRITTEN_AS_NAME = re.compile(r"(?:(?<=\w\.)|(?<=[`:]))[^\W\d]\w*+|(?<!\w)[^\W\d]\w*+(?=[(`])|(?<=[a-z] )[A-Z]\w*+")


def long_terms(corpus: Corpus, sections: Sections) -> Terms:
    spelt: dict[str, tuple[str, Origin]] = {}
    title, prose, code = (_counted(section, spelt) for section in sections)
    names = set(stems_of(name.lower() for name in set(_WRITTEN_AS_NAME.findall("\n".join(sections)))))
    stems = list(spelt)
    in_title, in_prose, in_code = np.log2(
        1 + np.array([[part[stem] for stem in stems] for part in (title, prose, code)])
    )
    own = [word_weight(spelling) for spelling, _ in spelt.values()]
    below = [weight_in_report(spelling) for spelling, _ in spelt.values()]
    in_title, in_prose, in_code = in_title * own, in_prose * below, in_code * below
    weights = _TITLE_WEIGHT * in_title + in_prose + _CODE_WEIGHT * in_code
    counts = lexicon.file_counts(corpus, stems)
    worth = weights * rarity_of(corpus, counts) * ((counts > 0) | (in_title > 0))
    room = dict(_MOST)
    chosen: list[int] = []
    for at in np.argsort(-worth, kind="stable").tolist():
        origin = spelt[stems[at]][1]
        if room[origin] and (worth[at] or not chosen):
            room[origin] -= 1
            chosen.append(at)
    terms = [
        Term(stem, *spelt[stem], weights[at], in_title[at], in_code[at], is_name)
        for at in sorted(chosen)
        for stem in [stems[at]]
        for is_name in [stem in names or spelt[stem][1] is Origin.COMPOUND]
    ]
    title_words = lower_words(sections.title)[:_MAX_TITLE_WORDS]
    joins = joins_of(title_words, [word for word in title_words if word not in STOP_WORDS])
    others = synonyms(title_words, {term.stem for term in terms if term.origin is Origin.WORD})
    return Terms(corpus, [*terms, *stemmed(joins, Origin.JOIN, _JOIN_WEIGHT), *others], [])


def _counted(text: str, spelt: dict[str, tuple[str, Origin]]) -> Counter[str]:
    """How often the text has each stem. New ones are added to `spelt`."""
    spellings: Counter[tuple[str, Origin]] = Counter()
    for identifier, count in Counter(identifiers_of(text)).items():
        words = lower_words(identifier)
        for word in words:
            if word not in STOP_WORDS and not word.isdigit():
                spellings[word, Origin.WORD] += count
        if len(words) > 1:
            spellings["".join(words), Origin.COMPOUND] += count
    counts: Counter[str] = Counter()
    for stem, (spelling, count) in zip(stems_of(each for each, _ in spellings), spellings.items(), strict=True):
        spelt.setdefault(stem, spelling)
        counts[stem] += count
    return counts

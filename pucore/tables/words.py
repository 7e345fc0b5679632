"""Free text as TF-IDF weights."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

MAX_WORDS = 20_000
_TOKENS = r"(?u)\b\w\w+\b"  # saved models count on this, whatever scikit-learn's default becomes
_RAREST = 1 / 5000
# Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no spaces between words.
UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"


def _tokens(text: str) -> list[str]:
    """The words, and in a script without spaces each pair of neighbouring characters too.

    A pair is marked with dots, so that it is never counted as a whole word of the same characters.
    """
    pairs = [] if text.isascii() else re.findall(f"(?=({UNSPACED}{{2}}))", text)
    return [*re.findall(_TOKENS, text), *(f"…{pair}…" for pair in pairs)]


def vocabulary(texts: pd.Series, rows: int = 0) -> dict[str, float]:
    """Each word that recurs without being everywhere, and its inverse document frequency.

    ``rows`` is the size of the column, if the texts are a sample of it.
    """
    fewest = 2 + round(_RAREST * len(texts)) + (rows > len(texts))
    learner = TfidfVectorizer(
        tokenizer=_tokens, token_pattern=None, min_df=fewest, max_df=0.95, max_features=MAX_WORDS
    )
    try:
        learner.fit(texts)
    except ValueError:  # no word is left
        return {}
    return dict(zip(learner.get_feature_names_out().tolist(), learner.idf_.tolist(), strict=True))


def without_other_words(texts: pd.Series, others: pd.Series) -> pd.Series:
    """The texts without those of their words that none of the ``others`` has."""
    word, known = re.compile(rf"(?:(?!{UNSPACED})\w)+"), set[str]()
    for text in others:
        known.update(word.findall(text.lower()))
    return texts.map(lambda text: word.sub(lambda m: m[0] if m[0].lower() in known else "", text))


def weights(texts: pd.Series, idf: Mapping[str, float]) -> sparse.csr_array:
    """(1 + log count) × idf, with each row scaled to length 1."""
    weigher = TfidfVectorizer(
        tokenizer=_tokens, token_pattern=None, vocabulary=list(idf), sublinear_tf=True
    )
    weigher.idf_ = np.array(list(idf.values()))
    return sparse.csr_array(weigher.transform(texts))


def screening_tfidf(texts: pd.DataFrame) -> sparse.csr_matrix:
    """TF-IDF weights for screening, of each row's text columns as one text.

    Words are cut to six letters, which joins most of their inflections in any European language.
    Pairs of neighbouring words count too.
    """
    learner = TfidfVectorizer(
        tokenizer=lambda text: [word[:6] for word in _tokens(text)],
        token_pattern=None,
        ngram_range=(1, 2),
        min_df=2,
        max_features=10 * MAX_WORDS,
        sublinear_tf=True,
    )
    return learner.fit_transform(map(" ".join, texts.itertuples(index=False)))

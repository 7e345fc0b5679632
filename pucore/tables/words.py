"""Free text as TF-IDF weights."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

MAX_WORDS = 20_000
_TOKENS = r"(?u)\b\w\w+\b"  # saved models count on this, whatever scikit-learn's default becomes
_RAREST = 1 / 5000


def vocabulary(texts: pd.Series, rows: int = 0) -> dict[str, float]:
    """Each word that recurs without being everywhere, and its inverse document frequency.

    ``rows`` is the size of the column, if the texts are a sample of it.
    """
    fewest = 2 + round(_RAREST * len(texts)) + (rows > len(texts))
    learner = TfidfVectorizer(
        token_pattern=_TOKENS, min_df=fewest, max_df=0.95, max_features=MAX_WORDS
    )
    try:
        learner.fit(texts)
    except ValueError:  # no word is left
        return {}
    return dict(zip(learner.get_feature_names_out().tolist(), learner.idf_.tolist(), strict=True))


def weights(texts: pd.Series, idf: Mapping[str, float]) -> sparse.csr_array:
    """(1 + log count) × idf, with each row scaled to length 1."""
    counter = CountVectorizer(token_pattern=_TOKENS, vocabulary=list(idf), dtype=np.float64)
    counts = sparse.csr_array(counter.transform(texts))
    counts.data = (1 + np.log(counts.data)) * np.array(list(idf.values()))[counts.indices]
    return normalize(counts)

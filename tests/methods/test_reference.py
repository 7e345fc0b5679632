from pathlib import Path

import pytest

from pucore import METHODS, InputError
from pucore.methods.reference import method_reference, reference_page


def test_the_manuals_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "methods.md"
    assert page.read_text(encoding="utf-8") == reference_page(), (
        "Run: python -m pucore.methods.reference docs/methods.md"
    )


def test_says_what_each_method_assumes_and_needs():
    for name, method in METHODS.items():
        section = method_reference(name)
        assert section in reference_page()
        assert all(t in section for t in (method.assumption, method.fails_when, method.source))
        assert ("estimates if given none" in section) == method.needs_prior
    with pytest.raises(InputError, match="Unknown method"):
        method_reference("svm")

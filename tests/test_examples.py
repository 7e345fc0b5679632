"""Every public class and function has an example in its docstring, and the example is right."""

import doctest

import pytest

import pucore


@pytest.mark.parametrize("name", [n for n in pucore.__all__ if callable(getattr(pucore, n))])
def test_the_docstring_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(pucore, name)
    if any(method.network and method.estimator is public for method in pucore.METHODS.values()):
        pytest.importorskip("torch")
    test = doctest.DocTestParser().get_doctest(public.__doc__, {"pucore": pucore}, name, None, 0)
    assert test.examples, f"Give pucore.{name} a docstring example."
    assert doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(test).failed == 0

"""Labels, roles, encoding and export: the steps between a read table and a model, and back."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pucore import InputError, read_table
from pucore.tables.encoding import Encoder, TrainingValues, model_columns
from pucore.tables.export import to_csv, with_columns
from pucore.tables.label_values import LabelValues, likely_label, likely_truth
from pucore.tables.roles import Column, assign_roles

N = 200
RNG = np.random.default_rng(0)
Y = np.arange(N) % 2
S = Y * (np.arange(N) % 4 == 1)


def table_of(**columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode(), header=True)


def test_spellings_of_a_label_are_one_value():
    levels = LabelValues.of(
        table_of(n=range(7), v=["Yes", " yes ", "YES", "no", "no", "", "NA"]), " V"
    )
    assert dict(zip(levels.values, levels.counts, strict=True)) == {"Yes": 3, "no": 2, "(blank)": 2}
    assert levels.rows_with(["yEs"]).tolist() == [True] * 3 + [False] * 4
    with pytest.raises(InputError, match=r"No rows are labeled “y”.*“Yes” \(3\)"):
        levels.rows_with(["y"])


def test_a_number_marks_however_it_is_written_and_a_rare_word_among_zeros_can_too():
    levels = LabelValues.of(table_of(n=range(4), v=["1.0", "1", "0", ""]), "v")
    assert levels.rows_with(["1"]).tolist() == [True, True, False, False]
    assert LabelValues.of(table_of(v=["0"] * 50 + ["x", "X"]), "v").rows_with(["x"]).sum() == 2


@pytest.mark.parametrize(
    "values",
    [
        ["250.1", "250.10", "401.9"],
        ["AA", "Aa", "aa"],
        [*map(str, range(1, 6)), "99"],
        [*map(str, range(1, 15)), "99"],
        [f"1.{k}" for k in range(1, 15)],
    ],
)
def test_each_label_is_found_as_typed(values):
    levels = LabelValues.of(table_of(v=values * 5), "v")
    for value in values:
        assert levels.rows_with([value]).tolist() == [cell == value for cell in values * 5]


def test_the_label_and_the_truth_of_a_simulated_file_are_guessed():
    table = table_of(x1=RNG.normal(size=N), s=S, y=Y, eta=RNG.random(N))
    assert likely_label(table) == "s"
    assert likely_truth(table, LabelValues.of(table, "s")) == "y"


@pytest.mark.parametrize(
    ("name", "values", "role", "leak"),
    [
        ("size", RNG.normal(size=N), "number", False),
        ("income", RNG.permutation(90_000)[:N], "number", False),
        ("paid", RNG.integers(500, size=N), "number", False),
        ("y", RNG.normal(size=N), "number", False),
        ("colour", RNG.choice(["red", "green"], N), "category", False),
        ("ticked", RNG.choice(["x", ""], N), "category", False),
        ("customerId", RNG.permutation(90_000)[:N], "id", False),
        ("n", RNG.permutation(N) + 1000, "id", False),
        ("seqn", 83_732 + np.arange(N) * 37 % (3 * N), "id", False),
        ("code", [f"A-{k}" for k in range(N)], "id", False),
        ("remark", [f"rang back on day {k}" for k in range(N)], "ignore", False),
        ("note", [f"rang about {k % 7}0 items on day {k}" for k in range(N)], "text", False),
        ("mrn", 10**6 + RNG.permutation(90_000)[:N], "id", False),
        (
            "treated",
            np.where(np.roll(S, 8) * (np.arange(N) > 12) | (np.arange(N) == 0), "x", ""),
            "category",
            True,
        ),
        ("country", ["DE"] * N, "ignore", False),
        ("unmarked", np.where(S, "no", "yes"), "ignore", True),
        ("found_on", np.where(S, RNG.normal(size=N), np.nan), "ignore", True),
        ("dose", S + RNG.random(N) / 2, "number", True),
        ("y", Y, "ignore", True),
        ("eta", RNG.random(N), "ignore", True),
    ],
)
def test_roles(name, values, role, leak):
    (column,) = assign_roles(table_of(s=S, **{name: values}), [name], ("s", S), {})
    assert (column.role, column.leak) == (role, leak)


def test_a_role_can_be_overruled_but_a_leak_stays_flagged():
    (column,) = assign_roles(table_of(s=S, copy=S), ["copy"], ("s", S), {"COPY": "category"})
    assert (column.role, column.leak) == ("category", True)


def test_the_encoder_learns_from_training_rows_alone():
    table = table_of(size=[1, 2, 9, None, 1000], colour=["red", "red", "blue", "red", "pink"])
    frame = model_columns(table, [Column("size", "number"), Column("colour", "category")])
    encoder = Encoder.fit(frame[:4])
    assert encoder(frame).tolist() == [[1, 0], [2, 0], [9, 1], [2, 0], [1000, 0]]
    assert [term.phrase() for term in encoder.terms] == ["“size” is higher", "“colour” is “blue”"]


def test_a_second_table_takes_the_first_ones_spellings():
    columns = [Column("c", "category")]
    first = model_columns(table_of(c=["Red", "Red", "Blue"]), columns)
    second, notes = TrainingValues.of(first).aligned(
        model_columns(table_of(c=["BLUE", "pink", "red"]), columns)
    )
    assert Encoder.fit(first)(second).ravel().tolist() == [1, 0, 0]
    assert notes == ["“c”: the model never saw “pink”, or too rarely."]


def exported(cells, name="v"):
    frame = with_columns(pd.DataFrame({name: cells}, dtype="str"), {"v": np.zeros(len(cells))})
    return list(csv.reader(io.StringIO(to_csv(frame).decode(), newline="")))


def test_formulas_are_made_inert_and_nothing_else_changes():
    live = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " =1", "-A1"]
    harmless = ["00123", "NA", "", " yes ", "-1.5", "+3", "-1,5", "-5%", "-$4", "-", "-1e-3", "a=b"]
    header, *rows = exported(live + harmless, "=name")
    assert header == ["'=name", "v"]
    assert [row[0] for row in rows] == [f"'{cell}" for cell in live] + harmless
    assert exported(["a"])[0] == ["v", "v_2"]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1))
def test_any_cell_is_exported_as_typed_or_behind_an_apostrophe(cells):
    for cell, (written, _) in zip(cells, exported(cells)[1:], strict=True):
        assert written in (cell, f"'{cell}")
        assert not written.startswith(("=", "@"))


def test_a_cell_that_lists_the_value_is_labeled():
    cells = ["Fraud", '["Late", "fraud"]', "['Fraud']", '{"choices": ["Late", "Fraud"]}']
    cells += ["['Late' 'Fraud']", '["Not fraud"]', "[]", "Fraud/Late", "[Fraud"]
    levels = LabelValues.of(read_table(pd.DataFrame({"topic": cells})), "topic")
    assert levels.rows_with(["fraud"]).tolist() == [True] * 5 + [False] * 4
    assert list(levels.choices.items())[:2] == [("Fraud", 5), ("Late", 3)]


def test_a_folder_below_the_value_is_labeled():
    cells = ["owls", "owls/2020", "owls/2020/may", "owlsish", "rest/owls", "rest/a"]
    levels = LabelValues.of(read_table(pd.DataFrame({"folder": cells})), "folder")
    assert levels.rows_with(["owls"]).tolist() == [True] * 3 + [False] * 3
    assert levels.choices["rest"] == levels.choices["owls/2020"] == 2

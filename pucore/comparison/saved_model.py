"""The saved model: a zip archive of ``model.json`` and NumPy arrays, which runs no code.

The JSON holds how the columns are read and encoded, and the model's arithmetic as a
:class:`~pucore._core.tracing.Program`. No class of a method is named, so none has to stay as it is.
"""

import io
import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from pucore._core.arrays import Matrix
from pucore._core.errors import InputError
from pucore._core.scaling import Scaler
from pucore._core.tracing import Program, Traced
from pucore.comparison.model import CHANCES, ModelInputs, TableModel
from pucore.experiments.trial import Fit, Scores
from pucore.tables.encoding import Encoder, Term, TrainingValues
from pucore.tables.reading import Layout
from pucore.tables.reading.conversion import Notation
from pucore.tables.roles import Column

FORMAT = 2
_MOST_BYTES = 2**31
_OPTIONAL_SCORES = {"p_hidden": "predict_hidden", "propensity": "predict_propensity"}


def model_bytes(model: TableModel, fit: Fit) -> bytes:
    program = Program()
    try:
        rows, estimator = Traced(program), fit.model
        found = {"p_positive": expit(estimator.decision_function(rows))}
        for name, function in _OPTIONAL_SCORES.items():
            if hasattr(estimator, function):
                found[name] = getattr(estimator, function)(rows)
        scaler = estimator.scaler_
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"{fit.title} cannot be saved, since a saved model holds numbers and no code. Save one "
            "of pucore's methods, or keep your estimator with its own tools."
        ) from error
    if fit.pooled and "p_hidden" in found:
        found["p_positive"] = found["p_hidden"]
    document: dict[str, Any] = {
        "format": FORMAT,
        **{name: getattr(model, name) for name in ("method", "basis", "shift", "outputs")},
        **{name: asdict(getattr(model, name)) for name in ("inputs", "encoder", "seen")},
        "scaler": asdict(scaler),
        "steps": program.steps,
        "scores": {name: traced.step for name, traced in found.items()},
    }
    layout = document["inputs"]["layout"]
    layout["habits"] = layout.pop("column_formats")  # the format's name for them
    parts = {"model.json": json.dumps(document, default=np.ndarray.tolist).encode()}
    for name, array in program.arrays.items():
        np.save(written := io.BytesIO(), array, allow_pickle=False)
        parts[f"{name}.npy"] = written.getvalue()
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return written.getvalue()


def load_model(path_or_bytes: str | Path | bytes) -> TableModel:
    """Open a model that ``Comparison.save`` or ``--save`` wrote. Its ``predict`` scores a table.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> table = load_iris(as_frame=True).frame
    >>> pucore.compare(table, label="target", positive=1, methods=["naive"]).save("iris.pucore")
    >>> scored, notes = pucore.load_model("iris.pucore").predict(table.head(3))
    >>> len(scored)
    3
    """
    name: Any = path_or_bytes
    source, name = (io.BytesIO(name), "The file") if isinstance(name, bytes) else (name, str(name))
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_BYTES:
                raise ValueError("too large")
            document = json.loads(archive.read("model.json"))
            if document["format"] > FORMAT:
                raise InputError(
                    f"{name} has format {document['format']}, and this pucore reads up to "
                    f"{FORMAT}. Upgrade pucore."
                )
            stored = (part for part in archive.namelist() if part.endswith(".npy"))
            arrays = {part[:-4]: np.load(archive.open(part), allow_pickle=False) for part in stored}
        return _model(document, Program(document["steps"], arrays))
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except Exception as error:  # whatever the damage is, the remedy is the same
        raise InputError(
            f"{name} is not a model that pucore saved, or it is damaged. Save it again."
        ) from error


def _model(document: dict[str, Any], program: Program) -> TableModel:
    inputs, layout, encoder = document["inputs"], document["inputs"]["layout"], document["encoder"]
    formats = {
        n: Notation(**h | {"no_data": tuple(h["no_data"])}) for n, h in layout.pop("habits").items()
    }
    columns = tuple(Column(**column) for column in inputs["columns"])
    terms = tuple(Term(**term | {"levels": tuple(term["levels"])}) for term in encoder["terms"])
    scaler, steps = _scaler(document["scaler"]), document["scores"]

    needed, seen = {column.name for column in columns}, document["seen"]
    used = {*(term.column for term in terms), *seen["levels"], *seen["ranges"]}
    if not used <= needed <= set(layout["kinds"]):
        raise ValueError("its parts name different columns")

    def score_rows(X: Matrix) -> Scores:
        return Scores(**dict(zip(steps, program.run(scaler(X), list(steps.values())), strict=True)))

    blank = np.zeros((2, len(terms)))
    tried = score_rows(sparse.csr_array(blank) if terms[-1].kind == "word" else blank)
    if any(np.shape(values) != (2,) for values in tried.columns().values()):
        raise ValueError("not one score for each row")
    return TableModel(
        str(document["method"]),
        str(document["basis"]),
        ModelInputs(
            columns,
            Layout(**layout, column_formats=formats),
            inputs["label"],
            tuple(inputs["answers"]),
            inputs.get("embedded_by"),
        ),
        Encoder(terms, encoder["scaler"] and _scaler(encoder["scaler"])),
        TrainingValues(**seen),
        score_rows,
        document["shift"] and float(document["shift"]),
        CHANCES if document["format"] == 1 else tuple(map(str, document["outputs"])),
    )


def _scaler(stored: dict[str, Any]) -> Scaler:
    centre = None if stored["centre"] is None else np.array(stored["centre"], dtype=float)
    limits = {int(column): (low, high) for column, (low, high) in stored["limits"].items()}
    return Scaler(centre, np.array(stored["scale"], dtype=float), limits)

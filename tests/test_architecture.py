"""The rules of docs/architecture.md that can be read off the source."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = [
    *("_core", "data", "tables", "pictures", "metrics", "priors", "review", "methods"),
    *(
        "experiments",
        "preparation",
        "records",
        "screening",
        "auditing",
        "comparison",
        "plots",
        "reports",
    ),
    *("reproduce", "cli"),
]
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for package in ("pucore", "dashboard")
    for path in (ROOT / package).rglob("*.py")
}


def imported(module):
    """The modules that it imports anywhere: inside functions and for type checkers too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in TREES else node.module for name in inner)


# A result prints itself as a report, which it imports only when it is printed.
PRINTING = ("pucore._core.display", "pucore.reports.notebook")
IMPORTS = [(m, target) for m in TREES for target in imported(m) if (m, target) != PRINTING]


def layer(module):
    package, folder, *_ = *module.split("."), ""
    return LAYERS.index(folder) if package == "pucore" and folder in LAYERS else None


def test_every_module_of_the_library_is_in_a_layer_but_its_front_door():
    loose = {module for module in TREES if module.startswith("pucore") and layer(module) is None}
    assert loose == {"pucore", "pucore._api", "pucore.interrupt"}


def test_each_folder_imports_only_those_above_it():
    wrong = [
        (module, target)
        for module, target in IMPORTS
        if layer(module) is not None and target.startswith("pucore")
        if layer(target) is None or layer(target) > layer(module)
    ]
    assert wrong == []


def test_statistics_know_nothing_of_files_or_tables():
    barred = ("pucore.tables", "pucore._core.files", "pathlib", "sqlite3")
    inside = [pair for pair in IMPORTS if pair[0].startswith(("pucore.review", "pucore.metrics"))]
    assert [pair for pair in inside if pair[1].startswith(barred)] == []


def test_the_library_knows_no_dashboard_and_the_dashboard_no_command_line():
    barred = {
        "pucore": ("dashboard", "streamlit"),
        "dashboard": ("pucore.cli",),
    }
    assert [pair for pair in IMPORTS if pair[1].startswith(barred[pair[0].split(".")[0]])] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: {t for m, t in IMPORTS if m == module and t in TREES} for module in TREES}
    assert set(TopologicalSorter(graph).static_order()) == set(TREES)


def test_private_methods_are_called_only_by_their_own_class():
    namedtuple = ("_asdict", "_replace")
    calls = [
        f"{module}: {ast.unparse(node.func)}"
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if node.func.attr.startswith("_") and not node.func.attr.startswith("__")
        if node.func.attr not in namedtuple
        if ast.unparse(node.func.value) not in ("self", "super()", "cls", "os")
    ]
    assert calls == []


def test_a_class_name_has_one_meaning():
    names = Counter(
        node.name
        for tree in TREES.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_the_launcher_can_set_thread_limits_before_numpy_loads():
    program = "import sys, dashboard.launcher; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0


def test_every_menu_whose_options_can_change_takes_them_from_the_state():
    """``state.menu`` keeps the browser's choice and the server's the same."""
    menus = {"selectbox", "multiselect", "radio", "pills", "segmented_control", "select_slider"}

    constant = {"list", "offered", "control", "options", "titles", "lesson", "parts"}

    def fixed(options):
        names = {node.id for node in ast.walk(options) if isinstance(node, ast.Name)}
        return all(name.isupper() for name in names - constant)

    changing = [
        f"{module}: {ast.unparse(node)[:60]}"
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in menus
        if module.startswith("dashboard") and len(node.args) > 1 and not fixed(node.args[1])
    ]
    assert changing == []


def test_every_control_takes_its_key_from_the_state_that_outlives_it():
    controls = {"slider", "selectbox", "multiselect", "radio", "toggle", "checkbox", "pills"}
    controls |= {"number_input", "text_input", "segmented_control", "select_slider"}
    forgetful = [
        f"{module}: {ast.unparse(node)[:50]}"
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in controls
        if module.startswith("dashboard") and all(word.arg for word in node.keywords)
    ]
    assert forgetful == []

"""Imports point one way, as the map in docs/code.md says, and the light parts stay light."""

import ast
import graphlib
import importlib.metadata
import importlib.util
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports():
    """For each module, the others that it imports."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in ROOT.glob("bvlab/**/*.py")
    }
    graph = {}
    for own, path in paths.items():
        tree = ast.parse(path.read_text(encoding="utf-8"))
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef) and node.name == "plot":
                node.body = []
        graph[own] = {
            name if (name := f"{node.module}.{alias.name}") in paths else node.module
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom) and node.module.startswith("bvlab")
            for alias in node.names
        } - {own, "bvlab"}
    return {name: used for name, used in graph.items() if name not in ("bvlab", "bvlab.__main__")}


def test_layers():
    text = (ROOT / "docs/code.md").read_text(encoding="utf-8").split("## Layers")[1]
    rows = [line.split("|")[2] for line in text.split("## ")[0].splitlines() if line[:2] == "| "]
    layer = {name: i for i, row in enumerate(rows) for name in re.findall(r"`([\w.]+)`", row)}

    def part(module):
        names = module.split(".")[1:]
        return ".".join(names[: 2 if names[0] == "teach" else 1])

    graph = defaultdict(set)
    for module, used in imports().items():
        graph[part(module)] |= set(map(part, used)) - {part(module)}
    assert set(layer) == set(graph) - {"teach"}
    assert not [(a, b) for a, used in graph.items() for b in used if layer[b] > layer[a]]
    graphlib.TopologicalSorter(graph).prepare()  # raises on a circle


def test_no_circle_among_modules():
    assert len(list(graphlib.TopologicalSorter(imports()).static_order())) > 100


def test_modules_that_are_named_in_strings_exist():
    source = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("bvlab/**/*.py"))
    named = set(re.findall(r"""(?:"|-m )(bvlab(?:\.[a-z_]+)+)\.?[" ]""", source))
    assert {"bvlab.models", "bvlab.teach.gradescope", "bvlab.course.runner.worker"} <= named
    assert not [name for name in named if not importlib.util.find_spec(name)]


def test_what_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    required = [*project["dependencies"], *project["optional-dependencies"]["teach"]]
    declared = {re.match(r"[\w-]+", line)[0] for line in required}
    imported = {
        name.partition(".")[0]
        for path in ROOT.glob("bvlab/**/*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in ([node.module] if hasattr(node, "module") else [a.name for a in node.names])
    } - {"bvlab", *sys.stdlib_module_names}
    homes = importlib.metadata.packages_distributions()
    assert not [
        name
        for name in imported
        if not declared & {home.lower().replace("_", "-") for home in homes.get(name, [name])}
    ]


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import bvlab", "numpy matplotlib ipywidgets numba pypandoc typst"),
        ("import bvlab.cli", "numpy nbformat"),
        ("import bvlab.teach.publishing.running.recorder", "nbformat sklearn"),
        ("import bvlab as bv; bv.check", "sklearn pandas matplotlib bvlab.teach"),
        (
            "import bvlab as bv; repr(bv.sweep(bv.Polynomial, [1, 2], bv.problems.cubic()))",
            "matplotlib ipywidgets numba bvlab.teach",
        ),
    ],
)
def test_what_is_not_loaded(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "bvlab" in loaded
    assert not set(loaded) & set(unwanted.split())


def test_every_public_name_loads():
    import bvlab

    for package in (bvlab, bvlab.explorers):
        assert all(getattr(package, name).__doc__ for name in package.__all__)

"""The package as it is shipped."""

import ast
import json
import runpy
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import jsonschema
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT, SAMPLE_DOCS, generate, saved

# Each part may import those on the lines below it, and no other.
LAYERS = [
    {"synth_eval.pytest_plugin"},
    {"synth_eval.testing.start"},
    {"synth_eval.cli"},
    {"synth_eval"},
    {"synth.__main__"},
    {"synth.cli"},
    {"synth", "synth.report"},
    {"synth.generate", "synth.review"},
    {"synth.dataset", "synth.cluster"},
    {"synth.ingest"},
    {"synth.llm"},
    {"synth.observer", "synth.sync"},
    {"synth.model"},
    {"synth.errors"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def test_the_schemas_are_current():
    expected = runpy.run_path(str(ROOT / "schemas" / "generate.py"))["schemas"]()
    assert {file.name: file.read_text() for file in (ROOT / "schemas").glob("*.json")} == expected, "run: make schemas"


def test_what_is_written_fits_its_schema(standin, docs):
    summary = generate(standin, docs, 5).json
    written = {"generate-summary": [summary], "golden": saved(), "journal-entry": saved(".synth/goldens.jsonl.journal")}
    for name, records in written.items():
        validator = jsonschema.Draft202012Validator(json.loads((ROOT / "schemas" / f"{name}.schema.json").read_bytes()))
        assert records
        assert all(map(validator.is_valid, records))


def source_imports():
    """Each module of the package with each name that it imports, in a function or for typing too."""
    for package in (ROOT / "synth", ROOT / "evaluation" / "synth_eval"):
        for file in package.rglob("*.py"):
            module = ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from ((module, alias.name) for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    assert not node.level, f"{module} has a relative import"
                    yield module, node.module


def part_of(module):
    """A new part of `synth` is no part of its public face, so it needs a layer of its own."""
    holders = (part for part in DEPTH if f"{module}.".startswith(f"{part}.") and part != "synth")
    return max(holders, key=len, default=module)


def test_imports_point_one_way():
    pairs = [(module, name) for module, name in source_imports() if name.partition(".")[0] in DEPTH]
    parts = {(module, name): (part_of(module), part_of(name)) for module, name in pairs}
    assert {own for own, _ in parts.values()} <= DEPTH.keys(), "give each new part its layer"
    assert [pair for pair, (own, other) in parts.items() if own != other and DEPTH[other] <= DEPTH[own]] == []


def test_the_dependencies_are_what_the_source_imports():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for extra, lines in project["optional-dependencies"].items() if extra != "dev" for line in lines]
    declared = {canonicalize_name(Requirement(line).name) for line in [*project["dependencies"], *extras]}
    outside = {name.partition(".")[0] for _, name in source_imports()} - sys.stdlib_module_names - DEPTH.keys()
    homes = packages_distributions()
    imported = {canonicalize_name(homes[name][0]) for name in outside}
    assert imported == declared - {"pytest-xdist"}  # which pytest loads


def test_the_built_wheel_generates_goldens_away_from_the_checkout(standin, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("site")
    program = "import sys; sys.path.insert(0, 'site'); import synth.cli.main as cli; print(cli.__file__); cli.main()"
    command = [sys.executable, "-c", program, "generate", SAMPLE_DOCS, "-n", "3", "--model", standin.model]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert Path(done.stdout.splitlines()[0]).resolve().is_relative_to(tmp_path.resolve())
    assert len(saved()) == 3

"""The package as it is shipped."""

import ast
import json
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import jsonschema
from support import ROOT, SAMPLE_DOCS, generate, saved

LAYERS = {
    "model": 0,
    "llm": 1,
    "cluster": 3,
    "ingest": 2,
    "dataset": 3,
    "generate": 4,
    "review": 4,
    "report": 5,
    "cli": 6,
}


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


def test_imports_point_one_way():
    for package, layer in LAYERS.items():
        for file in (ROOT / "synth" / package).rglob("*.py"):
            modules = [
                node.module for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ImportFrom)
            ]
            imported = {module.split(".")[1] for module in modules if module.startswith("synth.")}
            assert all(LAYERS.get(name, 0) <= layer for name in imported), file


def test_the_built_wheel_generates_goldens_away_from_the_checkout(standin, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("site")
    program = "import sys; sys.path.insert(0, 'site'); import synth.cli.main as cli; print(cli.__file__); cli.main()"
    command = [sys.executable, "-c", program, "generate", SAMPLE_DOCS, "-n", "3", "--model", standin.model]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert Path(done.stdout.splitlines()[0]).resolve().is_relative_to(tmp_path.resolve())
    assert len(saved()) == 3

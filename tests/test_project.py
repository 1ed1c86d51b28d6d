"""The docs and the layers stay true."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"errors", "notes", "progress", "tables", "stats", "study", "annotation"},
    {"rhythm", "ordering", "enrichment", "quality", "internal_time"},
    {"sources", "simulation"},
    {"evaluation"},
    {"plots", "report", "figures"},
    {"workflow", "launcher", "__init__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def test_packages_import_only_from_their_layer_and_those_above():
    library = ROOT / "src" / "circaflow"
    for path in library.rglob("*.py"):
        own = LEVEL[path.relative_to(library).parts[0].removesuffix(".py")]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                top, _, rest = node.module.partition(".")
                assert top != "snakemake", path
                if top == "circaflow" and rest:
                    assert LEVEL[rest.partition(".")[0]] <= own, (path, node.module)


def test_the_code_on_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL
    ):
        exec(block, names)
    assert names["changed"]["peak_shift"].median() == pytest.approx(6, abs=0.5)
    assert names["result"].verdict == "ordered"


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("config/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
                ]
                assert anchor in slugs, (page.name, path, anchor)

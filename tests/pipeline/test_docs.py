import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.DOTALL)


def test_the_example_attack_runs(xsteal, monkeypatch):
    (xsteal.folder / "noisy.py").write_text(blocks("python")[0])
    (xsteal.folder / "mine/attack").mkdir(parents=True)
    (xsteal.folder / "mine/attack/noisy.yaml").write_text(blocks("yaml")[0])
    monkeypatch.syspath_prepend(xsteal.folder)
    assert xsteal("--config-dir=mine", "attack=noisy", "attack.p_flip=0.05") == 0
    assert xsteal.record()["n_train"] == xsteal.record()["queries"] == 14


def test_the_notebook_example_runs():
    names = {}
    exec(blocks("python")[1], names)
    assert len(names["stolen"]) == 140


def test_the_records_page_names_every_field(xsteal):
    xsteal("budget.samples=1.5", "defense=label_noise")
    named = set(re.findall(r"`(\w+)`", (ROOT / "docs/records.md").read_text()))
    assert {name for name in xsteal.record() if not name.startswith("config.")} <= named


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"

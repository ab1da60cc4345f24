"""The manual's links, and the tests and statuses that it names, exist."""

import re

from support.machine import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [
        (page, path, anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text())
    ]
    assert links
    for page, path, anchor in links:
        target = page.parent / (path or page.name)
        assert target.exists(), f"{page.name}: {path}"
        assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


def test_each_security_claim_names_a_test_that_exists():
    named = re.findall(r"`(\w+): (\w+)`", (ROOT / "SECURITY.md").read_text())
    assert named
    for file, test in named:
        assert f"def test_{test}(" in (ROOT / f"tests/e2e/test_{file}.py").read_text(), test


def test_every_status_is_documented_with_its_number():
    declared = re.findall(
        r"CLPACK_ERROR_(\w+) = (\d+)", (ROOT / "include/clpack/clpack.h").read_text()
    )
    documented = re.findall(r"^\| `(\w+)` \| (\d+) \|", (ROOT / "docs/errors.md").read_text(), re.M)
    assert declared
    assert declared == documented

"""The HTML in headless Chromium. A script added to the page plays the reader."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest

import cpsolve
from tests.explain.report.reading import HOSTILE, hostile_puzzle

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--window-size=1000,800"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
pytestmark = pytest.mark.skipif(BROWSER is None, reason="no Chromium on the PATH")

WATCH = """<script>
const trouble = [];
window.onerror = window.alert = (message) => trouble.push(String(message));
</script>"""
READ_EVERY_PLAN = """<pre id="seen"></pre><script>
const get = (id) => document.getElementById(id);
const look = () => ({
  move: get("move").textContent,
  drawing: get("drawing").innerText,
  lit: [...document.querySelectorAll(".lit > title")].map((title) => title.textContent),
  colour: getComputedStyle(document.querySelector(".lit > path")).fill,
  trail: document.querySelectorAll(".edge.visited").length,
});
const plans = [...get("plan").options].map((option) => {
  option.selected = true;
  get("plan").dispatchEvent(new Event("change"));
  const steps = [look()];
  while (!get("next").disabled) { get("next").click(); steps.push(look()); }
  return steps;
});
get("back").click();
const spill = document.documentElement.scrollWidth - document.documentElement.clientWidth;
get("seen").textContent = JSON.stringify({ plans, back: look(), trouble, spill });
</script>"""


def browse(tmp_path, html, *flags):
    page = tmp_path / "report.html"
    page.write_text(html, encoding="utf-8")
    command = [BROWSER, *FLAGS, f"--user-data-dir={tmp_path / 'profile'}", *flags, page.as_uri()]
    return subprocess.run(command, capture_output=True, check=True, timeout=90).stdout.decode()


def read(tmp_path, report):
    html = report.to_html().replace("<head>", "<head>" + WATCH) + READ_EVERY_PLAN
    seen = re.search(r'<pre id="seen">(.*?)</pre>', browse(tmp_path, html, "--dump-dom"), re.S)
    return json.loads(unescape(seen[1]))


def test_a_reader_steps_through_each_plan(tmp_path):
    report = cpsolve.report(cpsolve.load("water-jug"), all=True)
    seen = read(tmp_path, report)
    assert (seen["trouble"], seen["spill"], len(seen["plans"])) == ([], 0, 16)
    for steps, plan in zip(seen["plans"], report.result.plans, strict=True):
        assert [step["move"] for step in steps] == ["", *plan.moves]
        assert [step["lit"] for step in steps] == [[f"jug={s['jug']}"] for s in plan.states]
        assert {step["colour"] for step in steps} == {"rgb(253, 224, 71)"}
        assert steps[-1]["drawing"].split() == ["0/3", "4/5", "4/8"]
    assert [step["trail"] for step in seen["plans"][0]] == list(range(8))
    assert seen["back"] == seen["plans"][-1][-2]


def test_hostile_names_run_nothing(tmp_path):
    text = " ".join(HOSTILE) + " <!-- <img src=x onerror=alert(2)>"
    seen = read(tmp_path, cpsolve.report(hostile_puzzle(text), lang="zh", description=text))
    assert seen["trouble"] == []
    last = seen["plans"][0][-1]
    assert (last["move"], last["drawing"]) == (text, f"{text}\n2")


def test_a_classic_prints_on_a_few_pages(tmp_path):
    html = cpsolve.report(cpsolve.load("missionaries")).to_html()
    browse(tmp_path, html, f"--print-to-pdf={tmp_path / 'report.pdf'}")
    pages = re.findall(rb"/Type\s*/Page\b", (tmp_path / "report.pdf").read_bytes())
    assert 2 <= len(pages) <= 6

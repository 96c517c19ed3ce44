"""Follows each page of the manual from top to bottom: its commands, its Python and its TOML."""

import argparse
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from benchmarks.processes import WALLSCAN
from compiler.thesis.recipe import thesis_recipe
from compiler.training.recipe import read_recipe
from edge.model.targets import host_target
from protocol.address import DEFAULT_ADDRESS
from wallscan.cli import build_parser, main

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
EXAMPLE = re.compile(
    r"^```(?P<language>python|toml)\n(?P<code>(?s:.*?))^```"
    r"|^    (?:(?P<machine>\w+)> )?(?P<command>(?:wallscan|\S*python) .*)",
    re.MULTILINE,
)
BENCHMARK = re.compile(r"python (?:-m )?benchmarks[/.](\w+)(?:\.py)?( [^`#\n]*)?")

ONLY_PARSED = {
    "--photos photos/": "trains for minutes or hours",
    "--scheduler": "needs the office's cluster; tests/handover/test_archive.py starts its own",
    "--listen 0.0.0.0": "would open a port to the network",
    "--to 192.168.": "needs a second machine",
}
NOT_RUN = {"run.py": "installs the project; CI runs it, and .ci/installed.py the demo"}
STAND_INS = {"E:\\": "stick", "windows-x86_64": host_target(), "WALLS": "walls"}
"""For what only the reader has. Daemons also get a free port, and each machine its own keys."""

TOML_USES = {
    "detect": lambda: main(["detect", "walls", "--prior", "heights.toml"]) == 0,
    "export": lambda: (
        main(["export", "job.sqlite", "--out", "a.dxf", "--cables", "--zones", "export.toml"]) == 0
    ),
    "thesis": lambda: thesis_recipe(read_recipe("thesis.toml")).forest.trees == 64,
}


class Reader(ExitStack):
    """What runs until Ctrl-C gets a terminal of its own, which is closed at the end of the page."""

    address = None

    def start(self, *words):
        """Returns its output."""
        process = self.enter_context(subprocess.Popen([*WALLSCAN, *words], stdout=subprocess.PIPE, text=True))
        self.callback(process.kill)
        return process.stdout

    def serve(self, *options):
        said = self.start("serve", *options, "--listen", "127.0.0.1:0", "--keys", "laptop.json").readline()
        self.address = re.match(r"Listening on (\S+)\.", said)[1]

    def type(self, line, machine):
        words = [STAND_INS.get(word, word) for word in shlex.split(line, comments=True, posix=False)[1:]]
        build_parser().parse_args(words)
        if any(part in line for part in ONLY_PARSED):
            return
        keys, port = ["--keys", f"{machine}.json"], ["--listen", "127.0.0.1:0"]
        more = {
            "doctor": port,
            "site": [*port, *keys, "--once"],
            "send": [*keys, "--to", self.address],
            "monitor": [*keys, "--to", self.address],
            "pair": keys,
        }
        words += more.get(words[0], [])
        if words[0] == "serve":
            self.serve(*words[1:])
        elif words[0] == "monitor":
            assert any(said.startswith("Watching job.sqlite") for said in self.start(*words))
        elif words[0] == "review":
            address = self.start(*words, "--no-browser").readline().strip()
            with build_opener(ProxyHandler({})).open(f"{address}walls") as answer:
                assert b"wall.jpg" in answer.read()
        else:
            assert main(words) == 0, line

    def execute(self, code, names):
        if DEFAULT_ADDRESS in code:
            if not self.address:
                self.serve()
            code = code.replace(DEFAULT_ADDRESS, self.address)
        exec(code, names)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if EXAMPLE.search(text)])
def test_a_page_can_be_followed(page, props, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(props, tmp_path / "job"))
    monkeypatch.setattr("protocol.link.default_keys_path", lambda: Path("laptop.json"))
    if page == "scans":
        shutil.rmtree("kitchen")  # which this page makes
    names = {}
    with Reader() as reader:
        for language, code, machine, line in (found.groups() for found in EXAMPLE.finditer(PAGES[page])):
            if language == "python":
                reader.execute(code, names)
            elif language == "toml":
                Path("heights.toml" if page == "detect" else f"{page}.toml").write_text(code)
                assert TOML_USES[page]()
            elif line.startswith("wallscan"):
                reader.type(line, machine or "laptop")
            else:
                assert BENCHMARK.search(line) or line.split()[1] in NOT_RUN


@pytest.mark.parametrize(("script", "words"), sorted(set(BENCHMARK.findall("\n".join(PAGES.values())))))
def test_a_benchmark_takes_the_arguments_that_the_manual_gives(script, words, monkeypatch):
    """They run for minutes, on data that is not in the repository."""

    def parse_and_stop(parser):
        parse(parser)
        sys.exit("parsed")

    path, parse = ROOT / "benchmarks" / f"{script}.py", argparse.ArgumentParser.parse_args
    if "parse_args()" not in path.read_text("utf-8"):
        assert not words.strip()
        return
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    monkeypatch.setattr(sys, "argv", [script, *re.sub(r"[][]", "", words).split()])
    with pytest.raises(SystemExit, match="parsed"):
        runpy.run_path(str(path), run_name="__main__")

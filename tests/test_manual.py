"""Runs the manual's examples, each page from top to bottom in a home folder of its own.

`~/Music` holds the composer's tracks and has been scanned. In `sh` and `console` blocks, the lines
that call `tunekin` run; `python` blocks run; a block with `title="NAME"` is saved under that name.
A block under `<!-- not run: WHY -->`, and `tunekin serve`, are only parsed.
"""

import glob
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from tunekin import Library
from tunekin.cli import COMMANDS, build

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^(<!-- not run: .*\n+)?```(\w*)(?: title="(.+)")?\n((?s:.*?))^```$', re.M)
CALL = {"sh": r"^tunekin (.*)", "console": r"^\$ tunekin (.*)"}


def calls(language, text):
    """Each call's arguments as a shell would pass them, and the file that takes its output."""
    for line in re.findall(CALL[language], text.replace("\\\n", " "), re.M):
        words = shlex.split(line, comments=True)
        end = next((i for i, word in enumerate(words) if word in ("|", ">")), len(words))
        expanded = map(os.path.expanduser, words[:end])
        arguments = [match for word in expanded for match in sorted(glob.glob(word)) or [word]]  # noqa: PTH207
        yield arguments, words[end + 1] if words[end : end + 1] == [">"] else None


def command_named(name):
    command = get_command(build([name]))
    for word in name.split():
        command = command.commands[word]
    return command


def options(command):
    return {option for one in command.params for option in (*one.opts, *one.secondary_opts)}


def check_exists(arguments):
    [name] = [name for name in COMMANDS if arguments[: len(name.split())] == name.split()]
    used = {word.partition("=")[0] for word in arguments if word.startswith("--")}
    assert used <= options(command_named(name)) | {"--help"}, arguments


@pytest.fixture
def home(inline_workers, music, library, tmp_path, monkeypatch):
    home = tmp_path.resolve() / "home"
    shutil.copytree(music, home / "Music")
    library.scan(home / "Music", jobs=1)
    library.forget(music)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("TUNEKIN_LIBRARY", str(library.folder))
    monkeypatch.chdir(home)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_examples(page, request, run_cli):
    namespace = {}
    for not_run, language, title, text in BLOCK.findall(page.read_text("utf-8")):
        if title or language in (*CALL, "python"):
            request.getfixturevalue("home")
        if title:
            Path(title).write_text(text, "utf-8")
        elif language == "python":
            code = compile(text, page.name, "exec")
            if not not_run:
                exec(code, namespace)
        elif language in CALL:
            for arguments, output in calls(language, text):
                if not_run or arguments[0] == "serve":
                    check_exists(arguments)
                    continue
                result = run_cli(*arguments)
                assert result.code == 0, (arguments, result.err)
                if output:
                    Path(output).write_text(result.out, "utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    """If this fails, `python docs/commands.py` may be all that is needed."""
    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    section = reference.partition(f"\n## {name}\n")[2].partition("\n## ")[0]
    command = command_named(name)
    assert f"tunekin {name}" in command.help, "it needs an example"
    assert all(parameter.help for parameter in command.params)
    dashed = {option for option in options(command) if option.startswith("-")}
    assert section
    assert dashed <= set(re.findall(r"-[\w-]+", section))


def test_every_method_of_the_library_is_documented():
    reference = (ROOT / "docs/python.md").read_text("utf-8")
    assert [name for name in vars(Library) if name[0] != "_" and f"`{name}(" not in reference] == []


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken, "\n".join(broken)

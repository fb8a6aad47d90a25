"""Writes the command reference from the commands' own help: `python docs/commands.py`."""

import inspect
import re
from enum import EnumType
from pathlib import Path
from typing import get_type_hints

from typer.main import get_command

from tunekin.cli import COMMANDS, build

SHARED = ("--library", "--json")
INTRODUCTION = """# Commands

`python docs/commands.py` writes this page from what `tunekin COMMAND --help` prints.

- **TRACK** is a path, in the library or not, or words from artist and title. Words that match
  several tracks list them.
- **`--library DIR`** names the library's folder. Without it, that is `TUNEKIN_LIBRARY`, else your
  [user data folder](storage.md#the-folder).
- **`--json`** prints the result as JSON; rows are a top-level list of objects. Results go to
  stdout, and progress and messages to stderr.
- **Exit status** is 0 on success, 1 on failure, 2 on wrong usage and 130 after Ctrl-C. A scan that
  skipped some files succeeds; one that could read none of the files it tried fails.
"""


def section(name: str) -> str:
    command = get_command(build([name]))
    for word in name.split():
        command = command.commands[word]
    usage, rows = ["tunekin", name], []
    for parameter in command.params:
        if parameter.opts[0] in SHARED:
            usage.append("[--json]" if parameter.opts[0] == "--json" else "[--library DIR]")
            continue
        spelled = parameter.metavar or parameter.name.upper()
        if parameter.param_type_name == "option":
            hint = get_type_hints(inspect.unwrap(command.callback))[parameter.name]
            choices = list(hint) if isinstance(hint, EnumType) else []
            value = "" if parameter.is_flag else " " + ("|".join(choices) or spelled)
            spelled = ", ".join(parameter.opts + parameter.secondary_opts) + value
            usage += [] if "[OPTIONS]" in usage else ["[OPTIONS]"]
        else:
            usage.append(spelled)
        default = f" Default: {parameter.default}." if parameter.default else ""
        cells = f"`{spelled}`", (parameter.help or "") + default
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    text = inspect.cleandoc(command.help).replace("\b\n", "")
    text = re.sub(r"(?m)^(Examples?:)? *(tunekin .*)$", r"\1 `\2`", text)
    table = "\n".join(["| Argument | Means |", "| --- | --- |", *rows]) if rows else ""
    return "\n\n".join(filter(None, [f"## {name}", f"`{' '.join(usage)}`", text, table])) + "\n"


if __name__ == "__main__":
    page = "\n".join([INTRODUCTION, *map(section, COMMANDS)])
    Path(__file__).with_suffix(".md").write_text(page, "utf-8")

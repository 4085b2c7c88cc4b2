"""Times the Python call that does a command's work. Usage: time_call.py FUNCTION ARGUMENTS..."""

import inspect
import keyword
import sys
import time
import warnings
from typing import Any

import rloracle


def call_of(function: str, words: list[str]) -> tuple[list[str], dict[str, Any]]:
    """The command's arguments as the function takes them."""
    positional: list[str] = []
    options: dict[str, Any] = {}
    name = None
    for word in words:
        if word.startswith("--"):
            name = word[2:].replace("-", "_")
            name += "_" * keyword.iskeyword(name)
            options[name] = True
        elif name:
            options[name], name = int(word) if word.isdigit() else word, None
        else:
            positional.append(word)
    if function == "sample":
        del options["out"]  # it returns an array
    if "check" in options:
        positional.append(options.pop("check"))
    if {"threads", "options"} & set(inspect.signature(getattr(rloracle, function)).parameters):
        options["threads"] = 1
    return positional, options


def main(function: str, *words: str) -> None:
    warnings.simplefilter("ignore", rloracle.Notice)
    positional, options = call_of(function, list(words))
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.1:
        start = time.process_time()
        getattr(rloracle, function)(*positional, **options)
        times.append(time.process_time() - start)
    print(min(times), file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])

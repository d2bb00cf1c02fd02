"""Mistakes on the command line, told like any other bad input: one line with the remedy."""

from argparse import ArgumentParser, Namespace
from typing import NoReturn

from diav.core.errors import DiavError


class Parser(ArgumentParser):
    """Raises `DiavError` where argparse would print the whole usage and exit."""

    def error(self, message: str) -> NoReturn:
        raise DiavError(f"{message.removeprefix('argument ')}. See `{self.prog} --help`.")

    def parse_command(self, words: list[str]) -> Namespace:
        """The arguments of a command, whose own parser is their `parser`."""
        arguments, strangers = self.parse_known_args(words)
        if strangers:
            from difflib import get_close_matches

            command, word = arguments.parser, strangers[0].partition("=")[0]
            if not word.startswith("-"):
                command.error(f"{strangers[0]!r} is one word too many. Put quotes around a name with spaces")
            flags = [flag for action in command._actions for flag in action.option_strings]
            hint = "".join(f" (did you mean {near}?)" for near in get_close_matches(word, flags, 1, 0.8))
            whose = " for this learner" * ("--learner" in flags and not hint)
            command.error(f"there is no option {word!r}{whose}{hint}")
        return arguments

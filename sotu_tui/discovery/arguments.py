"""Tells a value that a request passes to a tool from the words around it, by its shape."""

import re

# Each shape with the word that a tool which takes such a value would use for it, if there is one.
_SHAPES = {
    "url": r"[a-z][a-z0-9+]*://\S | www\.\w | localhost\b | git@"
    r"| [\w.-]+\.(?:com|org|net|io|dev|edu|gov)(?:[/:]|$)",
    "email": r"[\w.+-]+@[\w-]+\.\w",
    "file": r"(?!\.net$) (?:[\w~*./\\:-]*[\w*/\\])? \.[a-z][a-z0-9]{1,4}$",
    "path": r"(?:~|\.{1,2})?/\w | [A-Za-z]:\\ | [\w./-]+/$",
    "other": r"[@\#]\w | [\w.-]*[a-z0-9]/[\w.-] | [a-z]+(?:-[a-z]+)*-[a-z]*\d | \w+=\S",
}
_ARGUMENT = re.compile("|".join(f"(?P<{kind}>{shape})" for kind, shape in _SHAPES.items()), re.VERBOSE)
_LONGEST_READ = 300
_TRANSPORTS = ("http", "https", "ftp", "ftps", "sftp", "ws", "wss", "ssh", "git")


def argument_kind(text: str) -> str | None:
    """`url`, `email`, `file` or `path`; "" for another value, such as `acme/web`; None for a word.

    A scheme that names a system, such as `s3` or `redis`, is the kind of its URL.
    """
    found = None if text.isalpha() else _ARGUMENT.match(text[:_LONGEST_READ])
    if found is None:
        return None
    scheme, has_scheme, _ = found[0].partition("://")
    if has_scheme and (system := scheme.partition("+")[0]) not in _TRANSPORTS:
        return system
    return "" if found.lastgroup == "other" else found.lastgroup

"""The tools or memories whose rank the user follows while rewording a query."""

MOST_FOLLOWED = 8


def following(followed: tuple[str, ...], name: str) -> tuple[str, ...]:
    return (*(other for other in followed if other != name), name)[-MOST_FOLLOWED:]


def is_another_query(before: str, after: str) -> bool:
    """The box was cleared, or a paste or a recall replaced most of its words."""
    if len(after.strip()) <= 1:
        return True
    if after.startswith(before) or before.startswith(after):
        return False
    old, new = set(before.casefold().split()), set(after.casefold().split())
    is_one_key = abs(len(after) - len(before)) == 1 and len(new - old) <= 2 and len(old - new) <= 2
    return not is_one_key and 2 * len(old & new) < min(len(old), len(new))

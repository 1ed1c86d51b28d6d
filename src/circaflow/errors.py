"""The error that users see, and the phrases that its messages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user can mend. The message names the place and the remedy."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items for a message.

    >>> listing("abc", most=2)
    "'a', 'b' and 1 more"
    """
    texts = [str(item) for item in items]
    shown = ", ".join(repr(text[:60]) for text in texts[:most])
    return f"{shown} and {len(texts) - most} more" if len(texts) > most else shown


def suggestion(word: object, choices: Iterable[object]) -> str:
    """Name the nearest choice to a mistyped word, or else the choices.

    >>> suggestion("studys", ["studies", "seed"])
    "Did you mean 'studies'?"
    """
    by_folded = {str(choice).casefold(): str(choice) for choice in choices}
    close = get_close_matches(str(word).casefold(), by_folded, n=1)
    if close:
        return f"Did you mean {by_folded[close[0]]!r}?"
    return f"Choose from {listing(by_folded.values(), most=30)}."


@contextmanager
def located(*places: object) -> Iterator[None]:
    """Name the files that an error is about, unless it does so itself."""
    try:
        yield
    except InputError as error:
        named = [str(place) for place in places if place]
        if not named or any(place in str(error) for place in named):
            raise
        raise InputError(f"{' and '.join(named)}: {error}") from None

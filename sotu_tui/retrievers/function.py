"""A plain Python function as a retriever, in this process."""

import asyncio
import inspect
import threading
import traceback
from collections.abc import AsyncIterable, Callable, Mapping
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Item, Request
from sotu_tui.retrievers.catalog_file import CatalogFile
from sotu_tui.retrievers.outside import OutsideRetriever
from sotu_tui.retrievers.replies import CallFailed, Returned, parse_reply, request_payload

_OPTIONS = ("k", "mode", "history", "filters")
_MEND = "Wrap it in a function that takes the query, and any of k, mode, history, filters and catalog"


class FunctionCaller:
    """Calls a function, plain or async, with the query and with those options that it accepts."""

    def __init__(self, function: Callable[..., Any], catalog: str = "") -> None:
        """`catalog` is a file's path, for a function that has a parameter of that name."""
        self._function = function
        self._options, self._query_by_name = _read_signature(function, has_catalog=bool(catalog))
        self._catalog = catalog
        self.reads_catalog = "catalog" in self._options
        self._needs_filters = "filters" in self._options and _requires(function, "filters")
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def __call__(self, payload: Mapping[str, Any]) -> list[Returned]:
        given = {"catalog": self._catalog, **({"filters": {}} if self._needs_filters else {}), **payload}
        options = {name: given[name] for name in self._options if name in given}
        try:
            if self._query_by_name:
                reply = self._function(query=payload["query"], **options)
            else:
                reply = self._function(payload["query"], **options)
            if inspect.isawaitable(reply) or isinstance(reply, AsyncIterable):
                reply = asyncio.run_coroutine_threadsafe(_awaited(reply), self._running_loop()).result()
            return parse_reply(reply)
        except CallFailed:
            raise
        except (Exception, SystemExit) as error:
            raise CallFailed(describe(error), retry=True) from None

    def close(self) -> None:
        with self._lock:
            if self._loop is not None:
                self._loop.call_soon_threadsafe(self._loop.stop)
                self._loop = None

    def _running_loop(self) -> asyncio.AbstractEventLoop:
        """One loop for every call, as async clients need, and apart from any loop of the caller's."""
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=_run_and_close, args=(self._loop,), daemon=True).start()
            return self._loop


class FunctionRetriever(OutsideRetriever):
    def __init__(
        self,
        function: Callable[..., Any],
        *,
        items: Mapping[str, Item] | None = None,
        catalog: CatalogFile | None = None,
    ) -> None:
        name = getattr(function, "__name__", type(function).__name__)
        super().__init__(name, items=items)
        self._given = catalog if _has_catalog_parameter(function) else None
        self._caller = FunctionCaller(function, str(self._given.path()) if self._given else "")

    def _call(self, request: Request) -> list[Returned]:
        return self._caller(request_payload(request))

    def close(self) -> None:
        super().close()
        self._caller.close()
        if self._given:
            self._given.remove()


def describe(error: BaseException) -> str:
    """An exception, and the last line of the user's own code that it passed through."""
    ours = Path(__file__).parent
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).parent != ours and not frame.filename.startswith("<")
    ]
    libraries = (str(Path(inspect.__file__).parent), "-packages/")
    own = [frame for frame in frames if not any(part in frame.filename for part in libraries)]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}".removesuffix(": ") + place


def _read_signature(function: Callable[..., Any], *, has_catalog: bool) -> tuple[tuple[str, ...], bool]:
    """The options that it accepts, and whether it takes the query only by name."""
    if not callable(function):
        raise InputError(f"The retriever is a {type(function).__name__}, not a function", mend=_MEND)
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return (), False
    parameters = signature.parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    options = tuple(name for name in _OPTIONS if takes_any or name in parameters)
    if (catalog := parameters.get("catalog")) is not None:  # never through **options, which get passed on
        if has_catalog:
            options += ("catalog",)
        elif catalog.default is catalog.empty:
            mend = "Name one with --catalog, or with catalog= from Python"
            raise InputError("The function takes a catalog, and there is none", mend=mend)
    by_name = "query" in parameters and parameters["query"].kind is not inspect.Parameter.POSITIONAL_ONLY
    try:
        signature.bind(
            *() if by_name else ("",), **dict.fromkeys((*options, "query") if by_name else options)
        )
    except TypeError as error:
        raise InputError(f"The function cannot be called with a query: {error}", mend=_MEND) from None
    return options, by_name


def _has_catalog_parameter(function: Callable[..., Any]) -> bool:
    try:
        return "catalog" in inspect.signature(function).parameters
    except (TypeError, ValueError):
        return False


def _requires(function: Callable[..., Any], name: str) -> bool:
    parameter = inspect.signature(function).parameters.get(name)
    return parameter is not None and parameter.default is parameter.empty


async def _awaited(reply: Any) -> Any:
    try:
        if inspect.isawaitable(reply):
            reply = await reply
        return [entry async for entry in reply] if isinstance(reply, AsyncIterable) else reply
    except SystemExit as error:  # it would stop the loop, and leave the caller waiting
        raise CallFailed(describe(error)) from None


def _run_and_close(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()

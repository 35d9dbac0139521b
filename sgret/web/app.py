"""The routes of the API, and the page's files."""

import hashlib
from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Header, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from sgret.errors import InputError, PictureError, SgretError, UnknownImageError
from sgret.index.images import exists
from sgret.index.pictures.opening import jpeg, load
from sgret.options import Scorer
from sgret.parallel import cores
from sgret.parsing.graph import Tuple, read_fields
from sgret.retrieval.graph_query import read_graph_query
from sgret.retrieval.options import Options
from sgret.retrieval.searcher import Searcher
from sgret.web.guard import Guard
from sgret.web.replies import Card, Details, Listing, Results

T = TypeVar("T")

_PAGE, _DEEPEST, _MOST_FACTS = 200, 10_000, 200
_SIDES = {"small": 480, "large": 1600}
_KEPT_THUMBNAILS = 2000
_STATUS = {UnknownImageError: 404, PictureError: 404, InputError: 400, SgretError: 503}

Count = Annotated[int, Query(ge=1, le=_PAGE, description="Images to return.")]
Facts = Annotated[
    list[str] | None,
    Query(max_length=_MOST_FACTS, description="Facts, such as `man, ride, horse`."),
]


def create_app(searcher: Searcher, hosts: Iterable[str] = (), show_paths: bool = False) -> FastAPI:
    """Return the page and the API. They answer to `localhost`, to IP addresses and to `hosts`."""
    app: FastAPI = FastAPIOffline(title="sgret", version=version("sgret"), redoc_url=None)
    # More threads than cores would only fight over the interpreter and hold more pictures.
    searching, decoding = CapacityLimiter(cores()), CapacityLimiter(cores())
    thumbnail = lru_cache(_KEPT_THUMBNAILS)(_shrunk)

    async def on_thread(request: Request, job: Callable[[], T], limiter: CapacityLimiter) -> T:
        async with limiter:
            if await request.is_disconnected():  # As when a user has typed on.
                raise HTTPException(408)
            return await to_thread.run_sync(job)

    @app.get("/api/search")
    async def search(
        request: Request,
        q: Annotated[str | None, Query(description="What the image shows.")] = None,
        like: Annotated[int | None, Query(description="In place of `q`, an image's id.")] = None,
        k: Count = 10,
        offset: Annotated[int, Query(ge=0, le=_DEEPEST, description="Hits to pass over.")] = 0,
        scorer: Scorer = "default",
        graph: Annotated[bool, Query(description="`q` is in graph notation.")] = False,
        strict: Annotated[bool, Query(description="Only images with every fact.")] = False,
        verbatim: Annotated[bool, Query(description="Search the text as typed.")] = False,
        require: Facts = None,
        exclude: Facts = None,
    ) -> Results:
        """Find images. `require` and `exclude` take facts of the query, as the reply lists them."""
        if (q is None) == (like is None):
            raise InputError("Give either `q` or `like`.")
        options = Options(
            k,
            scorer,
            strict,
            verbatim=verbatim,
            offset=offset,
            require=_read(require),
            exclude=_read(exclude),
        )

        def job() -> Results:
            if q is None:
                return Results.of(searcher.like(like or 0, options))
            return Results.of(
                next(searcher.answers([read_graph_query(q) if graph else q], options))
            )

        return await on_thread(request, job, searching)

    @app.get("/api/images")
    def images(k: Count = 10, offset: Annotated[int, Query(ge=0, le=1 << 40)] = 0) -> Listing:
        """List the images by name."""
        return Listing(searchable=searcher.size, images=[*map(Card.of, searcher.images(k, offset))])

    @app.get("/api/images/{id}")
    def image(id: int, lit: Facts = None) -> Details:
        """Give an image's descriptions and its graph, in which the facts `lit` stand out."""
        return Details.of_image(searcher.image(id), _read(lit), show_paths)

    jpegs: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}}}}

    @app.get("/api/images/{id}/picture", response_class=Response, responses=jpegs)
    async def picture(
        request: Request,
        id: int,
        size: Literal["small", "large"] = "small",
        if_none_match: Annotated[str | None, Header()] = None,
    ) -> Response:
        """Give the picture upright, as a JPEG of up to 480 or 1,600 pixels with no metadata."""

        def job() -> Response:
            if not (path := searcher.image(id).image.path) or not exists(path):
                raise PictureError("The picture is missing.")
            state = path.stat()
            stamp = ascii((path, state.st_size, state.st_mtime_ns, state.st_ctime_ns))
            headers = {"ETag": f'"{hashlib.sha256(stamp.encode()).hexdigest()[:32]}"'}
            if if_none_match == headers["ETag"]:
                return Response(status_code=304, headers=headers)
            data = (thumbnail if size == "small" else _shrunk)(path, _SIDES[size], stamp)
            return Response(data, media_type="image/jpeg", headers=headers)

        return await on_thread(request, job, decoding)

    @app.exception_handler(SgretError)
    def refuse(_: Request, error: SgretError) -> Response:
        status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
        hidden = status == 503 and not show_paths  # Such messages name folders.
        return JSONResponse(
            {"detail": "The index cannot be read." if hidden else str(error)}, status
        )

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, hosts=list(hosts))
    return app


def _read(facts: list[str] | None) -> tuple[Tuple, ...]:
    return tuple(fields[:3] for text in facts or () for fields in read_fields(text))[:_MOST_FACTS]


def _shrunk(path: Path, side: int, stamp: str) -> bytes:
    """Whatever the file holds, only its pixels are served. `stamp` is for the cache."""
    return jpeg(load(path, side))

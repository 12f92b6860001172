"""Who is calling, and which collections they get. A route has no other way to a collection than these."""

import unicodedata
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from builder import Builder, Collection
from builder.api.tokens import Tokens
from builder.store.tokens import Token

LOCAL = Token("local", writes=True, collections=None)
"""Whoever reaches a private server before any token has been issued."""

_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_bearer = HTTPBearer(auto_error=False, description="From `ontobuild token create`.")


async def _deployment(request: Request) -> Builder:
    builder: Builder = request.app.state.builder
    return builder


Deployment = Annotated[Builder, Depends(_deployment)]
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def authenticate(request: Request, builder: Deployment, credentials: Credentials) -> Token:
    tokens = Tokens(builder)
    if "authorization" in request.headers:
        if credentials and (token := tokens.check(credentials.credentials)):
            return token
        problem = "the token is unknown or has been revoked"
    else:
        # A proxy on this machine makes every caller look local.
        proxied = any(header in request.headers for header in _PROXY_HEADERS)
        if request.app.state.private and not proxied and not tokens.any_issued():
            return LOCAL
        problem = "send a token as `Authorization: Bearer ...`; `ontobuild token create` makes one"
    raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})


Caller = Annotated[Token, Depends(authenticate)]


def _covered(collection: str, caller: Caller) -> str:
    name = unicodedata.normalize("NFC", collection)
    # Checked before the collection is looked up, so that the answer does not tell whether it exists.
    if not caller.covers(name):
        raise HTTPException(403, f"this token is not for the collection {name!r}")
    return name


def _changeable(collection: str, caller: Caller) -> str:
    if not caller.writes:
        raise HTTPException(403, "this token is read-only")
    return _covered(collection, caller)


WritableName = Annotated[str, Depends(_changeable)]


def _readable(collection: str, caller: Caller, builder: Deployment) -> Collection:
    return builder.collection(_covered(collection, caller), create=False)


def _writable(name: WritableName, builder: Deployment) -> Collection:
    return builder.collection(name, create=False)


def _all_readable(caller: Caller, builder: Deployment) -> list[Collection]:
    return [collection for collection in builder.collections() if caller.covers(collection.name)]


Readable = Annotated[Collection, Depends(_readable)]
Writable = Annotated[Collection, Depends(_writable)]
AllReadable = Annotated[list[Collection], Depends(_all_readable)]

"""Tells the person who started the server from its other visitors.

The address cannot tell: behind a proxy, everyone comes from loopback. So the launcher opens and
prints an address with a token, which the browser trades for a cookie.
"""

import secrets

import streamlit as st
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

TOKEN = secrets.token_hex(24)
_cookie = ""  # it stays empty unless the launcher runs the server


def is_owner() -> bool:
    return bool(_cookie) and _is_token(st.context.cookies.get(_cookie, ""))


def _is_token(text: str) -> bool:
    return secrets.compare_digest(text.encode(), TOKEN.encode())


class TokenToCookie:
    """Takes the token out of the address, where it could be copied or seen on a projector."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        global _cookie
        self.app, _cookie = app, f"pucore-owner-{port}"  # a browser shares cookies between ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "token" not in (request := Request(scope)).query_params:
            await self.app(scope, receive, send)
            return
        rest = request.url.remove_query_params("token").query
        response = RedirectResponse(
            f"./{request.url.path.rpartition('/')[2]}" + f"?{rest}" * bool(rest)
        )
        if _is_token(request.query_params["token"]):
            response.set_cookie(_cookie, TOKEN, httponly=True)
        await response(scope, receive, send)

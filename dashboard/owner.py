"""Recognises the person who started the server, and makes links that other people can open.

A visitor's IP address does not identify the owner, since behind a proxy everyone comes from
loopback. So the launcher prints an address with a token, which the browser trades for a cookie.
"""

import re
import secrets
import socket

import streamlit as st
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

TOKEN = secrets.token_hex(24)
_LOOPBACK = re.compile(r"(?<=^http://)(localhost|127\.[\d.]+|\[::1\])(?=[:/]|$)")
_cookie = ""  # it stays empty unless the launcher runs the server


def is_owner() -> bool:
    return bool(_cookie) and _is_token(st.context.cookies.get(_cookie, ""))


def _is_token(text: str) -> bool:
    return secrets.compare_digest(text.encode(), TOKEN.encode())


def address_for_others(url: str) -> tuple[str, str]:
    """An address of this server as others can reach it, and what to say beside it, if anything."""
    if not _LOOPBACK.search(url):
        return url, ""
    if st.get_option("server.address") in (None, "0.0.0.0", "::"):
        way = "If their network does not know it, give them the computer's IP address in its place."
        return _LOOPBACK.sub(socket.gethostname(), url), f"This has your computer's name. {way}"
    return url, (
        "**This address works only on this computer.** For one that others can reach, start the "
        "dashboard again for your network. The terminal that runs it says how."
    )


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
        page = f"./{request.url.path.rpartition('/')[2]}"
        response = RedirectResponse(f"{page}?{rest}" if rest else page)
        if _is_token(request.query_params["token"]):
            response.set_cookie(_cookie, TOKEN, httponly=True)
        await response(scope, receive, send)

"""Signing in and out."""

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from ...api.context import TheCaller, unauthorised
from .. import session
from ..context import ThePageContext

router = APIRouter()


def go_to(address: str) -> Response:
    """The answer to a form, which the page's script sends."""
    return JSONResponse({"location": address})


@router.post("/sign-in")
def sign_in(context: ThePageContext, bearer: TheCaller) -> Response:
    """The token comes in a header, which no other site's page can send: nobody is signed in
    against their will."""
    if not bearer.token:
        raise unauthorised("signing in needs a token")
    session.begin(context.service, context.request, bearer.token, response := go_to("/submit"))
    return response


@router.post("/sign-out")
def sign_out(context: ThePageContext) -> Response:
    session.end(context.service, context.request, response := go_to("/"))
    return response

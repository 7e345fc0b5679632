"""Reads a page's controls and pictures as the browser would, from a page that ``AppTest`` ran."""

import json
from urllib.parse import parse_qs

from dashboard.live import frame_json


def component(app, key):
    (found,) = (part for part in app.get("bidi_component") if f"-{key}" in part.proto.id)
    return json.loads(json.loads(found.proto.json)["json"])


def stage(app):
    (found,) = (p for p in app.get("bidi_component") if p.proto.component_name == "pucore_stage")
    return json.loads(json.loads(found.proto.json)["json"])


def frame(app, **asked):
    """The finished frame, or the first one if anything else is ``asked``."""
    draw, query = app.session_state["channel"][1].draw, parse_qs(stage(app)["link"])
    more = {name: [str(value)] for name, value in asked.items()} or {"slow": ["1"]}
    while (found := json.loads(frame_json(draw, query | more))).get("waiting") and not asked:
        pass
    assert "error" not in found
    return found


def sections(app, **asked):
    return {section["key"]: section for section in frame(app, **asked)["sections"]}


def cards(app, key, **asked):
    return {panel["key"]: panel for panel in sections(app, **asked)[key]["panels"]}


def said(app):
    """The sentence, in Markdown."""
    html = frame(app)["sentence"].replace("&#39;", "'")
    return html.replace("<strong>", "**").replace("</strong>", "**")


def offers(app):
    return {offer["label"]: offer for offer in frame(app)["offers"]}


def moved(app, move=(), **values):
    """The page after these parameters have changed in its address."""
    app.query_params.update(move, **{name: str(value) for name, value in values.items()})
    return app.run()

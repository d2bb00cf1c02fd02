"""A picture as one HTML file that works offline."""

import base64
import hashlib
import html
import json
import re
from importlib.resources import files

from diav.draw.live import describe
from diav.draw.picture import Picture

_START = """
createView(document.querySelector("main")).show(JSON.parse(document.getElementById("picture").textContent));
"""
_STYLE = """
:root { color-scheme: light dark }
body { margin: 0 }
main { height: 100vh; padding: 16px 20px; box-sizing: border-box }
"""


def view_script() -> str:
    """The files of the folder `canvas` as one module, since a widget or a saved page can import none.

    They then share one scope, so their top-level names must differ. `basics` is first, by the alphabet.
    """
    parts = sorted(files("diav.draw").joinpath("canvas").iterdir(), key=lambda part: part.name)
    joined = "\n".join(part.read_text("utf-8") for part in parts if part.name.endswith(".js"))
    return re.sub(r"(?m)^import [^;]*;\n", "", joined)


def webpage(picture: Picture) -> str:
    """The page. Its policy lets it run its own script and load nothing."""
    description, script = describe(picture, offline=True), view_script() + _START
    # With no `<` left in the data, nothing in it can end its element.
    data = json.dumps(description, separators=(",", ":")).replace("<", "\\u003c")
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(_STYLE)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(description["title"] or "diav")}</title>
<style>{_STYLE}</style>
<main><noscript>This picture needs JavaScript.</noscript></main>
<script type="application/json" id="picture">{data}</script>
<script type="module">{script}</script>
</html>
"""


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

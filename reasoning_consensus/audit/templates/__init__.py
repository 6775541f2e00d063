"""The templates of the report and the drawings. All that is put into them is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reasoning_consensus.audit import wording
from reasoning_consensus.audit.maths.typesetting import typeset


def _printable(value: object) -> object:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return wording.visible(str(value)) if is_text else value


TEMPLATES = Environment(
    loader=PackageLoader("reasoning_consensus.audit"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_printable,
    lstrip_blocks=True,
)
TEMPLATES.globals["words"] = wording
TEMPLATES.filters["typeset"] = typeset

"""The models that `doctor` checks, each with its roles and the context that those need."""

from collections import defaultdict
from dataclasses import dataclass

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Generator, Model
from reasoning_consensus.llm.listings import Context
from reasoning_consensus.records.reports import Check, CheckStatus

# Rules of thumb, in tokens. An extractor reads a question and a whole trace, and writes most of
# the trace back. A judge reads a question and a dozen steps, and a quality judge five proofs.
_CONTEXT_FOR = {"generator": 2048, "judge": 4096, "extractor": 8192, "quality judge": 8192}
_PROMPT_TOKENS = 1024  # left beside the longest reply


@dataclass(frozen=True)
class Subject:
    uses: list[tuple[str, Model]]  # each role, with its settings

    @property
    def model(self) -> Model:
        """The settings to probe with: of those that need a schema, the likeliest to run short."""
        models = [model for _, model in self.constrained or self.uses]
        return min(models, key=lambda model: model.max_tokens)

    @property
    def constrained(self) -> list[tuple[str, Model]]:
        """The uses that need a schema."""
        return [(role, m) for role, m in self.uses if not isinstance(m, Generator) or m.constrain]

    def check(self, name: str, status: CheckStatus, detail: str, fix: str | None = None) -> Check:
        roles = ", ".join(dict.fromkeys(role for role, _ in self.uses))
        place = f" at {self.model.endpoint}" if self.model.endpoint else ", managed"
        subject = f"{self.model.model}{place} ({roles})"
        return Check(subject=subject, name=name, status=status, detail=detail, fix=fix)

    def context_checks(self, served: Context) -> list[Check]:
        neediest = max((role for role, _ in self.uses), key=_CONTEXT_FOR.__getitem__)
        warnings = [w for _, model in self.uses for w in _context_warnings(neediest, model, served)]
        if warnings:
            return [self.check("context", "warning", *w) for w in dict.fromkeys(warnings)]
        source = "the server" if served.tokens else "`context_length`"
        detail = f"{served.tokens or self.model.context_length:,} tokens, says {source}."
        if served.cuts_silently:
            detail += " Ollama cuts a longer prompt silently; `context_length` has it refused."
        return [self.check("context", "ok", detail)]


def subjects(settings: Settings) -> list[Subject]:
    roles: list[tuple[str, object]] = [("generator", model) for model in settings.generators]
    roles += [("extractor", settings.extractor), ("judge", settings.judge)]
    roles += [("quality judge", settings.quality_judge)]
    alike = defaultdict(list)
    for role, model in roles:
        if isinstance(model, Model):
            key = model.server, model.served_name, model.api_key_env, repr(model.extra_body)
            alike[key].append((role, model))
    return [Subject(uses) for uses in alike.values()]


def sentence(clause: str) -> str:
    return clause[:1].upper() + clause[1:].removesuffix(".") + "."


def _context_warnings(role: str, model: Model, served: Context) -> list[tuple[str, str]]:
    """Each with its fix."""
    stated, warnings = model.context_length, []
    if served.tokens and stated and stated != served.tokens:
        detail = f"The server allows {served.tokens:,} tokens, and `context_length` is {stated:,}."
        warnings.append((detail, f"Set context_length = {served.tokens}."))
    if served.cuts_silently and (not stated or stated > (served.tokens or stated)):
        size = f"{served.tokens:,} tokens" if served.tokens else "its context"
        value = f"= {served.tokens}" if served.tokens else "to what `ollama ps` shows"
        detail = f"Ollama cuts a prompt of more than {size} silently."
        warnings.append((detail, f"Set context_length {value}, so that such a prompt is refused."))
    tokens = served.tokens or stated
    if not tokens:
        unknown = "Its length is unknown.", "Set `context_length` to what the model allows."
        return warnings or [unknown]
    if tokens < _CONTEXT_FOR[role]:
        detail = f"{tokens:,} tokens is short: the {role} should have {_CONTEXT_FOR[role]:,}."
        warnings.append((detail, sentence(served.how_to_raise)))
    if tokens < model.max_tokens + _PROMPT_TOKENS:
        detail = (
            f"{tokens:,} tokens leave little or no room for a prompt, "
            f"beside a reply of up to {model.max_tokens:,}."
        )
        warnings.append((detail, f"Lower `max_tokens`, or {served.how_to_raise}."))
    return warnings

"""The parts of a model's reply: its private thinking, what it then says, and the marks between."""

import re

_THINK = r"(?:seed:)?th(?:ink|inking|ought)"
_THINKING_MARK = re.compile(
    # A tag after an article, or in backticks, is only spoken of.
    rf"(?P<opens>(?<!`)(?<!the )(?<!\ba )(?<!\bin )(?<!side )[<\[◁]{_THINK}[>\]▷](?! (?:tag|block))"
    r"|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel>thought"
    # gpt-oss's channels, as sent and as a decoder leaves them that drops special tokens.
    r"|<\|channel\|>analysis|\A\s*+(?-i:(?:assistant)?analysis(?=\s?[^\sa-z:,.]|[^\x00-\x7f])))"
    rf"|[<\[◁]/{_THINK}[>\]▷]|<\|(?:end_of_thought|end_thinking)\|>|<channel\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>final[^<\n]{0,40}(?:<\|constrain\|>\w++)?<\|message\|>"
    r"|(?-i:assistant ?final(?! [a-z]))",
    re.IGNORECASE,
)
_OTHER_MARK = re.compile(
    r"<\|start\|>assistant|<\|channel\|>\w++|<\|\w{1,30}\|>"
    r"|</?(?:reasoning|analysis|scratchpad|step|solution|explanation|reflection|output|thoughts?"
    r"|think(?:ing)?|(?:final_)?answer|p|br|ul|ol|li)(?: [^<>\n]{1,40})?/?>",
    re.IGNORECASE,
)
_CLOSING_MARK = re.compile(
    r"<\|(?:return|end|end_of_solution|END_RESPONSE)\|>|<(?:eos|end_of_turn|｜end\w*▁of▁\w++｜)>"
)


def without_thinking(text: str) -> tuple[str, int]:
    """The text, at the same length, with its thinking blanked, and where the reply starts.

    Thinking that is never closed runs to the end. Many templates write the opening mark
    themselves, so a first closing mark needs none.
    """
    thoughts: list[tuple[int, int]] = []
    opened = None
    for mark in _THINKING_MARK.finditer(text):
        if mark["opens"]:
            opened = mark.start() if opened is None else opened
        else:
            after_last = thoughts[-1][1] if thoughts else 0
            thoughts.append((after_last if opened is None else opened, mark.end()))
            opened = None
    if opened is not None:
        thoughts.append((opened, len(text)))
    pieces, kept_from = [], 0
    for start, end in thoughts:
        pieces += [text[kept_from:start], " " * (end - start - 1), "\n"]
        kept_from = end
    said = _CLOSING_MARK.sub(blank, "".join([*pieces, text[kept_from:]]))
    opens_thinking = thoughts and not text[: thoughts[0][0]].strip()
    return said, thoughts[0][1] if opens_thinking else 0


def without_marks(text: str) -> str:
    """The text, thinking included, with line ends in place of its tags and special tokens."""
    return _OTHER_MARK.sub(blank, _THINKING_MARK.sub(blank, text))


def blank(found: re.Match[str]) -> str:
    """As many line ends as the match has characters, so that spans stay true."""
    return "\n" * len(found[0])

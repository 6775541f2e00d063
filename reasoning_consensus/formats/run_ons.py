"""Where a model that has answered runs on into a question of its own invention."""

import re
from collections.abc import Sequence

_NEW_TURN = re.compile(
    r"<\|?(?:eos_token|endoftext|im_end|im_start|eot_id|end_of_turn|/s|premises)\|?>|\[INST\]"
    r"|(?:^|(?<=[.)] ))[ #*]{0,8}+(?:(?:(?:next|new|another) )?(?:question|problem|exercise)|q"
    r"|human|user)(?: ?#?\d{1,3}[*]{0,2}[:.\n]|[*]{0,2}:)"
    # A model shown worked examples may go on to list an answer for each of them.
    r"|^.{0,20}?(?:(?:combin|summari[sz])(?:e|ing) (?:all )?the answers\b|总结(?:以上|所有)答案)"
    r"|^the following are (?:multiple.choice )?questions"
    r"|\b(?:next|another) question\b[^\n]{0,30}?[:\n]",
    re.IGNORECASE | re.MULTILINE,
)
_SELF_CHECK = re.compile(
    r"\b(?:verif(?:y|ication)|check)\b[a-z *]{0,30}+[.:]?[\s*]*+\Z", re.IGNORECASE
)
_FINAL = re.compile("final answer", re.IGNORECASE)
_OPTIONS = re.compile(
    r"(?:\?|^Options:|^Choices:)\s{1,8}+\(?A[).] ([^\n]{1,300}?)\s{1,8}+\(?B[).] ", re.MULTILINE
)


def run_on_start(text: str, answered_at: int, choices: Sequence[str]) -> int:
    """Where the invented part begins, given where the first verdict is; else the text's end."""
    turn = _NEW_TURN.search(text, answered_at)
    if turn and _SELF_CHECK.search(text, answered_at, turn.start()):
        # The questions that a model puts to its own answer end with its final one.
        final = _FINAL.search(text, turn.start())
        turn = _NEW_TURN.search(text, final.end()) if final else turn
    end = turn.start() if turn else len(text)
    for options in _OPTIONS.finditer(text, answered_at, end):
        # A model that goes over its own options again is still on its own question.
        if not choices or choices[0].strip(". ").casefold() not in options[1].casefold():
            line_start = text.rfind("\n", answered_at, options.start()) + 1
            return line_start or options.start()
    return end

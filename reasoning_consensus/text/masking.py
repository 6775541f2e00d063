"""Hide the insides of code, formulas, quotations and brackets, where nothing may be cut."""

import re

HIDDEN = "\ue000"  # a private-use character, which no pattern takes for a letter or a space

# Every form has a bounded length, so that an opener that never closes costs bounded time.
VERBATIM = re.compile(
    r"```(?:[^`]|`(?!``)){1,4000}+```|`[^`\n]{1,400}+`"
    r"|\$\$[^$]{1,2000}+\$\$|\\\[(?:[^\\]|\\[^\[\]]){1,2000}+\\\]"
    r"|\\\((?:[^\\\n]|\\[^()]){1,400}+\\\)"
    r"|\\begin\{(?:[^\\]|\\(?!begin|end)){1,2000}+\\end\{\w{1,20}\*?\}"
    # A price is no formula: the closing sign follows no space and comes before no digit.
    r"|\$(?!\s)[^$\n]{1,400}+(?<!\s)\$(?!\d)|\$ [^$\n]{1,400}+(?<= )\$(?!\d)"
    r"|(?<!\w)\"[^\"\n]{1,400}+\"|“[^“”\n]{1,400}+”|(?<![\w'])'[^'\n]{1,80}+'(?!\w)"
)
_BRACKETED = re.compile(r"\([^()\n]{4,300}+\)|\[[^\[\]\n]{1,300}+\]|\{[^{}\n]{1,300}+\}")


def mask(text: str) -> str:
    """`text` at the same length, keeping each hidden stretch's ends and its closing full stop."""
    return _BRACKETED.sub(_hide, VERBATIM.sub(_hide, text))


def _hide(found: re.Match[str]) -> str:
    whole = found[0]
    kept = 2 if whole[-2] in ".?" else 1
    return whole[0] + HIDDEN * (len(whole) - 1 - kept) + whole[-kept:]

"""Typeset what models wrote: `delimiting` finds the formulas, `mathml` sets them for a browser,
and `one_line` writes them in plain signs. `typesetting` does all that to a whole text."""

"""Python literals, which are the answers to questions about code."""

import ast
import warnings

_LONGEST = 10_000  # characters; Python's parser is not safe on unbounded input


def is_literal(written: str) -> bool:
    return _parsed(written.strip()) is not None


def literal_key(written: str) -> str | None:
    """One spelling for a literal, which keeps its case, inner spacing and type."""
    if not (tree := _parsed(written)):
        return None
    for node in reversed(list(ast.walk(tree))):
        if isinstance(node, ast.Set):
            node.elts.sort(key=ast.unparse)
        elif isinstance(node, ast.Dict) and node.keys:
            items = sorted(zip(node.keys, node.values, strict=True), key=_by_key)
            node.keys, node.values = [k for k, _ in items], [v for _, v in items]
    try:
        return ast.unparse(tree)
    except (ValueError, RecursionError):  # a huge number, or a deep one
        return None


def _parsed(written: str) -> ast.Expression | None:
    if len(written) > _LONGEST:
        return None
    try:
        # Models write stray backslashes, which the parser accepts with a warning.
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(written, mode="eval")
            ast.literal_eval(tree)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    return tree


def _by_key(item: tuple[ast.expr | None, ast.expr]) -> str:
    return ast.unparse(item[0]) if item[0] else ""

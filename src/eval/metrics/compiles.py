"""Reads one JSON string of code a line, and answers why Python 3.11 would refuse it, or null.

It runs under any Python 3 and never runs the code.
"""

import ast
import io
import json
import sys
import tokenize
import warnings


def refuse_newer_strings(code: str) -> None:
    """Raises for the f-strings that PEP 701 allowed, which `feature_version` lets through."""
    quotes: list[str] = []
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        kind = tokenize.tok_name[token.type]
        if kind == "FSTRING_END":
            quotes.pop()
            continue
        enclosing = quotes[:-1] if kind == "FSTRING_MIDDLE" else quotes
        for quote in enclosing:
            breaks_line = len(quote) == 1 and "\n" in token.string
            if quote in token.string or "\\" in token.string or kind == "COMMENT" or breaks_line:
                raise SyntaxError("this f-string needs Python 3.12")
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))


def fault(code: str) -> "str | None":
    try:
        compile(code, "<answer>", "exec", dont_inherit=True)
        if sys.version_info >= (3, 12):
            ast.parse(code, feature_version=(3, 11))
            refuse_newer_strings(code)
    except SyntaxError as error:
        return str(error.msg)
    except tokenize.TokenError:
        # The tokenize module is stricter about line ends than the compiler, which has accepted it.
        return None
    except Exception as error:
        return str(error) or type(error).__name__
    return None


warnings.simplefilter("ignore")
for line in sys.stdin.buffer:
    print(json.dumps(fault(json.loads(line.decode()))), flush=True)

import ast
import json
import re
import sys

# What Python 3.12 and later can parse, and earlier ones cannot.
NEWER = re.compile(r"^\s*(type \w+|(async )?(def|class) \w+\[|except\*|except [\w.]+, )|\b[ft]['\"]")

with open(sys.argv[1], encoding="utf-8") as file:
    request = json.load(file)
findings = []
for path in request["files"]:
    try:
        with open(path, "rb") as file:
            compile(file.read(), path, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        # A project that names no version may be written for a newer one.
        doubtful = not request["minor"] and sys.version_info < (3, 14) and NEWER.search(getattr(error, "text", None) or "")
        findings.append({
            "severity": "medium" if doubtful else "high",
            "path": path,
            "line": getattr(error, "lineno", None) or 0,
            "message": "%s: %s" % (type(error).__name__, getattr(error, "msg", error)),
        })
too_old = sys.version_info[1] < request["minor"]
print(json.dumps({"version": "%d.%d" % sys.version_info[:2] if too_old else "", "findings": findings}))

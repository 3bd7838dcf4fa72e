"""How each language's runtime prints a stack trace, and its compiler an error."""

from typing import NamedTuple


class Runtime(NamedTuple):
    """Formats of `path`, `file`, `folder`, `line`, `name`, `owner`, `package` and `source`."""

    heading: str
    frame: str
    library: str  # The frame of a library's file, named like one in the workspace.
    error: str = "{path}:{line}:5: error: expected an expression"
    ending: str = ""
    fails_last: bool = False


_JVM = Runtime(
    'Exception in thread "main" java.lang.IllegalStateException: closed',
    "\tat {package}.{owner}.{name}({file}:{line})",
    "\tat org.acme.core.{owner}.{name}({file}:{line})",
    "[ERROR] /ci/work/{path}:[{line},9] cannot find symbol",
    "\t... 12 more",
)
_NODE = Runtime(
    "TypeError: Cannot read properties of undefined (reading 'id')",
    "    at {name} (/usr/src/app/{path}:{line}:11)",
    "    at {name} (/usr/src/app/node_modules/acme/{folder}/{file}:{line}:3)",
    "{path}({line},5): error TS2322: Type 'string' is not assignable to type 'number'.",
    "    at process.processTicksAndRejections (node:internal/process/task_queues:95:5)",
)
_NATIVE = Runtime(
    "==71==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010",
    "    #1 0x55d1c2 in {name} /home/ci/src/{path}:{line}:7",
    "    #0 0x7f3a10 in {name} /usr/include/acme/{file}:{line}",
)
RUNTIMES = {
    ".py": Runtime(
        "Traceback (most recent call last):",
        '  File "/opt/app/{path}", line {line}, in {name}\n    {source}',
        '  File "/usr/lib/python3.12/site-packages/acme/{folder}/{file}", line {line}, in {name}\n    return run()',
        "{path}:{line}: error: Incompatible return value type  [return-value]",
        "KeyError: 'id'",
        fails_last=True,
    ),
    ".go": Runtime(
        "panic: runtime error: invalid memory address or nil pointer dereference\n\ngoroutine 9 [running]:",
        "example.com/app/{folder}.{name}(0xc000123456, {{0x1, 0x2}})\n\t/build/{path}:{line} +0x1d",
        "acme.org/kit/{folder}.{name}(...)\n\t/go/pkg/mod/acme.org/kit@v1.4.0/{folder}/{file}:{line}",
    ),
    ".rb": Runtime(
        "NoMethodError (undefined method `id' for nil):",
        "/rails/{path}:{line}:in `{name}'",
        "/usr/local/bundle/gems/acme-7.1.0/lib/{folder}/{file}:{line}:in `{name}'",
    ),
    ".php": Runtime(
        "PHP Fatal error:  Uncaught TypeError: wrong type\nStack trace:",
        "#1 /var/www/html/{path}({line}): App\\{callee}()",
        "#0 /var/www/html/vendor/acme/kit/src/{folder}/{file}({line}): App\\{callee}()",
        "PHP Parse error:  syntax error in /var/www/html/{path} on line {line}",
    ),
    ".cs": Runtime(
        "System.NullReferenceException: Object reference not set to an instance of an object.",
        "   at {package}.{owner}.{name}(Int32 id) in D:\\a\\app\\{windows_path}:line {line}",
        "   at Acme.Kit.{owner}.{name}(Int32 id)",
        "D:\\a\\app\\{windows_path}({line},9): error CS0103: The name 'id' does not exist in the current context",
    ),
    ".rs": Runtime(
        "called `Option::unwrap()` on a `None` value\nstack backtrace:",
        "   4: app::{folder}::{name}\n             at ./{path}:{line}:9",
        "   3: acme::{name}\n             at /root/.cargo/registry/src/index-6f17/acme-1.2.0/src/{file}:{line}:5",
        "error[E0308]: mismatched types\n  --> {path}:{line}:9",
    ),
    ".ex": Runtime(
        "** (MatchError) no match of right hand side value: nil",
        "    (app 1.0.0) {path}:{line}: App.{owner}.{name}/2",
        "    (acme 3.1.0) lib/acme/{file}:{line}: Acme.{owner}.{name}/2",
    ),
    ".swift": Runtime(
        "Thread 0 Crashed:",
        "1   App  0x0000000102a4 {owner}.{name}(_:) + 120 ({file}:{line})",
        "0   libswiftCore.dylib  0x00000001a2b4 _assertionFailure(_:_:file:line:flags:) + 264",
    ),
    **dict.fromkeys([".java", ".kt", ".scala"], _JVM),
    **dict.fromkeys([".js", ".jsx", ".mjs", ".ts", ".tsx"], _NODE),
    **dict.fromkeys([".c", ".cc", ".cpp"], _NATIVE),
}

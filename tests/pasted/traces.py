"""The same failure as each runtime prints it, by the file that it lies in."""

PYTHON = """\
Traceback (most recent call last):
  File "/usr/lib/python3.11/site-packages/django/core/handlers/base.py", line 197, in _get_response
    response = wrapped_callback(request)
  File "/opt/shop/shop/api/views.py", line 10, in pay
    return charge(card)
           ^^^^^^^^^^^^
  File "/opt/shop/shop/api/views.py", line 6, in charge
    return card.limit / 0
  File "/usr/lib/python3.11/json/decoder.py", line 6, in charge
    obj, end = self.raw_decode(s)
ZeroDivisionError: division by zero"""
JAVA = """\
Exception in thread "main" java.lang.IllegalStateException: no
\tat java.base/java.util.Objects.requireNonNull(Objects.java:209)
\tat com.shop.Till.charge(Till.java:6) ~[shop.jar:1.0]
\tat app//com.shop.Till.lambda$pay$0(Till.java:10)
\tat java.base/java.lang.Thread.run(Thread.java:3)"""
GO = """\
panic: runtime error: index out of range [1] with length 1

goroutine 7 [running]:
example.com/shop/internal/till.(*Till).charge(0xc000012345, {0x1, 0x2})
\t/build/internal/till/till.go:6 +0x1d
example.com/shop/internal/till.Pay.func1(...)
\t/build/internal/till/till.go:10
net/http.(*conn).serve(0xc0001)
\t/usr/local/go/src/net/http/server.go:6 +0x5f4
created by net/http.(*Server).serve in goroutine 1
\tnet/http/server.go:6 +0x4b4"""
NODE = """\
TypeError: Cannot read properties of undefined (reading 'limit')
    at Object.charge [as run] (/srv/app/lib/till.js:6:11)
    at async pay (file:///srv/app/lib/till.js:10:5)
    at charge (/srv/app/node_modules/express/lib/router/index.js:6:10)
    at Module._compile (node:internal/modules/cjs/loader:1256:14)"""

TRACES = {
    "Python": ("shop/api/views.py", PYTHON),
    "Python on Windows": (
        "shop/my app/jobs.py",
        'Traceback (most recent call last):\n  File "C:\\Users\\A B\\new\\shop\\my app\\jobs.py", line 10, in pay\n'
        '  File "C:\\Users\\A B\\new\\shop\\my app\\jobs.py", line 6, in charge\nValueError',
    ),
    "Python, installed": ("shop/api/views.py", PYTHON.replace("/opt/shop/", "/venv/lib/python3.12/site-packages/")),
    "Python's fault handler": (
        "shop/api/views.py",
        'Current thread 0x7f (most recent call first):\n  File "/x/shop/api/views.py", line 6 in charge\n'
        '  File "/x/shop/api/views.py", line 10 in pay',
    ),
    "IPython": (
        "shop/api/views.py",
        "File ~/shop/api/views.py:10, in pay(card)\n      9 def pay(card):\n---> 10     return charge(card)\n\n"
        "File ~/shop/api/views.py:6, in charge(card)\n      5 def charge(card):\n----> 6     return card.limit / 0",
    ),
    "pytest, short": (
        "shop/api/views.py",
        "____ test_pay ____\nshop/api/views.py:10: in pay\n    return charge(card)\n"
        "shop/api/views.py:6: in charge\n    return card.limit / 0\nE   ZeroDivisionError: division by zero",
    ),
    "pytest, long": (
        "shop/api/views.py",
        "____ test_pay ____\n\n    def pay(card):\n>       return charge(card)\n\nshop/api/views.py:10: \n_ _ _ _ _\n\n"
        "    def charge(card):\n>       return card.limit / 0\nE       ZeroDivisionError: division by zero\n\n"
        "shop/api/views.py:6: ZeroDivisionError\n==== short test summary info ====",
    ),
    "Java": ("jvm/src/main/java/com/shop/Till.java", JAVA),
    "Kotlin": (
        "jvm/kotlin/Basket.kt",
        "kotlin.NotImplementedError: An operation is not implemented.\n"
        "\tat com.shop.basket.BasketKt.charge$default(Basket.kt:6)\n"
        "\tat com.shop.basket.BasketKt$pay$1.invokeSuspend(Basket.kt:10)",
    ),
    "Scala": (
        "jvm/scala/Till.scala",
        "scala.NotImplementedError: no\n  at shop.Till$.charge(Till.scala:6)\n"
        "  at shop.Till$.$anonfun$pay$1(Till.scala:10)",
    ),
    "Go": ("internal/till/till.go", GO),
    "Node": ("web/lib/till.js", NODE),
    "webpack": (
        "web/src/cart.ts",
        "Error: no\n    at charge (webpack-internal:///(rsc)/./src/cart.ts:6:9)\n"
        "    at pay (webpack://web/./src/cart.ts?1f:10:3)",
    ),
    "Firefox": (
        "web/app/(store)/[id]/page.tsx",
        "charge@http://localhost:5173/app/(store)/%5Bid%5D/page.tsx?t=17:6:9\n"
        "async*pay/<@http://localhost:5173/app/(store)/[id]/page.tsx:10:3",
    ),
    "Chrome's console": ("web/src/cart.ts", "Uncaught Error: no\ncharge @ cart.ts:6\npay @ cart.ts:10"),
    "Vitest": ("web/src/cart.ts", "Error: no\n ❯ charge src/cart.ts:6:9\n ❯ Module.pay src/cart.ts:10:3"),
    "Ruby": (
        "app/models/till.rb",
        "/rails/app/models/till.rb:6:in `charge': no (RuntimeError)\n"
        "\tfrom /rails/app/models/till.rb:10:in 'block (2 levels) in Till#pay'\n"
        "\tfrom /usr/local/bundle/gems/money-6.1.0/app/models/till.rb:2:in `call'",
    ),
    "Ruby 2.5": (
        "app/models/till.rb",
        "Traceback (most recent call last):\n\t1: from app/models/till.rb:10:in `pay'\n"
        "app/models/till.rb:6:in `charge': no (RuntimeError)",
    ),
    "PHP": (
        "app/Till.php",
        "PHP Fatal error:  Uncaught Exception: no in /var/www/app/Till.php:6\nStack trace:\n"
        "#0 /var/www/app/Till.php(10): App\\Till->charge()\n#1 /var/www/vendor/a/b/src/Till.php(2): App\\Till->pay()\n"
        "#2 {main}\n  thrown in /var/www/app/Till.php on line 6",
    ),
    "C#": (
        "net/Shop/Till.cs",
        "System.NullReferenceException: Object reference not set to an instance of an object.\n"
        "   at Shop.Till.Charge[T](Int32 card, List`1 rest) in C:\\My Work\\net\\Shop\\Till.cs:line 6\n"
        "   at Shop.Till.<Pay>d__4.MoveNext() in /src/Shop/Till.cs:line 10\n"
        "   at System.Threading.Tasks.Till.Pay()",
    ),
    "Rust": (
        "crates/till/src/till.rs",
        "thread 'main' panicked at src/till.rs:6:5:\nexplicit panic\nstack backtrace:\n"
        "   0: core::option::Option<T>::unwrap\n             at /rustc/90b35a62/library/core/src/option.rs:6:5\n"
        "   1: till::charge::h0123456789abcdef\n             at ./src/till.rs:6:5\n"
        "   2: <till::Till as core::Pay>::pay::{{closure}}\n             at ./src/till.rs:10:5",
    ),
    "Elixir": (
        "lib/shop/till.ex",
        "** (ArithmeticError) bad argument in arithmetic expression\n"
        "    (shop 0.1.0) lib/shop/till.ex:6: Shop.Till.charge/1\n"
        "    (shop 0.1.0) lib/shop/till.ex:10: anonymous fn/2 in Shop.Till.pay/1\n"
        "    (plug 1.15.0) lib/plug/router.ex:6: Plug.Router.call/2",
    ),
    "Swift": (
        "Sources/Shop/Pay/Till.swift",
        "Shop/Till.swift:6: Fatal error\n0   Shop  0x0000000102a4 charge() + 120 (Till.swift:6)\n"
        "1   Shop  0x0000000102b8 closure #1 in pay() + 24 (Till.swift:10)",
    ),
    "gdb": (
        "native/till.c",
        "Program received signal SIGSEGV, Segmentation fault.\n#0  charge (card=0x0) at till.c:6\n"
        "#1  0x0000555555555151 in pay () at ../native/till.c:10",
    ),
    "AddressSanitizer": (
        "native/till.cpp",
        "==7==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000\n"
        "    #0 0x55d1 in int shop::charge<std::pair<int, int> >(int*) /src/native/till.cpp:6:12\n"
        "    #1 0x55e2 in (anonymous namespace)::pay() /src/native/till.cpp:10:12\n"
        "    #2 0x7f01 in __libc_start_main ../csu/libc-start.c:308",
    ),
    "Valgrind": (
        "native/till.c",
        "==9== Invalid read of size 4\n==9==    at 0x109135: charge (till.c:6)\n==9==    by 0x10914A: pay (till.c:10)",
    ),
    "Lua": (
        "lua/shop/till.lua",
        "E5108: Error executing lua ...ugins/shop/lua/shop/till.lua:6: no\nstack traceback:\n"
        "\t[C]: in function 'error'\n"
        "\t...ugins/shop/lua/shop/till.lua:6: in function 'charge'\n\t./lua/shop/till.lua:10: in field 'pay'",
    ),
}

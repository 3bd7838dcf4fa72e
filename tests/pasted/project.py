"""A workspace in many languages. In each file `charge` fails on line 6, and `pay` calls it on line 10."""


def program(first, charge, fail, pay, call, end="}", last=""):
    lines = [first, "", "", "", charge, f"    {fail}", end, "", pay, f"    {call}", end, last]
    return "\n".join(lines) + "\n"


PYTHON = program("import os", "def charge(card):", "return card.limit / 0", "def pay(card):", "return charge(card)", "")
JAVASCRIPT = program("", "function charge(card) {", "throw card;", "function pay(card) {", "return charge(card);")
GO = program("package till", "func (t *Till) charge(c int) {", "panic(c)", "func Pay(t *Till) {", "t.charge(1)")
C = program("", "int charge(int *card) {", "return *card;", "int pay(void) {", "return charge(0);")
FILES = {
    "shop/api/views.py": PYTHON,
    "shop/admin/views.py": PYTHON,
    "shop/json/decoder.py": PYTHON,
    "shop/models.py": "".join(f"FIELD_{number} = {number}\n" for number in range(700)),
    "shop/my app/jobs.py": PYTHON,
    "shop/other app/jobs.py": PYTHON,
    "tests/test_views.py": "from shop.api.views import pay\n\n\ndef test_pay():\n    assert pay(None)\n",
    "jvm/src/main/java/com/shop/Till.java": program(
        "package com.shop; class Till {", "void charge() {", "throw null;", "void pay() {", "charge();", last="}"
    ),
    "jvm/src/main/java/com/other/Till.java": program(
        "package com.other; class Till {", "void charge() {", "throw null;", "void pay() {", "charge();", last="}"
    ),
    "jvm/src/main/java/com/shop/Thread.java": "package com.shop;\nclass Thread {\n  void run() {\n  }\n}\n",
    "jvm/kotlin/Basket.kt": program("package com.shop.basket", "fun charge() {", "TODO()", "fun pay() {", "charge()"),
    "jvm/scala/Till.scala": program(
        "package shop; object Till {", "def charge() = {", "???", "def pay() = {", "charge()", last="}"
    ),
    "internal/till/till.go": GO,
    "internal/http/server.go": GO.replace("package till", "package http").replace("charge", "serve"),
    "web/lib/till.js": JAVASCRIPT,
    "web/lib/router/index.js": JAVASCRIPT,
    "web/src/cart.ts": JAVASCRIPT,
    "web/app/(store)/[id]/page.tsx": JAVASCRIPT,
    "web/app/(admin)/[id]/page.tsx": JAVASCRIPT,
    "app/models/till.rb": program("class Till", "def charge", "raise", "def pay", "charge", "end", "end"),
    "app/Till.php": program(
        "<?php class Till {", "function charge() {", "throw $e;", "function pay() {", "$this->charge();", last="}"
    ),
    "net/Shop/Till.cs": program(
        "namespace Shop; class Till {", "void Charge() {", "throw null;", "void Pay() {", "Charge();", last="}"
    ),
    "crates/till/src/till.rs": program("", "fn charge() {", "panic!();", "fn pay() {", "charge();"),
    "crates/till/src/option.rs": program("", "fn unwrap() {", "panic!();", "fn pay() {", "unwrap();"),
    "lib/shop/till.ex": program(
        "defmodule Shop.Till do", "def charge(c) do", "c / 0", "def pay(c) do", "charge(c)", "end", "end"
    ),
    "lib/shop/router.ex": program(
        "defmodule Shop.Router do", "def call(c) do", "c", "def init(c) do", "c", "end", "end"
    ),
    "Sources/Shop/Pay/Till.swift": program("", "func charge() {", "fatalError()", "func pay() {", "charge()"),
    "native/till.c": C,
    "native/till.cpp": C,
    "lua/shop/till.lua": program("", "function M.charge()", "error()", "function M.pay()", "M.charge()", "end"),
    "shop/logs.py": """\
def respond(request):
    if request.method == "GET":
        mode = "hybrid"
    log.error("the view gave no response", method=request.method)


def deliver(mail):
    log.warning("could not deliver %(subject)s to %(address)s after %(count)d tries", mail)


def start():
    log.info(
        "server started",
        port=80,
    )


def sign_in(user):
    log.info("Refused the password of " + user + " too many times")


def reserve(sku):
    raise LookupError(f"no stock is left of {sku}")
""",
    "shop/methods.py": 'READS = ["GET"]\nSAFE = "GET"\nMODE = "hybrid"\n',
    "login/form.py": "def form():\n    return 'response'\n",
}


def places(editor, query, **params):
    """Each hit as `path:line`, by its cursor."""
    hits = editor.search(query, **params)["hits"]
    return [f"{hit['path']}:{hit['selectionRange']['start']['line'] + 1}" for hit in hits]


def exact_places(editor, query):
    hits = editor.search(query, explain=True)["hits"]
    exact = [any(part.startswith("exact") for part in hit.get("explain") or ()) for hit in hits]
    return [place for place, is_exact in zip(places(editor, query), exact, strict=True) if is_exact]

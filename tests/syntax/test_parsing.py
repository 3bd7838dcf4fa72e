"""Everything that is found defined in a text of each language, as `kind title first-last`."""

import pytest

from fc_lsp.syntax.parsing import parse

CASES = {}


def case(name, text, definitions):
    """The name starts with the language."""
    CASES[name] = (text, [each.strip() for each in definitions.split(";")])


case(
    "c enum",
    """\
typedef enum {
  OK = 0, /* a, b */
#ifdef X
  OPT(URL, STRING, 2),
#endif
  OLD DEPRECATED(1, x) = ',', LAST
} Code;
""",
    """class Code 1-7; enum_member Code.OK 2; enum_member Code.URL 4; enum_member Code.OLD 6;
    enum_member Code.LAST 6""",
)
case(
    "c fields",
    """\
struct s {
  int a, *b;
  int (*on_close)(int);
  union {
    long raw;
  };
};
extern int z;
static int y;
typedef struct { int q; } T;
""",
    """struct s 1-7; field s.a 2; field s.b 2; field s.on_close 3; field s.raw 5; variable z 8; variable y 9;
    class T 10; field T.q 10""",
)
case(
    "c macros",
    """\
PHP_FUNCTION(str_len)
{
}
int ZEXPORT deflate(int a) {
}
int SYMBOL_OF(spin)(void) {
}
API_PUBLIC Code init(void) {
}
""",
    """function str_len 1-3; function deflate 4-5; function spin 6-7; function init 8-9""",
)
case(
    "cpp class",
    """\
class API_EXPORT Box : public Base {
  Q_OBJECT
 public:
  void Run() LOCKS_EXCLUDED(mu_) {}
  static const int MAX_SIZE = 1;
 signals:
  void done();
 private:
  int size_ GUARDED_BY(mu_);
};
enum class Side : char { Left, Right };
TEST_F(BoxTest, Opens) {
}
""",
    """class Box 1-10; method Box.Run 4; constant Box.MAX_SIZE 5; method Box.done 7; field Box.size_ 9;
    enum Side 11; enum_member Side.Left 11; enum_member Side.Right 11; function Opens 12-13""",
)
case(
    "objc",
    """\
typedef NS_ENUM(NSInteger, Mode) {
  ModeOn,
};
""",
    """enum Mode 1-3; enum_member Mode.ModeOn 2""",
)
case(
    "csharp",
    """\
class A {
  int a, b = 1;
  public event H Changed;
  int P { get; }
}
enum E { X = 1 }
record R(int Age);
""",
    """class A 1-5; field A.a 2; field A.b 2; field A.Changed 3; property A.P 4; enum E 6; enum_member E.X 6;
    class R 7; field R.Age 7""",
)
case(
    "go",
    """\
package a
type S struct {
\tA, B int
\tio.Reader
}
type T = int
const (
\tX Kind = iota
\tY
)
var p, q = 1, 2
func f() {
\ttype row struct {
\t\tID int
\t}
}
""",
    """struct S 2-5; field S.A 3; field S.B 3; class T 6; constant X 8; constant Y 9; variable p 11; variable q 11;
    function f 12-16; struct row 13-15; field row.ID 14""",
)
case(
    "rust",
    """\
enum E {
    A,
    B { x: u8 },
}
struct S { n: u8 }
""",
    """enum E 1-4; enum_member E.A 2; enum_member E.B 3; field B.x 3; struct S 5; field S.n 5""",
)
case(
    "rust macros",
    """\
cfg_rt! {
    cfg_net! {
        pub fn spawn() {}
    }
}
cfg_if! {
    if #[cfg(a)] {
        struct A;
    } else {
        type B = u8;
    }
}
pin_project! {
    pub struct Sleep {
        #[pin]
        entry: T,
    }
}
lazy_static! {
    static ref POOL: P = p();
}
bitflags! {
    struct Flags: u8 {
        const READ = 1;
    }
}
""",
    """function spawn 3; struct A 8; class B 10; struct Sleep 14-17; field Sleep.entry 16; constant POOL 20;
    struct Flags 23-24; constant Flags.READ 24""",
)
case(
    "java",
    """\
enum E {
  A(1), B;
  int x;
  static final int MAX = 1;
}
record R(int age) {}
""",
    """enum E 1-5; enum_member E.A 2; enum_member E.B 2; field E.x 3; constant E.MAX 4; class R 6; field R.age 6""",
)
case(
    "kotlin",
    """\
enum class E { A, B }
data class D(val x: Int, y: Int)
typealias T = Int
""",
    """enum E 1; enum_member E.A 1; enum_member E.B 1; class D 2; field D.x 2; class T 3""",
)
case(
    "scala",
    """\
enum E { case A, B }
case class P(age: Int)
""",
    """enum E 1; enum_member E.A 1; enum_member E.B 1; class P 2; field P.age 2""",
)
case(
    "swift",
    """\
enum E {
  case a, b(Int)
}
""",
    """enum E 1-3; enum_member E.a 2; enum_member E.b 2""",
)
case(
    "dart",
    """\
enum E { a, b }
class C {
  final int size;
}
""",
    """enum E 1; enum_member E.a 1; enum_member E.b 1; class C 2-4; field C.size 3""",
)
case(
    "zig",
    """\
const E = enum { a, b };
const S = struct {
    x: u8,
};
""",
    """enum E 1; enum_member E.a 1; enum_member E.b 1; struct S 2-4; field S.x 3""",
)
case(
    "haskell",
    """\
data A = B { size :: Int } | C Int
""",
    """struct A 1; enum_member A.B 1; field B.size 1; enum_member A.C 1""",
)
case(
    "elixir",
    """\
defmodule U do
  @doc "x"
  @max_age 3
  @type t :: map
  schema "u" do
    field :email, :string
  end
end
""",
    """module U 1-8; constant U.max_age 3; class U.t 4; field U.email 6""",
)
case(
    "python",
    """\
type Pair[T] = tuple[T, T]
a, b = c = 1, 2
DB = {
    'default': {'port': 1},
}
class E(Enum):
    on = 1
class C:
    size: int
    def __init__(self):
        self.size = 1
        self.mode = 2
        self.mode = 3
""",
    """class Pair 1; variable a 2; variable b 2; variable c 2; variable DB 3-5; key DB.default 4;
    key DB.default.port 4; enum E 6-7; enum_member E.on 7; class C 8-13; field C.size 9;
    method C.__init__ 10-13; field C.mode 12""",
)
case(
    "ruby",
    """\
class A
  attr_reader :a, :b
  alias c a
  scope :recent, -> { 1 }
end
create_table "users" do |t|
  t.string "email"
end
""",
    """class A 1-5; field A.a 2; field A.b 2; method A.c 3; method A.recent 4; struct users 6-8;
    field users.email 7""",
)
case(
    "php",
    """\
<?php
enum E { case A; }
class C {
  public $a, $b;
  function __construct(private int $x, $y) {}
}
define('LIMIT', 1);
return [
  'mail' => [
    'host' => env('H'),
  ],
];
""",
    """enum E 2; enum_member E.A 2; class C 3-6; field C.a 4; field C.b 4; method C.__construct 5; field C.x 5;
    constant LIMIT 7; key mail 9-11; key mail.host 10""",
)
case(
    "lua",
    """\
M.defaults = {
  ui = {
    border = 1,
  },
}
""",
    """variable M.defaults 1-5; key M.defaults.ui 2-4; key M.defaults.ui.border 3""",
)
case(
    "bash",
    """\
port=1
export HOST=a
LANG=C sort
: "${TRIES:=3}"
f() {
  local x=1
  y=2
  port=2
  STATE="a b"
}
""",
    """variable port 1; variable HOST 2; variable TRIES 4; function f 5-10; variable STATE 9""",
)
case(
    "typescript",
    """\
enum E { A, B = 1 }
interface I {
  size: number
}
type T = { x: 1 }
export const { a, b: c, ...r } = f(), [e] = g()
const { fs } = require('x')
class C {
  #p = 1
  constructor(private db: D, y) {}
}
const Mode = { On: 1 } as const
function h(o: { no: 1 }) {}
""",
    """enum E 1; enum_member E.A 1; enum_member E.B 1; interface I 2-4; field I.size 3; class T 5; field T.x 5;
    variable a 6; variable c 6; variable r 6; variable e 6; class C 8-11; field C.p 9; method C.constructor 10;
    field C.db 10; variable Mode 12; key Mode.On 12; function h 13""",
)
case(
    "vue",
    """\
<template>
  class Nothing
</template>
<script setup lang="ts">
const save = (a: A) => {}
</script>
<script>
export default {
  methods: {
    load() {},
  },
}
</script>
""",
    """function save 5; key methods 9-11; function load 10""",
)
case(
    "svelte",
    """\
<script>
  let count = 0
</script>
""",
    """variable count 2""",
)
case(
    "astro",
    """\
---
interface Props { title: string }
---
<h1/>
""",
    """interface Props 2; field Props.title 2""",
)
case(
    "html",
    """\
<script src="a.js"/>
<script type="application/json">{"a": 1}</script>
<SCRIPT>
function go() {}
</SCRIPT>
""",
    """function go 4""",
)
case(
    "jinja2",
    """\
{% macro field(name) %}
  <input>
{% endmacro %}
""",
    """function field 1-3""",
)
case(
    "rmarkdown",
    """\
Text
```{r setup}
fit <- function(x) x
```
""",
    """function fit 3""",
)
case(
    "scss",
    """\
$gap: 1px;
:root {
  --main-color: red;
}
""",
    """key gap 1; key main-color 3""",
)
case(
    "sql",
    """\
CREATE TABLE IF NOT EXISTS "app"."users" (
  id serial,
  "email" text,
  PRIMARY KEY (id)
);
create or replace view active as
select 1;
CREATE FUNCTION f() AS $$
begin; end;
$$;
ALTER TABLE users ADD COLUMN age int;
""",
    """struct app.users 1-5; field users.id 2; field users.email 3; struct active 6-7; function f 8-10; key age 11""",
)
case(
    "terraform",
    """\
resource "aws_s3_bucket" "logs" {
  acl = "x"
}
variable "region" {}
module "vpc" {}
locals {
  env = 1
}
""",
    """struct aws_s3_bucket.logs 1-3; key aws_s3_bucket.logs.acl 2; struct var.region 4; struct module.vpc 5;
    key local.env 7""",
)
case(
    "proto",
    """\
message A {
  Other user_id = 1;
  enum E {
    X = 0;
  }
}
service S {
  rpc Get(A) returns (A);
}
""",
    """struct A 1-6; field A.user_id 2; enum A.E 3-5; enum_member E.X 4; interface S 7-9; method S.Get 8""",
)
case(
    "proto with its syntax line",
    'syntax = "proto3";\nmessage A { Other id = 1; enum E { X = 0; } }\n',
    "struct A 2; field A.id 2; enum A.E 2; enum_member E.X 2",
)
case(
    "graphql",
    '''\
"""Doc"""
type A {
  posts(first: Int): Int
}
input I { c: Int }
enum E { X }
union U = A | B
query Mine { a }
''',
    """class A 1-4; field A.posts 3; struct I 5; field I.c 5; enum E 6; enum_member E.X 6; class U 7;
    function Mine 8""",
)
case(
    "prisma",
    """\
model User {
  id Int @id
}
enum Role {
  ADMIN
}
""",
    """struct User 1-3; field User.id 2; enum Role 4-6; enum_member Role.ADMIN 5""",
)
case(
    "make",
    """\
.PHONY: a
CC ?= cc
build-docs check: x
\tY=1 run: it

%.o: %.c
""",
    """variable CC 2; function build-docs 3-4; function check 3-4""",
)
case(
    "just",
    """\
port := 1
test *args:
  run
""",
    """variable port 1; function test 2-3""",
)
case(
    "dockerfile",
    """\
FROM a AS builder
ARG VERSION
FROM b
""",
    """module builder 1-2; key builder.VERSION 2""",
)
case(
    "yaml",
    """\
server:
  tls:
    port: 1 # a: b
  hosts: [a, {name: b}]

# Note: x
jobs:
  lint:
    steps:
    - run: |
        fake: 1
      'on-error': {{ x }}
---
a.b: 1
""",
    """key server 1-4; key server.tls 2-3; key server.tls.port 3; key server.hosts 4; key server.hosts.name 4;
    key jobs 7-12; key jobs.lint 8-12; key jobs.lint.steps 9-12; key jobs.lint.steps.run 10-11;
    key jobs.lint.steps.on-error 12; key a.b 14""",
)
case("yaml with tabs and a no-break space", "a:\n\tb:\u00a01\n", "key a 1-2; key a.b 2")
case("markdown", "Words.\n\n# Top\n\n## Part\n", "string Top 3-5; string Part 5")
case("markdown underlined", "Top\n===\n\nWords.\n", "string Top 1-4")
case(
    "csharp initializer",
    "class A {\n  B b = new B {\n    Size = 1,\n  };\n}\n",
    "class A 1-5; field A.b 2-4",
)
case("cpp statement outside a function", "m_size = 1;\nint total = 2;\n", "variable total 2")
case(
    "json",
    """\
{
  // c: 1
  "server": {
    "url": "http://a/{", "ids": [{"id": 1}]
  },
  "test:unit": "a: b",
  "Forgot it?": "x"
}
""",
    """key server 3-5; key server.url 4; key server.ids 4; key server.ids.id 4; key test:unit 6; key Forgot it? 7""",
)
case(
    "toml",
    '''\
a = """
fake = 1
"""
[server.tls]
port = 1
pool = { size = 2 }

[[bin]]
"my.name" = [
  "x=1",
]
''',
    """key a 1-3; key server.tls 4-6; key server.tls.port 5; key server.tls.pool 6; key server.tls.pool.size 6;
    key bin 8-11; key bin.my.name 9-11""",
)
case(
    "ini",
    """\
[mail]
; a = 1
smtp host: x
""",
    """key mail 1-3; key mail.smtp host 3""",
)
case(
    "properties",
    """\
spring.datasource.url=[a
b.c : 1
""",
    """key spring.datasource.url 1; key b.c 2""",
)
case(
    "xml",
    """\
<?xml version="1.0"?>
<r>
  <!-- <no/> -->
  <string name="app_name">A</string>
  <props>
    <java.version>17</java.version>
  </props>
  <View a="1"
    android:id="@+id/send" />
</r>
""",
    """key app_name 4; key props 5-7; key props.java.version 6; key send 8-9""",
)


def found(name):
    definitions = parse(CASES[name][0].encode(), name.split()[0], True).definitions
    lines = (f"{each.first + 1}" + f"-{each.last + 1}" * (each.last > each.first) for each in definitions)
    return [f"{each.kind.name.lower()} {each.title} {at}" for each, at in zip(definitions, lines, strict=True)]


@pytest.mark.parametrize("name", CASES)
def test_the_definitions_of_a_text(name):
    assert found(name) == CASES[name][1]


@pytest.mark.parametrize(
    ("language", "piece"),
    [("json", '\\"'), ("yaml", "a: ["), ("xml", "<a "), ("c", "enum a{/*"), ("make", "define a\n")],
)
def test_what_is_left_open_is_not_scanned_again_and_again(language, piece):
    """Scanning to the end from each piece would outlast the test's time limit."""
    definitions = parse(piece.encode() * 80_000, language, False).definitions
    assert {each.name for each in definitions} <= {"a"}

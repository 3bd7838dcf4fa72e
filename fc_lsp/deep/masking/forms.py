"""The ways in which languages and config formats write a value and tie it to a name."""

import re


def _pattern(source: str) -> re.Pattern[bytes]:
    return re.compile(source.encode(), re.VERBOSE)


# Strings, and what a line holds before a name.
_STRING = r"""(?:\*?[bruUfLNER@$]{1,2}|u8|r\#+|~[sS])?
    (?: \"{3}((?s:.*?))(?:\"{3}|\Z) | '{3}((?s:.*?))(?:'{3}|\Z) | "((?:[^"\\\n]|\\(?s:.)|""(?=\w))*+)"
      | '((?:[^'\\\n]|\\.|''(?=\w))*+)' | `([^`]{0,8000}+)` | \\"((?:[^"\\\n]|\\[^"])*+)\\" | &quot;([^&\n]*+)&quot;
      | “([^\n]{1,200}?)” | \[\[([^\]\n]*+)\]\] | %[qQ]?\(([^)\n]*+)\)(?!s) | %?q\{([^}\n]*+)\} | q\(([^)\n]*+)\) )"""
LITERAL = _pattern(_STRING)
ANY_QUOTED = _pattern(r""" "((?:[^"\\\n]|\\.)*+)" | '((?:[^'\\\n]|\\.)*+)' """)
QUOTED_WORD = _pattern(r"""["']([\w!@\#$%^&*+/-]{8,}+=*)\\?["']""")
OPEN_QUOTE = _pattern(r"""(?:[^"'`]|(?<=[A-Za-z]{2})'|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`)*+(["'`])""")
COMMENT = _pattern(r"(?:^|\s)(?:\#|//|/?\*|--|;)")
NOTEBOOK_COMMAND = _pattern(r"\s*(?:%(?:set_)?env\ |![\w./ -]*$|![a-z]+\ )")
LINE_LEAD = _pattern(r"""[\s\#;/*>-]*(?:(?i:export|env|arg|set|setx|readonly|local)\s+)?["']?""")

# What follows a name and leads to its value.
_CLOSE = r"""(?:\\?["'`])?\]?\)?"""
_TYPE = r""":\ Annotated\[[^\n]{1,200}?\] | [ \t]+string[ \t]+`[^`\n]{0,100}?(?=(?:env)?[dD]efault:)(?:env)?
    | \[\w*\] | \??[ \t]*:[ \t]*[\w&'<>\[\].|?;\ ]{1,40}? | [ \t]*\{\ ?get;[^}\n]{0,30}\}
    | [ \t]+(?i:as\ )?(?i:string|\[\]byte|text|n?varchar\d?\(\w+\))"""
OPERATOR = _pattern(rf"{_CLOSE}[ \t]*(===?|!==?|=>|:=|<-|(?:\?\??|\|\|)=|=(?!~)|:(?!:))(?:\*\*(?=\ ))?[ \t]*")
TYPED = _pattern(rf"(?:{_TYPE})[ \t]*:?(?:=(?![=>])|(?i:default)\b(?::(?=\"))?)[ \t]*")
_OR = r"\|\||\?\?|\?:|\bor\b|//|\.(?:unwrap_or|or_?[eE]lse|getOrElse)\w*\((?:\|\w*\|)?|\|\s*default\(?"
FALLBACK = _pattern(rf"""{_CLOSE}\s{{0,40}}(?:{_OR}|(?<=["']\))\ \{{)\s{{0,40}}""")
NEXT_ARGUMENT = _pattern(r"""\\?["']\s{0,40},\s{0,40}(?:(?i:default\w*|value|fallback)\ ?[=:]\ ?)?""")
EARLIER_TARGETS = _pattern(r"\s*(?:(?:var|let|local|my)\ )?(?:[\w.$]+,\ ?)+\$?")
EARLIER_VALUE = _pattern(r"""(?:"[^"\n]*"|'[^'\n]*'|[\w.$]+),\ ?""")
CALLEE = _pattern(r"""\b(\w{1,40})!?\(\s*\\?["':]$""")
ACCESSOR = re.compile(rb"(?i)env|^get|^set|^put|define|fetch|default|config|^add|property|header|option|^str|^insert")
CALL = _pattern(r"\(\s{0,40}")
TAKES_A_PASSWORD = re.compile(
    rb"(?i)(?:auth|credentials?|login|authenticate|authentication|connect|connection|jwt\.(?:sign|verify|encode|decode))$"
)
LAST_ARGUMENT = _pattern(r"""(?:\ ?[=:]\ ?)?\((?:\s*(?:"[^"\n]*"|'[^'\n]*'|[\w.]+)\s*,){1,3}\s*""")
SPACE = _pattern(r"""[ \t]+(?:is:?[ \t]+|\|[ \t]*)? | ["'],\ ?(?=["']) | \n[ \t]*-\ (?!-)""")
DIRECTIVE = _pattern(r"\s*(?:ENV|ARG|setx?(?:\ -\w+)*|[Ss]et[Ee]nv)?\s*")

# Markup, and pairs of `name` and `value`.
ELEMENT_TEXT = _pattern(
    r"""(?:["']?(?:\s[^<>]{0,200})?(?<!/)> | </(?i:key|name|param-name)>)
    \s*(?:<(?i:string|value|param-value)>\s*)?(?:<!\[CDATA\[((?s:.{0,4000}?))\]\]>|([^<]{0,20000}+)(?=</))"""
)
NAMES_IT = _pattern(r"""(?:(?i:name|key|id|variable|type)["']?\s*(?:[=:]|=>)?\s*["']?)$""")
ITS_VALUE = _pattern(
    r"""(?:(?!(?i:\b(?:name|key)["']?\s*[=:]))[^<>}]){0,250}?
    \b(?i:value|default|defaultValue|content)["']?[ \t]*(=>|[=:])[ \t]*"""
)
VALUE_BEFORE = _pattern(r"""\b(?i:value)["']?\ ?[=:]\ ?(?:"([^"]*)"|'([^']*)')[^<>{}]*$""")
VALUE_ABOVE = _pattern(r"""-\ value:\ ["']?([^\n]*[^\s"'])["']?\n\ +name:\ ["']?\Z""")
COMPARED_BEFORE = _pattern(r"""(?:"([^"]*)"|'([^']*)')(?:\ ?[=!]==?\ ?|\.equals\()\$?$""")

# Values that are more than one plain string.
WRAPPER = _pattern(
    r"""(?:new\ )?(?:\[\]byte|(?:\w+(?:\.|::)){0,3}(?:Some|Ok|from|new|of|String|str|bytes|Secret\w*|\w*[dD]ecode\w*
    |\w*[eE]ncode|[gG]etBytes|atob|fromhex|FromBase64String|_T|TEXT|Field|SecretKeySpec|\w*hash\w*|useState|ref))\(\s*
    | ConvertTo-SecureString\ (?:-String\ )? | \(\s* | \{(?=["'][^"']*["']\}) | <<(?=")"""
)
GIVES_DEFAULT = _pattern(
    rf"""(?:{_OR}|\belse|\ \?(?:\ [^:]*\ :)?|(?i:default\w*)\ ?[=:]
    |(?i:env|get|fetch|config)\w*\(\s*["'][^"']*["']\s*,)\s*$"""
)
JOINED = _pattern(r"[ \t]*(?:[+.&]|\.\.|<>|\\)?\s{0,80}(?:[+.][ \t]*)?")
LIST = _pattern(r"(?:\[\]string|\w{0,12}Of|vec!|&|array|new\ ?\w*\[\]\ ?|List\.of)?[\[{(]\s{0,80}")
COMMA = _pattern(r"\s{0,80},\s{0,80}")
BYTES = _pattern(r"[\w\[\]!&\ ]{0,24}[\[{(]\s*((?:(?:0[xX][\da-fA-F]{1,2}|-?\d{1,3})\s*,\s*){15,}+\w*)")
HEREDOC = _pattern(r"""<<[<~-]?["']?([A-Z_]+)["']?[^\n]{0,40}\n((?s:.*?))(?:\n[ \t]*\1\b|\Z)""")
BLOCK_SCALAR = _pattern(r"[|>][-+\d]{0,2}[ \t]*(?:\#[^\n]*)?(?=\n)")
LINE_BREAK = _pattern(r"\\?\n\s{0,200}")
CHILD = _pattern(r"""\n+([ \t]*)(-[ \t]+)?(?:([\w."'-]+):(?:[ \t]+|(?=\n)))?([^\n]*)""")
VARIABLE_DEFAULT = _pattern(r"""["']?\$\{[\w.]+:[-=]?(?!\d+:)([^}?\n][^}\n]*)\}""")
YAML_PROPERTY = _pattern(r"(?:!!|&)\w+\ (?=\S)")
QUOTED_LINES = _pattern(r""" "([^"\n]++\n[^"]{0,8000}+)" | '([^'\n]++\n[^']{0,8000}+)' """)
SECTION_ENTRY = _pattern(r"""\s*\n[ \t]*([\w."-]+)[ \t]*=[ \t]*["']?([^\n]*[^\s"'])["']?""")
KUBERNETES_SECRET = re.compile(rb"""kind: +["']?Secret\b""")
KUBERNETES_DATA = re.compile(rb"^[ \t]*(?:data|stringData):(?=[ \t]*\n)", re.MULTILINE)

# Values without quotes.
REST_OF_LINE = _pattern(r"(?:[^\s\\]|\\\n|\\|[ \t]+(?![\s\#]|\Z))++")
WORD = _pattern(r"""(?:[^\s"'`<;&\\]|\\[^nrt"\s]|[;&](?![\s"'&]|[\w\ ]{1,30}=|\Z))++""")
HEADER_VALUE = _pattern(r"""(?:\w+\ )?[^\s"'\\]++(?=\\?["'])""")
UP_TO_SEMICOLON = _pattern(r"""[^;"'<\n]++(?=;)""")
EXPRESSION = _pattern(r"[\w.:@$>-]*[(\[{] | [A-Za-z_]+(?:(?:\.|::|->)[A-Za-z_]\w*)+$ | [!*&][A-Za-z_-]+(?:\ |$)")
# No call or subscript has a word straight after it.
BRACKETS_IN_WORD = _pattern(r"[^(\[]*+[(\[][^)\]]*+[)\]]\w")
CONNECTION_STRING = _pattern(r"(?i:server|host|source|database|user(?:\ id|name)?|uid)=[^;]*;")
YAML_REFERENCE = _pattern(r"![A-Za-z_-]+\  | [*&][A-Za-z_-]+$ | [\[{] | \$\(")
ENDS_LINE = _pattern(r"[ \t]*(?:\\?\n|\Z|\#)")

"""Words that say little of what is looked for, although code may seldom use them."""

STOP_WORDS = frozenset(
    """a an and are as at be been by can code could did do does done e for from g happen happens has have how i
    implementation implementations implemented in into is it its like me my of on onto or our s should so that the
    their them there these they this those to used uses using via was we were what when where whether which while who
    why will with within would you your""".split()  # noqa: SIM905
)
_CHATTER = """about actually again also am anyone anything aren being but cannot currently d decide decided decides
    didn doesn don even ever gotten had he hello her here hi him his however if instead isn just know ll m maybe may
    might must need needed needs please possible probably rather re really said say says seem seems she shouldn
    somebody someone something still t than thank thanks then thing things think too us ve very want wanted wants
    wasn way won wonder"""
_VAGUE = """after all another any before each every find get gets got handle handled handles keep keeps kept less let
    lets logic look made make makes many more much no not now one only other out own part people place same see some
    such tell two up work works"""
_OF_ANY_REPORT = """above actual appreciate behavior behaviour below bin bug call context correct correctly describe
    description environment error example expect expected file fine fix following help import information install
    installed issue last lib line linux local mac macos minimal occurs os output packages platform print problem
    py python recent report reproduce result run running screenshots site snippet solution steps traceback tried try
    ubuntu usr version versions windows working wrong"""
_REPORT_WEIGHTS = dict.fromkeys(_OF_ANY_REPORT.split(), 0.15)
_WEIGHTS = dict.fromkeys(_CHATTER.split(), 0.05) | dict.fromkeys(_VAGUE.split(), 0.3)


def word_weight(word: str) -> float:
    return _WEIGHTS.get(word, 1.0)


def weight_in_report(word: str) -> float:
    """Below its title."""
    return _REPORT_WEIGHTS.get(word) or word_weight(word)

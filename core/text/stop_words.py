"""English words that say nothing of a text's subject."""

_WORDS = """a about after again all also am an and any are as at be because been before being both but by can
    could did do does each either else etc even every for from had has have he her here him his how i if in
    into is it its just let may me might more most much must my of off on once one only onto or other our
    out over own per s same shall she should so some such t than that the their them then there these they
    this those through to too under until up upon us use used uses using very via was we were what when
    whenever where whether which while who whose why will with would you your"""
STOP_WORDS = frozenset(_WORDS.split())

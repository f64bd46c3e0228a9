"""What the labels of classes say: which is the case, which are slips, which mean no value."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from itertools import permutations

from genopath.formats.names import plain

_CASES = {"case", "cases", "yes", "y", "true", "t", "affected", "disease", "diseased", "patient"}
_CASES |= {"positive", "pos", "present", "tumor", "tumour"}
_CONTROLS = {"control", "controls", "ctrl", "ctl", "no", "n", "false", "unaffected", "healthy"}
_CONTROLS |= {"normal", "cn", "nc", "hc", "negative", "neg", "absent", "none", "wt", "wildtype"}
_NEGATIONS = ("non", "not", "no", "never", "without", "un")
_NO_VALUE = re.compile(
    r"\?+|--+|n[./]?[ad]\.?|nan|unk(nown)?|missing|refused|do(n'?t| not) know|prefer not.*"
    r"|not[ _](available|applicable|reported|done|known|assessed|determined)|#.+[!?]",
    re.I,
)


def case_score(label: str, other: str) -> int:
    """Of two labels, the one that scores higher is the case."""
    words = set(re.findall(r"[^\W_]+", label.lower()))
    # "Nondemented" beside "Demented", "no diabetes" beside "T2D", and "ER-" beside "ER+".
    negates = any(plain(label) == prefix + plain(other) for prefix in _NEGATIONS)
    if negates or label.endswith("-") or len(words) > 1 and words.intersection(_NEGATIONS):
        return -2
    words = {plain(label), *(word for word in words if len(word) > 1)}
    return bool(words & _CASES) - bool(words & _CONTROLS)


def mean_no_value(labels: list[str]) -> list[str]:
    """A dash alone is among them, unless a plus stands beside it."""
    return [x for x in labels if _NO_VALUE.fullmatch(x) or x == "-" and "+" not in labels]


def _letters(label: str) -> str:
    """Without a full stop, or spaces and hyphens before a word. Those in "1-2" and "A-" stay."""
    return re.sub(r"[\s_-]+(?=[^\W\d])|[.,;:*]+$", "", unicodedata.normalize("NFKC", label))


def find_slip(counts: Counter[str]) -> tuple[str, str] | None:
    """Two labels that seem to be one: a word and its abbreviation, or a word and a rare typo."""
    if not 2 < len(counts) <= 100:
        return None
    for one, other in permutations(sorted(counts), 2):
        a, b = one.casefold(), other.casefold()
        if _letters(a) == _letters(b):
            return one, other
        if not (a.isalpha() and b.isalpha()) or set(b) <= set("ivx"):  # Stages I and III differ.
            continue
        if b.startswith(a) and len(b) > len(a) + 1:
            return one, other
        if 10 * counts[one] <= counts[other] and SequenceMatcher(None, a, b).ratio() >= 0.8:
            return one, other
    return None

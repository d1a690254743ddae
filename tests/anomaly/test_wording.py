import re

import pytest

from forensic.anomaly.wording import worded
from forensic.behaviour.windows.families import FAMILIES

PHRASES = {feature.phrase for family in FAMILIES.values() for feature in family.features}


@pytest.mark.parametrize(
    ("phrase", "one"),
    [
        ("{} hosts contacted", "1 host contacted"),
        ("{} addresses sought by ARP", "1 address sought by ARP"),
        ("{} Modbus requests that neither read nor write", "1 Modbus request that neither reads nor writes"),
        ("{} bits of entropy in its ports", "1 bit of entropy in its ports"),
        ("{} of its neighbours drawn from their gateway", "1 of its neighbours drawn from their gateway"),
    ],
)
def test_one_is_singular(phrase, one):
    assert (worded(phrase, "1"), worded(phrase, "1.5")) == (one, phrase.format("1.5"))


def test_no_feature_counts_one_in_the_plural_or_mangles_a_word():
    wrong = re.compile(r"\b1 (?!times|Modbus|address)\w+s\b|(ie|sse|bu)\b")
    assert [one for phrase in PHRASES if wrong.search(one := worded(phrase, "1"))] == []

from random import Random

from ctperf._rounds import shuffled_rounds


def test_each_key_has_one_turn_a_round_in_a_changing_order():
    log = []

    def measure(key):
        log.append(key)
        return ord(key)

    times = shuffled_rounds(
        "aBcD", measure, 100, Random(0), group_by=str.islower, after_round=lambda: log.append(" ")
    )
    assert list(times.items()) == [(key, [ord(key)] * 100) for key in "aBcD"]
    assert set("".join(log).split()) == {"BDac", "BDca", "DBac", "DBca"}

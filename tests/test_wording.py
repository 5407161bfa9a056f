import json
import random
import subprocess

from glyphlive.assets import STATIC
from glyphlive.wording import dollars


def test_a_fraction_of_a_cent_is_not_free():
    sums = [0, 0.00105, 0.02, 0.0995, 1234.5]
    assert [*map(dollars, sums)] == ["$0.00", "$0.0011", "$0.02", "$0.10", "$1,234.50"]


def test_terminals_and_pages_word_a_sum_alike():
    chance = random.Random(0)
    sums = [round(10 ** chance.uniform(-6, 4), chance.randrange(2, 9)) for _ in range(2000)]
    code = f"{(STATIC / 'js/format.js').read_text()}\nconsole.log(JSON.stringify({sums}.map(dollars)))"
    node = subprocess.run(["node", "--input-type=module"], input=code, text=True, capture_output=True)
    assert json.loads(node.stdout) == [*map(dollars, sums)]

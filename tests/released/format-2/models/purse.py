from fractions import Fraction

from cpsolve import Data, Puzzle, require


def puzzle(most=2):
    """Collect three coins in a purse that holds fewer."""
    p = Puzzle("purse", coins=Data(), share=Data())
    p.start(coins=set(), share=Fraction(1))
    p.goal(lambda s: len(s.coins) == 3)

    @p.move("abc")
    def add(s, coin):
        require(coin not in s.coins and len(s.coins) < most)
        s.coins.add(coin)
        s.share /= 3

    return p

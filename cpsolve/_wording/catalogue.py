"""The catalogue's puzzles in words, for reports and graphs.

A statement holds for any parameters. Its blanks are parameters, fields of the start, or the label
of the model's first move. Move labels are the same in every language.
"""

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from cpsolve._wording.phrase import Phrase


class Entry(NamedTuple):
    title: Phrase
    fields: Mapping[str, str]  # each field's name in Chinese
    statement: Phrase
    key: Phrase  # how to read states, moves and drawings
    options: Mapping[str, Phrase] = MappingProxyType({})  # said where that parameter is set
    parity: Phrase | None = None  # why a move keeps the parity of the pairs out of order


_ENTRIES = {
    "bridge": Entry(
        Phrase("The bridge and the torch", "过桥问题"),
        {"person": "人", "torch": "手电"},
        Phrase(
            "Some people must cross a bridge at night, in the least time. Their times in minutes "
            "are {times}. At most two cross at once, at the slower one's pace, and they must "
            "carry the only torch.",
            "几个人要在夜里用最短的时间过桥，各人所需的分钟数为 {times}。每次至多两人同行，"
            "用时以较慢者为准，而且必须带着唯一的手电。",
        ),
        Phrase(
            "People are A, B, … in that order. 1 is the near side and 0 the far side, and * is "
            "the torch. A+B-> takes two people over, and A<- brings one back.",
            "各人依次记作 A、B……。1 表示在出发的一侧，0 表示在对岸，* 是手电。"
            "A+B-> 表示两人过桥，A<- 表示一人返回。",
        ),
    ),
    "coins": Entry(
        Phrase("Flipping coins", "翻硬币问题"),
        {"coin": "硬币"},
        Phrase(
            "Coins lie in a row. Flip one at a time, until they show a goal pattern.",
            "硬币排成一行，每次翻转一枚，要使它们成为目标状态。",
        ),
        Phrase(
            "0 or H is heads, and 1 or T is tails. flip(1) flips the first coin.",
            "0（H）表示正面，1（T）表示反面。flip(1) 表示翻转第 1 枚。",
        ),
    ),
    "hanoi": Entry(
        Phrase("The Tower of Hanoi", "汉诺塔问题"),
        {"peg": "柱"},
        Phrase(
            "Move a {disks}-disk tower from peg 1 to peg {pegs}, the last. Move one top disk at a "
            "time, and never put a disk on a smaller one.",
            "把 {disks} 个圆盘从 1 号柱移到最后的 {pegs} 号柱。每次只能移动最上面的一个盘，"
            "大盘不能压在小盘上。",
        ),
        Phrase(
            "Disks are A, B, … from the smallest, and a state gives the peg of each. "
            "A:1->2 takes disk A from peg 1 to peg 2.",
            "圆盘从小到大记作 A、B……，状态依次给出各盘所在的柱。"
            "A:1->2 表示把 A 从 1 号柱移到 2 号柱。",
        ),
    ),
    "jealous-husbands": Entry(
        Phrase("The jealous husbands", "夫妻过河问题"),
        {"husband": "丈夫", "wife": "妻子", "boat": "船"},
        Phrase(
            "Married couples, {couples} in all, must cross a river in a boat for {boat}. On the "
            "banks and in the boat, no wife may be with another man unless her husband is there.",
            "{couples} 对夫妻要过河，小船至多载 {boat} 人。无论在岸上还是船上，"
            "丈夫不在场时，妻子都不能与别的男子在一起。",
        ),
        Phrase(
            "H is a husband and W a wife. 1 is the left bank and 0 the right. H1+W1-> takes the "
            "first couple to the right, and W1<- brings her back.",
            "H 是丈夫，W 是妻子。1 表示在左岸，0 表示在右岸。"
            "H1+W1-> 表示第一对夫妻去右岸，W1<- 表示妻子返回。",
        ),
    ),
    "klotski": Entry(
        Phrase("Klotski", "华容道"),
        {"board": "棋盘"},
        Phrase(
            "Slide the pieces, without lifting or turning any, until piece A reaches the middle "
            "of the bottom edge.",
            "滑动棋子（不能拿起，也不能转动），使棋子 A 到达底边正中。",
        ),
        Phrase(
            "A state is the board, and a dot an empty cell. Pieces of one shape share a letter, a "
            "capital in the first cell and small in the rest. G:b2->b1 moves the piece whose first "
            "cell is b2, named as in chess with a1 at the bottom left.",
            "状态就是棋盘，圆点是空格。形状相同的棋子用同一个字母，第一格大写，其余小写。"
            "G:b2->b1 表示移动第一格在 b2 的棋子；格子按国际象棋的方式命名，左下角为 a1。",
        ),
        {
            "slides": Phrase(
                "Any run of one piece counts as one move.", "连续滑动同一枚棋子只算一步。"
            )
        },
    ),
    "knight-swap": Entry(
        Phrase("Swapping knights", "跳马换位问题"),
        {"board": "棋盘"},
        Phrase(
            "Bring the knights to the goal position. Each moves as in chess, to an empty square.",
            "把各马移到目标位置。马按国际象棋的走法移动，且只能落在空格上。",
        ),
        Phrase(
            "W is a white knight, B a black one, and a dot an empty square. Squares are named as "
            "in chess, with a1 at the bottom left, so a move reads a1->b3.",
            "W 是白马，B 是黑马，圆点是空格。格子按国际象棋的方式命名，左下角为 a1，"
            "a1->b3 表示从 a1 跳到 b3。",
        ),
    ),
    "lights-out": Entry(
        Phrase("Lights Out", "关灯游戏"),
        {"light": "灯"},
        Phrase(
            "Turn all the lights off. Pressing a light toggles it and those above, below, left "
            "and right of it.",
            "把所有的灯关掉。每按一盏灯，它和上下左右相邻的灯都改变状态。",
        ),
        Phrase(
            "1 or # is on, and 0 or a dot is off. press(1,2) presses the light in row 1, column 2.",
            "1（#）表示亮，0（圆点）表示灭。press(1,2) 表示按第 1 行第 2 列的灯。",
        ),
    ),
    "matches": Entry(
        Phrase("Turning matches", "翻火柴问题"),
        {"match": "火柴"},
        Phrase(
            "In a row of {size}, every match points up. Make them all point down, turning two "
            "neighbours over at a time.",
            "{size} 根火柴排成一行，头都朝上。每次把相邻的两根同时翻转，要使它们全都朝下。",
        ),
        Phrase(
            "0 or ^ points up, and 1 or v points down. turn(1,2) turns the first two.",
            "0（^）表示朝上，1（v）表示朝下。turn(1,2) 表示翻转第 1、2 根。",
        ),
    ),
    "missionaries": Entry(
        Phrase("Missionaries and cannibals", "传教士与野人问题"),
        {"missionaries": "传教士", "cannibals": "野人", "boat": "船"},
        Phrase(
            "Missionaries ({missionaries}) and cannibals ({cannibals}) must cross from the left "
            "bank to the right, in a boat for {boat} that cannot cross empty. On a bank with "
            "missionaries, the cannibals may never outnumber them.",
            "{missionaries} 个传教士和 {cannibals} 个野人要从左岸渡到右岸，小船至多载 {boat} 人，"
            "且不能空驶。任何一岸只要有传教士，野人就不能比传教士多。",
        ),
        Phrase(
            "A state counts who is on the left bank, and boat is 1 when it is there. 1M1C-> takes "
            "one of each to the right, and 1C<- brings a cannibal back.",
            "状态记录左岸的人数，船在左岸时记 1。"
            "1M1C-> 表示一个传教士和一个野人去右岸，1C<- 表示一个野人返回。",
        ),
        {"boat_rule": Phrase("The rule holds in the boat too.", "在船上也须遵守这条规则。")},
    ),
    "pancakes": Entry(
        Phrase("Sorting pancakes", "翻煎饼问题"),
        {"stack": "煎饼"},
        Phrase(
            "Sort a stack of pancakes, smallest on top. A move flips over some of the top ones.",
            "把一摞煎饼排成上小下大。每次把最上面的若干张整体翻转。",
        ),
        Phrase(
            "A state lists the sizes from the top down. flip(3) reverses the top three.",
            "状态自上而下列出各张的大小。flip(3) 表示翻转最上面的三张。",
        ),
    ),
    "peg-solitaire": Entry(
        Phrase("Peg solitaire", "三角孔明棋"),
        {"peg": "棋子"},
        Phrase(
            "On a triangle of side {side}, only hole {empty} is empty. A peg jumps over a "
            "neighbour into an empty hole, and the neighbour is removed. Leave one peg.",
            "边长为 {side} 的三角形棋盘上，只有 {empty} 号孔是空的。棋子可跳过相邻的一枚落入空孔，"
            "被跳过的棋子即被拿走。要求最后只剩一枚。",
        ),
        Phrase(
            "Holes are numbered by rows: 1, then 2 and 3, and so on. 1 or o is a peg, and 0 or a "
            "dot is a hole. 4->1 jumps from hole 4 to hole 1.",
            "各孔逐行编号：第一行是 1，第二行是 2、3，依此类推。1（o）表示有棋子，"
            "0（圆点）表示空孔。4->1 表示从 4 号孔跳到 1 号孔。",
        ),
        {"last": Phrase("It must end in hole {last}.", "它必须落在 {last} 号孔。")},
    ),
    "route": Entry(
        Phrase("Finding a route", "路径规划问题"),
        {"town": "城镇"},
        Phrase(
            "Find the shortest way by road from the start to the goal.",
            "沿公路从起点走到终点，求最短的路线。",
        ),
        Phrase(
            "A state is the town where you are. A move takes one road, and costs its length.",
            "状态是当前所在的城镇。每一步走一条公路，代价为它的长度。",
        ),
    ),
    "rush-hour": Entry(
        Phrase("Rush Hour", "塞车时间"),
        {"position": "位置"},
        Phrase(
            "Slide the cars along their lanes until the red car, {first_move[0]}, reaches the "
            "right edge. No car may turn, or pass through a wall or another car.",
            "沿各自的车道滑动汽车，使红车 {first_move[0]} 到达右边缘。"
            "汽车不能转向，也不能穿过墙或别的车。",
        ),
        Phrase(
            "A letter is a car, x a wall, and a dot an empty cell. A state gives each car's "
            "distance from the left or top edge, the red car first. B+2 slides B two cells right "
            "or down, and B-1 one cell left or up.",
            "字母表示汽车，x 是墙，圆点是空格。状态给出各车到左边缘或上边缘的距离，红车排在最前。"
            "B+2 表示 B 向右或向下移两格，B-1 表示向左或向上移一格。",
        ),
    ),
    "sliding-tiles": Entry(
        Phrase("Sliding tiles", "数码问题"),
        {"board": "棋盘"},
        Phrase(
            "Bring the numbered tiles into the goal's order. A move slides a tile into the blank.",
            "把数字方块排成目标状态。每次把与空格相邻的一个方块滑入空格。",
        ),
        Phrase(
            "A state lists the tiles row by row, and 0 or a dot is the blank. A move says where "
            "the blank goes: up, down, left or right.",
            "状态逐行列出各方块，0（圆点）表示空格。"
            "操作指空格移动的方向：up（上）、down（下）、left（左）、right（右）。",
        ),
        parity=Phrase(
            "Why no move can change it: the 0 is the blank, and not a tile. A move left or right "
            "keeps the tiles in their order, and the blank in its row. A move up or down takes "
            "one tile past others, one fewer than the board is wide, and each of those pairs adds "
            "1 to the count or takes 1 from it. If the width is odd, that is an even change. If "
            "it is even, the change is odd; but the blank goes to the next row, and it scores 1 "
            "in every second row, so the sum still changes by an even number.",
            "为什么任何操作都改变不了它：0 是空格，不是方块。左右移动时，方块的先后次序不变，"
            "空格也不换行。上下移动时，一个方块越过“棋盘宽度减 1”个方块，每越过一个，"
            "逆序数就加 1 或减 1。宽度为奇数时，改变量是偶数。宽度为偶数时，改变量是奇数；"
            "但空格同时换到相邻的一行，而它每隔一行记 1，所以总和的改变量仍是偶数。",
        ),
    ),
    "sokoban": Entry(
        Phrase("Sokoban", "推箱子"),
        {"player": "人", "box": "箱子"},
        Phrase(
            "Push every box onto a target. The player pushes one box at a time, and never pulls.",
            "把所有箱子推到目标点上。每次只能推一个箱子，不能拉。",
        ),
        Phrase(
            "# is a wall, @ the player, $ a box and a dot a target; * is a box on a target, and + "
            "the player on one. Floor cells count from 0 in reading order: a state gives the "
            "player's cell, and then 1 for each cell with a box. The moves l, u, r and d walk "
            "left, up, right and down, and L, U, R and D push.",
            "# 是墙，@ 是人，$ 是箱子，圆点是目标点；* 是目标点上的箱子，+ 是目标点上的人。"
            "地面各格从 0 起逐行编号：状态先给出人所在的格，再逐格给出有无箱子（有则记 1）。"
            "l、u、r、d 表示向左、上、右、下走，L、U、R、D 表示推。",
        ),
        {"pushes": Phrase("Only pushes count; walking is free.", "只计推的次数，走动不计代价。")},
    ),
    "switches": Entry(
        Phrase("Switches", "开关问题"),
        {"switch": "开关"},
        Phrase(
            "Press one switch at a time, until the row of them shows a goal pattern.",
            "开关排成一行，每次按一个，要使它们成为目标状态。",
        ),
        Phrase(
            "0 is off and 1 is on. press(1) presses the first switch.",
            "0（off）表示关，1（on）表示开。press(1) 表示按第 1 个。",
        ),
    ),
    "toads-and-frogs": Entry(
        Phrase("Toads and frogs", "青蛙换位问题"),
        {"cell": "格"},
        Phrase(
            "Toads and frogs, {size} of each, must change sides. Toads go only right and frogs "
            "only left, by a step into the gap or a jump into it over one of the other kind.",
            "蟾蜍和青蛙各 {size} 只，要互换位置。蟾蜍只能向右，青蛙只能向左；"
            "每次走进相邻的空位，或跳过一只异类落入空位。",
        ),
        Phrase(
            "T is a toad, F a frog and _ the gap. 3->4 goes from cell 3 to cell 4.",
            "T 是蟾蜍，F 是青蛙，_ 是空位。3->4 表示从第 3 格到第 4 格。",
        ),
    ),
    "water-jug": Entry(
        Phrase("The water jugs", "分水问题"),
        {"jug": "壶"},
        Phrase(
            "Unmarked jugs hold {capacities} litres. Measure out the goal's amounts by pouring "
            "one jug into another, each time until the one is empty or the other full.",
            "几个没有刻度的水壶，容量分别为 {capacities} 升。每次把一个壶的水倒入另一个，"
            "直到倒空或倒满为止，要量出目标状态中的水量。",
        ),
        Phrase(
            "Jugs count from 0, and a state gives the water in each. 1->0 pours jug 1 into jug 0.",
            "水壶从 0 起编号，状态给出各壶中的水量。1->0 表示从 1 号壶倒入 0 号壶。",
        ),
        {
            "target": Phrase(
                "It is enough that any jug holds {target}.", "任一壶中恰有 {target} 升即可。"
            ),
            "tap": Phrase(
                "There is a tap: fill(0) fills jug 0, and drain(0) empties it.",
                "另有水龙头：fill(0) 表示灌满 0 号壶，drain(0) 表示把它倒空。",
            ),
        },
    ),
    "water-sort": Entry(
        Phrase("Water sort", "倒水排序"),
        {"tubes": "试管"},
        Phrase(
            "Sort the colours into a tube each. A tube holds {capacity} layers, and its top "
            "colour may be poured only onto the same colour or into an empty tube.",
            "把各种颜色的水分别归入各自的试管。每支试管至多装 {capacity} 层，"
            "最上面的水只能倒在同色的水上，或倒入空试管。",
        ),
        Phrase(
            "A letter is a colour, and a state lists each tube from the bottom up. Tubes count "
            "from 0: 0->2 pours as much of the first one's top colour as fits into the third.",
            "字母表示颜色，状态自下而上列出各试管中的水。试管从 0 起编号，"
            "0->2 表示把 0 号最上面的同色水尽量倒入 2 号。",
        ),
    ),
    "wolf-goat-cabbage": Entry(
        Phrase("The wolf, the goat and the cabbage", "狼、羊和白菜过河问题"),
        {"hunter": "猎人", "wolf": "狼", "goat": "羊", "cabbage": "白菜"},
        Phrase(
            "A hunter must ferry a wolf, a goat and a cabbage over a river, at most one at a "
            "time. Left without him, the wolf eats the goat, and the goat eats the cabbage.",
            "猎人要把狼、羊和白菜运过河，每次至多带一样。猎人不在场时，狼会吃羊，羊会吃白菜。",
        ),
        Phrase(
            "1 is the left bank and 0 the right. goat-> takes the goat to the right, and alone<- "
            "is the hunter coming back alone.",
            "1 表示在左岸，0 表示在右岸。wolf->、goat->、cabbage-> 分别表示带狼、羊、白菜去右岸，"
            "alone<- 表示独自返回左岸。",
        ),
    ),
}

# The names that the models give their rules. Where the English has blanks, the numbers fill them.
_RULES = [
    Phrase("no water is lost", "水的总量不变"),
    Phrase("the wolf eats the goat", "狼吃羊"),
    Phrase("the goat eats the cabbage", "羊吃白菜"),
    Phrase("outnumbered on the left bank", "左岸野人多于传教士"),
    Phrase("outnumbered on the right bank", "右岸野人多于传教士"),
    Phrase("someone is on the boat's bank", "船所在的岸上必定有人"),
    Phrase("W{n} is with another man, without H{n}", "H{n} 不在场，W{n} 却与别的男子在一起"),
]


def entry_for(name: str, fields: Iterable[str]) -> Entry | None:
    """The entry of the puzzle that has this name and these fields."""
    entry = _ENTRIES.get(name)
    return entry if entry is not None and entry.fields.keys() == set(fields) else None


def statement_text(entry: Entry, values: Mapping[str, object], lang: str) -> list[str]:
    """The sentences that state the puzzle."""
    comma = Phrase(", ", "、").say(lang)
    blanks = {
        name: comma.join(map(str, value)) if isinstance(value, list | tuple) else value
        for name, value in values.items()
    }
    unset = [name for name, value in values.items() if value is None or value is False]
    options = [phrase for name, phrase in entry.options.items() if name not in unset]
    return [phrase.say(lang, **blanks) for phrase in (entry.statement, *options)]


def rule_name(name: str, lang: str) -> str:
    n = next(iter(re.findall(r"\d+", name)), "")
    return next((rule.say(lang, n=n) for rule in _RULES if rule.say("en", n=n) == name), name)

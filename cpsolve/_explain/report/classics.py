"""The catalogue's seven classic puzzles in Chinese. Fields and move labels stay as they are."""

# Titles and the names of rules, by their English.
NAMES = {
    "water-jug": "分水问题",
    "wolf-goat-cabbage": "狼、羊和白菜过河问题",
    "matches": "翻火柴问题",
    "switches": "开关问题",
    "coins": "翻硬币问题",
    "missionaries": "传教士与野人问题",
    "hanoi": "汉诺塔问题",
    "no water is lost": "水的总量不变",
    "the wolf eats the goat": "狼吃羊",
    "the goat eats the cabbage": "羊吃白菜",
    "outnumbered on the left bank": "左岸野人多于传教士",
    "outnumbered on the right bank": "右岸野人多于传教士",
    "someone is on the boat's bank": "船所在的岸上必定有人",
}

# These hold for the default parameters.
STATEMENTS = {
    "water-jug": (
        "三个没有刻度的水壶，容量分别为 3、5、8 升，最大的一个装满了水。请把水平分到两个大壶中。"
        "每次倒水，直到倒空或倒满为止。jug[i] 是 i 号壶中的水量（从 0 编号），"
        "2->1 表示从 2 号壶倒入 1 号壶。"
    ),
    "wolf-goat-cabbage": (
        "猎人（hunter）要把狼（wolf）、羊（goat）和白菜（cabbage）运过河，每次至多带一样。"
        "猎人不在场时，狼会吃羊，羊会吃白菜。1 表示在左岸，0 表示在右岸。goat-> 表示带羊去右岸，"
        "alone<- 表示独自返回左岸。"
    ),
    "matches": (
        "三根火柴排成一行，头都朝上。每次把相邻的两根同时翻转，能否使它们全都朝下？0 表示朝上，"
        "1 表示朝下，turn(1,2) 表示翻转第 1、2 根。"
    ),
    "switches": (
        "三个开关的初始状态为关、开、关。每次按一个开关，要使它们全开或全关。0 表示关，1 表示开。"
    ),
    "coins": (
        "三枚硬币的初始状态为反、正、反。每次翻转一枚，要使它们全为正面或全为反面。"
        "0（H）表示正面，1（T）表示反面，flip(1) 表示翻转第 1 枚。"
    ),
    "missionaries": (
        "三个传教士（M）和三个野人（C）要从左岸渡到右岸，小船每次载一至两人。"
        "任何一岸只要有传教士，野人就不能比传教士多。状态记录左岸的人数，船在左岸时 boat 为 1。"
        "1M1C-> 表示一个传教士和一个野人去右岸。"
    ),
    "hanoi": (
        "把小盘 A 和大盘 B 从 1 号柱移到 3 号柱。每次只能移动最上面的一个盘，大盘不能压在小盘上。"
        "peg[0] 和 peg[1] 是 A 和 B 所在的柱，A:1->3 表示把 A 从 1 号柱移到 3 号柱。"
    ),
}


def name_in(lang: str, name: str) -> str:
    return NAMES.get(name, name) if lang == "zh" else name

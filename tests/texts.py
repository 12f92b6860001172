"""Sentences whose names collide in many ways, and generated corpora."""

import random

SENTENCES = [
    "은행은 예금을 받는다.",
    "저축은행은 서민에게 자금을 빌려준다.",
    "상호저축은행은 금융기관이다.",
    "한빛은행은 서울에 본점을 둔 시중은행이다.",
    "누리온텍은 냉각펌프를 만든다.",
    "(주)누리온 텍은 냉각 펌프와 Heat Pump를 판매한다.",
    '개인정보보호위원회(이하 "위원회"라 한다)를 둔다. 위원회는 기본계획을 수립한다.',
    '금융위원회(이하 "위원회"라 한다)는 은행을 감독한다.',
    '"펌프"란 액체를 옮기는 기계를 말한다.',
    "Northwind Thermal Inc. makes heat pumps.",
    "A geothermal heat pump is a machine.",
    "A pump is a machine. A machine is a pump.",
    "Machines such as turbines and gas turbines need oil.",
    "The Harbor Energy Institute (HEI) is a research institute in Bristol.",
    "The Higher Education Index (HEI) is a ranking.",
    "HEI tests fuel cells.",
    "Ada Whitlock is an engineer. Whitlock was born in Bristol.",
    "Tom Whitlock founded Northwind Thermal in 1998.",
    "| Product | Power |\n| --- | --- |\n| Borealis One | 12 kW |",
    "## Heat pumps",
]
TITLES = ["", "Northwind Thermal", "Bristol (band)", "은행법"]

_WORDS = ["pump", "valve", "heat pump", "gas turbine", "turbine", "sensor", "pressure sensor", "engine", "filter"]


def company(number):
    syllables = ["ka", "lo", "mi", "ren", "tor", "vi", "zu", "bel"]
    return "".join(syllables[int(digit)] for digit in f"{number:05o}").title()


def paragraph(number, sentences=4):
    dice = random.Random(number)
    made = [
        f"{company(number)} Systems makes {dice.choice(_WORDS)}s in {company(dice.randrange(99))}."
        for _ in range(sentences)
    ]
    return " ".join(made)


def corpus(size, start=0):
    return {f"d{number:05}": paragraph(number) for number in range(start, start + size)}

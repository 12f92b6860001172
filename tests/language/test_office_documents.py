"""Manuals, profiles, minutes, contracts and spreadsheets: what an office writes."""

import pytest

from builder.language import analyse
from tests.language.said import Said

STAFF = """\
| Employee ID | Name | Department | Manager |
| --- | --- | --- | --- |
| E1 | Grace Hill | Sales | Tom Reed |"""


@pytest.mark.parametrize(
    "heading", ["Getting Started", "SAFETY INSTRUCTIONS", "Installing The Pump", "2. Payment Terms", "Product Overview"]
)
def test_a_heading_in_ordinary_words_is_no_name(heading):
    said = Said(f"# Aero X200\n\n## {heading}\n\nIt weighs 40 kg.")
    assert said.about() == {"aerox200"}
    assert said.triples("value") == {("Aero X200", "weighs", "integer|kg|40")}


def test_a_heading_that_the_text_repeats_is_a_name():
    said = Said("## Helix Controls\n\nHelix Controls makes valves.")
    assert said.spelled("entity") == {"Helix Controls"}


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("# Aero X200 User Manual\n\nRead this.", "aerox200"),
        ("# 누리온텍 회사 소개서\n\n읽어 주세요.", "누리온텍"),
        ("# Heat Pumps\n\nThey are quiet.", "heatpump"),
        ("# Welcome to Nurion\n\nNurion makes pumps.", "nurion"),
        ("About Us\n\nNurion makes pumps.", "nurion"),
        ("회사 소개\n\n누리온텍은 펌프를 만든다.", "누리온텍"),
    ],
)
def test_subject(text, about):
    assert Said(text).about() == {about}


@pytest.mark.parametrize(
    "text",
    [
        "WARNING: Disconnect the plug. Do not open it.",
        "Q: Why is it loud?\nA: Air may be trapped.",
        "from queues import Client\nclient = Client(Timeout=30)",
        "1. PAYMENT TERMS",
        "4. Ownership of Results",
        "Free Delivery\n\nWe ship within a week.",
        "Next Meeting: 11 April 2024",
        "## Systems",
        "It draws 8 kW.",
        "This is an example. 번호 없음",
        "| a | b |\n| --- | --- |\n|",
        "See Exhibit A and Figure 3.",
        "임펠러와 케이싱, 체크밸브, 열교환기를 점검하십시오.",
    ],
)
def test_no_entities(text):
    assert Said(text).spelled("entity") == set()


def test_what_names_nothing_can_still_be_searched():
    (analysis,) = analyse([f"Roster\n\n{STAFF}\n\nWarning: hot\nclient = connect()\nWeight: 4 kg\nColour: red"])
    assert {"roster", "warn", "client", "weight", "red"} <= set(analysis.terms.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tom Reed directed Jaws.", {("Jaws", "directed by", "Tom Reed")}),
        ("Helix was acquired by Nurion.", {("Nurion", "acquired", "Helix")}),
        ("Nurion builds and sells pumps.", {("Nurion", "builds", "pump"), ("Nurion", "sells", "pump")}),
        ("Ann Lee is an engineer at Nurion.", {("Ann Lee", "engineer at", "Nurion")}),
        ("A boiler has a burner and a casing.", {("boiler", "has", "burner"), ("boiler", "has", "casing")}),
        ("The compressor is part of the heat pump.", {("compressor", "part of", "heat pump")}),
        ("Nurion Ltd. is small. We make pumps.", {("Nurion Ltd.", "makes", "pump")}),
        ("Ann Lee is a poet. We make pumps.", set()),
        ("2.1 Nurion shall supply valves.", {("Nurion", "must supply", "valve")}),
        ("(a) The compressor feeds the condenser.", {("compressor", "feeds", "condenser")}),
        ("Nurion designs, builds and sells pumps.", {("Nurion", it, "pump") for it in ("designs", "builds", "sells")}),
        ("Nurion, which is based in Oslo, owns Helix.", {("Nurion", "based in", "Oslo"), ("Nurion", "owns", "Helix")}),
        ("Nurion has offices in Oslo and Rome.", {("Nurion", "has office in", it) for it in ("Oslo", "Rome")}),
        ("Nurion makes pumps. The company owns Helix.", {("Nurion", "makes", "pump"), ("Nurion", "owns", "Helix")}),
        ("Aero X200 is compatible with Alexa.", {("Aero X200", "compatible with", "Alexa")}),
        ("Aero X200 is not compatible with Alexa.", set()),
        ("# Aero X200 Operator Manual\n\nThe unit is fitted with a valve.", {("Aero X200", "fitted with", "valve")}),
        ("We chose Nurion Ltd. Helix makes pumps.", {("Helix", "makes", "pump")}),
        ("Nurion sells to Tesco, Aldi and Lidl.", {("Nurion", "sells to", it) for it in ("Tesco", "Aldi", "Lidl")}),
        ("한빛전자는 미국과 일본에 수출한다.", {("한빛전자", "수출처", "미국"), ("한빛전자", "수출처", "일본")}),
        (
            "한빛전자(대표 윤서진)는 크다. 윤 대표는 국민은행 출신이다.",
            {("한빛전자", "대표", "윤서진"), ("윤서진", "출신", "국민은행")},
        ),
        ("Ask Ann Lee, Head of Sales, today.", {("Ann Lee", "head of", "Sales")}),
        ("○ 누리온텍은 냉각펌프를 생산함", {("누리온텍", "생산", "냉각펌프")}),
        ("새솔정밀은 누리온텍에 인수됨.", {("누리온텍", "인수", "새솔정밀")}),
        ("누리온텍은 기업입니다. 밸브도 생산합니다.", {("누리온텍", "생산", "밸브")}),
        ("누리온텍은 기업입니다. 본사는 대전에 있습니다.", {("누리온텍", "본사", "대전")}),
        ("누리온텍은 기업입니다. 밸브를 교체하세요.", set()),
        ("태국은 나라이다. 음식을 즐긴다.", set()),
        ("한빛전자는 크다. 이 회사는 연료전지를 만든다.", {("한빛전자", "만들다", "연료전지")}),
        ("한빛전자는 수원에 본사를 두고 있다.", {("한빛전자", "본사", "수원")}),
        ("한빛전자는 새솔정밀과 공급 계약을 체결했다.", {("한빛전자", "공급 계약", "새솔정밀")}),
        ("법인카드는 재무팀에서 관리합니다.", {("재무팀", "관리", "법인카드")}),
        ("밸브는 중국에서 생산합니다.", set()),
        ("압축기는 히트펌프의 부품이다.", {("히트펌프", "구성", "압축기")}),
        ("을은 연료전지를 공급한다.", set()),
        ("한빛전자는 새솔정밀과 합병했다.", {("한빛전자", "합병", "새솔정밀")}),
        (
            "한빛전자는 한결정밀에서 모터를 구매한다.",
            {("한빛전자", "구매", "모터"), ("한빛전자", "구매처", "한결정밀")},
        ),
        ("한빛전자는 다온유통을 인수했다고 14일 밝혔다.", {("한빛전자", "인수", "다온유통")}),
        ("한빛전자는 다온유통을 인수하겠다고 밝혔다.", set()),
        ("한빛전자는 김민수 전무를 대표이사로 선임했다.", {("한빛전자", "대표이사", "김민수")}),
        ("한빛전자는 김민수 교수를 영입했다.", {("한빛전자", "영입", "김민수")}),
        ("한빛전자 자회사 미르소프트는 크다.", {("한빛전자", "자회사", "미르소프트")}),
        ("한빛전자는 밸브를 개발한 뒤 펌프를 출시했다.", {("한빛전자", "개발", "밸브"), ("한빛전자", "출시", "펌프")}),
        ("한빛전자가 지난해 인수한 미르소프트는 크다.", {("한빛전자", "인수", "미르소프트")}),
        ("기상청은 환경부 산하의 기관이다.", {("기상청", "산하", "환경부")}),
        ("김민수 연구원(국민은행)이 왔다.", {("김민수", "소속", "국민은행")}),
        ("김민수는 프랑스의 화가이다.", {("김민수", "국적", "프랑스")}),
        ("미르가드는 PostgreSQL을 기반으로 합니다.", {("미르가드", "기반", "PostgreSQL")}),
        ("AC-300에는 인버터가 탑재되어 있습니다.", {("인버터", "탑재", "AC-300")}),
        ("# 청우 AC-300 사용 설명서\n\n본 제품은 필터로 구성됩니다.", {("청우 AC-300", "구성", "필터")}),
        (
            "법원은 위원을 지정하여야 하고, 과태료를 부과할 수 있다.",
            {("법원", "지정", "위원"), ("법원", "부과(가능)", "과태료")},
        ),
        ("한빛전자는 크다.[1] 밸브도 생산한다.", {("한빛전자", "생산", "밸브")}),
        (
            '한빛전자(이하 "구매자"라 한다)와 새솔정밀(이하 "공급자"라 한다)\n공급자는 밸브를 납품한다.',
            {("새솔정밀", "납품", "밸브")},
        ),
        (
            '주식회사 누리온텍(이하 "갑"이라 한다)과 한빛전자 주식회사(이하 "을"이라 한다)'
            "\n을은 갑에게 전지를 공급한다.",
            {("한빛전자", "공급", "전지"), ("한빛전자", "공급처", "누리온텍")},
        ),
    ],
)
def test_relations(text, expected):
    assert Said(text).triples("relation") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pumps and valves are machines.", {("pump", "machine"), ("valve", "machine")}),
        ("Our customers include Equinor and Maersk.", {("Equinor", "customer"), ("Maersk", "customer")}),
        ("There are two types of fuel: diesel and coal.", {("diesel", "fuel"), ("coal", "fuel")}),
        ("Kwame Mensah (Finance Director) agreed.", {("Kwame Mensah", "finance director")}),
        ("Boiler: A vessel that heats water.", {("boiler", "vessel")}),
        ("Heat pump: A device that moves heat.", {("heat pump", "device")}),
        ("사과와 배는 과일이다.", {("사과", "과일"), ("배", "과일")}),
        ("김민수는 배우이자 가수이다.", {("김민수", "배우"), ("김민수", "가수")}),
        ("김민수와 이서연은 동료이다.", set()),
        ("사과, 배 등의 과일", {("사과", "과일"), ("배", "과일")}),
        ("한빛전자는 제조업체임", {("한빛전자", "제조업체")}),
        ("펌프의 종류에는 원심펌프, 기어펌프가 있습니다.", {("원심펌프", "펌프"), ("기어펌프", "펌프")}),
        ("펌프에는 임펠러, 케이싱이 있습니다.", set()),
        ("보일러: 물을 데우는 장치", {("보일러", "장치")}),
    ],
)
def test_is_a(text, expected):
    assert Said(text).pairs("is_a") == expected


def test_a_company_is_not_taken_for_its_founder():
    said = Said("Nordvik Pumps Ltd. was founded by Erik Nordvik. Nordvik acquired Helix.")
    assert ("nordvikpumps", "helix") in {(it.subject, it.object) for it in said.statements}


def test_a_figure_is_not_said_of_someone_who_was_only_mentioned():
    assert Said("Kwame Mensah leads Falcon. The budget is $500.").triples("value") == set()


def test_two_dates_in_brackets_are_a_life_only_of_a_person():
    dates = "(1948년 9월 28일 ~ 2020년 1월 3일)"
    assert Said(f"김민수{dates}는 배우이다.").triples("value") == {
        ("김민수", "출생", "date||1948-09-28"),
        ("김민수", "사망", "date||2020-01-03"),
    }
    assert Said(f"한빛전자{dates}는 기업이다.").triples("value") == set()


def test_the_front_of_a_noun_is_not_read_as_grammar():
    said = Said("정하늘 책임연구원이 제습기 개발 프로젝트를 총괄한다.")
    assert "제습기 개발 프로젝트" in said.spelled("class")


def test_an_army_is_no_county():
    assert Said("미국군이 주둔한다.").names["미국군"].heads[-1] == "조직"


def test_fields_describe_the_heading_or_the_name_above_them():
    assert Said("# Aero X200\n\n- Maker: Nurion\n- Weight: 42 kg").triples("value") == {
        ("Aero X200", "weight", "integer|kg|42")
    }
    assert Said("Nurion makes pumps.\nColour: red\nWeight: 42 kg").triples("value") == set()
    assert Said("# Aero X200\n\nName: Ann Lee\nManager: Tom Reed\nName: Bo Chen\nManager: Ann Lee").triples(
        "relation"
    ) == {("Ann Lee", "manager", "Tom Reed"), ("Bo Chen", "manager", "Ann Lee")}


def test_headers_say_what_cells_are():
    said = Said(STAFF)
    assert said.triples("relation") == {("Grace Hill", "department", "Sales"), ("Grace Hill", "manager", "Tom Reed")}
    assert said.names["gracehill"].heads == ("person",)
    said = Said("| 코드 | 제품명 | 분류 |\n| --- | --- | --- |\n| A-1 | 에코쿨 | 냉동기 |\n| 합계 | 냉동기 | |")
    assert said.pairs("is_a") == {("에코쿨", "제품"), ("에코쿨", "냉동기")}
    said = Said("| First Name | Last Name | City |\n| --- | --- | --- |\n| Ann | Lee | Mountain View |")
    assert said.triples("relation") == {("Ann Lee", "city", "Mountain View")}


def test_a_row_is_never_said_of_another_column():
    assert ("Иван Петров", "manager", "Tom Reed") in Said(STAFF.replace("Grace Hill", "Иван Петров")).triples(
        "relation"
    )
    assert Said(STAFF.replace("Grace Hill", "")).statements == []


@pytest.mark.parametrize("title", ["Staff of Nurion Ltd.", "누리온텍 개요", "직원 명단\n\n2024년 3월 기준"])
def test_a_title_above_a_table_changes_nothing(title):
    titled, plain = Said(f"{title}\n\n{STAFF}"), Said(STAFF)
    assert titled.names == plain.names
    assert titled.triples("relation") == plain.triples("relation")


def test_a_sentence_above_a_table_is_read():
    assert ("Nurion", "makes", "pump") in Said(f"Nurion makes pumps.\n\n{STAFF}").triples("relation")

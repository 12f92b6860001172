import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from builder.language import analyse, analyse_terms, name_key, parse_question, resolve
from builder.language.evidence import MAX_NAME_LENGTH
from builder.language.korean import covered_terms


def evidence(text, document="a.txt"):
    return resolve(document, analyse([text]))[0]


def spelled(text, kind):
    return {m.spelling for m in evidence(text).mentions if m.kind == kind and m.role != "implied"}


def said(text, kind):
    found = [s for s in evidence(text).statements if s.kind == kind]
    return {tuple(filter(None, (s.subject, s.predicate.removeprefix("p:"), s.object))) for s in found}


@pytest.mark.parametrize(
    ("text", "entities", "classes"),
    [
        ("누리온텍은 냉각펌프를 만든다.", {"누리온텍"}, {"냉각펌프"}),
        ("누리온 텍은 냉각 펌프를 만든다.", {"누리온 텍"}, {"냉각 펌프"}),
        ("서울과 서울대는 다르다.", {"서울", "서울대"}, set()),
        ("학생들이 국민은행에서 통장을 만들었다.", {"국민은행"}, {"학생", "통장"}),
        ("「개인정보 보호법」 제3조제1항에 따른 다음 각 호의 경우", {"개인정보 보호법"}, set()),
        (
            "「장애인의 권리에 관한 법률」과 《반지의 제왕》을 읽었다.",
            {"장애인의 권리에 관한 법률", "반지의 제왕"},
            set(),
        ),
        ("엘리자베스 1세는 미시시피 강에 갔다.", {"엘리자베스 1세", "미시시피 강"}, set()),
        ("이사회는 도시ㆍ군계획시설을 정한다.", set(), {"이사회", "도시·군계획시설"}),
        (
            "새솔전자와 미래테크, 한빛정밀은 태양에너지와 원심펌프를 판다.",
            {"새솔전자", "미래테크", "한빛정밀"},
            {"태양에너지", "원심펌프"},
        ),
        ("개인정보 보호위원회가 정한다.", {"개인정보 보호위원회"}, set()),
        ("서류의 제출 및 변경은 대통령령으로 정한다. <개정 2020.1.1>", set(), {"서류"}),
        ("보건복지부장관은 중앙행정기관의 장에게 알린다.", {"보건복지부장관"}, {"중앙행정기관의 장"}),
        ("시ㆍ도지사와 군수ㆍ구청장", set(), {"시·도지사", "군수", "구청장"}),
        ("C++와 C#으로 heat pump를 제어한다.", {"C++", "C#"}, {"heat pump"}),
        ("톰 행크스는 미국 법무부를 찾았다.", {"톰 행크스", "미국 법무부"}, set()),
        ("재무상태표를 친권자에게 보낸다.", set(), {"재무상태표", "친권자"}),
        ("로버트\N{NO-BREAK SPACE}패틴슨이 나왔다ㅋㅋㅋ", {"로버트 패틴슨"}, set()),
    ],
)
def test_names(text, entities, classes):
    assert (spelled(text, "entity"), spelled(text, "class")) == (entities, classes)


@pytest.mark.parametrize(
    "written", ["누리온텍은", "누리온 텍은", "(주)누리온텍은", "㈜누리온텍은", "누리온텍(주)은", "주식회사 누리온텍은"]
)
def test_every_spelling_of_a_company_is_one_name(written):
    key = name_key(unicodedata.normalize("NFD", "누리온텍"), True)
    assert said(f"{written} 냉각펌프를 만든다.", "relation") == {(key, "만들다", "냉각펌프")}


@pytest.mark.parametrize(
    ("spelling", "kind", "heads"),
    [
        ("상호저축은행", "class", ("저축은행", "은행")),
        ("국민은행", "entity", ("은행",)),
        ("은행나무", "class", ("나무",)),
        ("고양이", "class", ()),
        ("찰스 다윈", "entity", ()),
        ("현대자동차", "entity", ()),
        ("프로그램", "class", ()),
        ("비영리법인", "class", ("법인",)),
        ("부위원장", "class", ()),
        ("하수 및 폐수 처리업", "class", ("처리업",)),
        ("기타 협회 및 단체", "class", ("협회및단체",)),
    ],
)
def test_heads_start_at_morpheme_boundaries(spelling, kind, heads):
    assert analyse_terms([spelling], kind)[0].heads == heads


def test_a_term_that_lists_others_is_their_parent():
    terms = ["음료 및 담배 소매업", "담배 소매업", "음료 소매업", "가구 소매업", "소매업"]
    assert set(covered_terms(terms)) == {("담배 소매업", terms[0]), ("음료 소매업", terms[0])}


@pytest.mark.parametrize(
    ("text", "name", "broad"),
    [
        ("김민수 대표가 왔다.", "김민수", "인물"),
        ("㈜누리온텍이 왔다.", "누리온텍", "조직"),
        ("국민은행에 갔다.", "국민은행", "조직"),
        ("순천시에 갔다.", "순천시", "장소"),
        ("「민법」에 따른다.", "민법", "법령"),
    ],
)
def test_broad_types(text, name, broad):
    assert analyse([text])[0].types[name].name == broad


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("사과, 배 등의 과일을 판다.", {("사과", "과일"), ("배", "과일")}),
        ("고래와 같은 포유류는 새끼를 낳는다.", {("고래", "포유류")}),
        ("금융기관인 국민은행은 문을 닫았다.", {("국민은행", "금융기관")}),
        ("포유류인 고래는 새끼를 낳는다.", {("고래", "포유류")}),
        ("누리온텍은 대전에 있는 반도체 기업이다.", {("누리온텍", "반도체기업")}),
        ("탁구는 선수가 공을 치는 스포츠이다.", {("탁구", "스포츠")}),
        ("과일로는 사과, 배 등이 있다.", {("사과", "과일"), ("배", "과일")}),
        ("고래는 포유류의 일종이다.", {("고래", "포유류")}),
        ("배우 전지현이 왔다.", {("전지현", "배우")}),
        ('"선박"이란 물 위를 다니는 구조물로서 대통령령으로 정하는 것을 말한다.', {("선박", "구조물")}),
        ('이 법에서 "어선"이란 고기를 잡는 선박을 말한다.', {("어선", "선박")}),
        ("열교환기란 열을 옮기는 장치를 말한다.", {("열교환기", "장치")}),
        ('"농어업"이란 농업 및 어업을 말한다.', set()),
        ("고래는 물고기가 아니다.", set()),
        ("고래는 물고기이지 않다.", set()),
        ("고래가 물고기라면 아가미가 있을 것이다.", set()),
        ("만약 그렇다면 고래는 물고기이다.", set()),
        ("고래는 물고기인가?", set()),
        ("이전기관 및 이전기업 등의 업무시설", set()),
        ("청장은 천연기념물인 식물의 보급을 맡는다.", set()),
        ('"교통사고"란 사람의 사상 또는 물건의 손괴를 말한다.', set()),
        ('"시설"이란 교육에 쓰는 건물을 말한다.', set()),
        ("구역, 지역 등의 토지를 산다.", set()),
        ("공무원인 위원은 수당을 받지 않는다.", set()),
        ("건물, 토지 등의 소유자는 신고한다.", set()),
        ("단체는 법인으로 한다.", set()),
    ],
)
def test_is_a(text, pairs):
    assert said(text, "is_a") == pairs


def test_a_definition_is_kept_as_written():
    text = '1. "선박"이란 물 위를 다니는 구조물(부선을 포함한다)을 말한다.'
    assert said(text, "definition") == {("선박", "물 위를 다니는 구조물(부선을 포함한다)")}


@pytest.mark.parametrize(
    ("text", "triples"),
    [
        ("누리온텍은 펌프와 밸브를 생산한다.", {("누리온텍", "생산", "펌프"), ("누리온텍", "생산", "밸브")}),
        (
            "누리온텍은 펌프를 만들고 밸브를 수입한다.",
            {("누리온텍", "만들다", "펌프"), ("누리온텍", "수입", "밸브")},
        ),
        ("누리온텍은 펌프를 만드는 회사를 인수했다.", {("누리온텍", "인수", "회사")}),
        ("누리온텍은 대전에 위치한다.", {("누리온텍", "위치", "대전")}),
        ("누리온텍은 김민수에 의해 설립되었다.", {("김민수", "설립", "누리온텍")}),
        ("누리온텍이 개발한 냉각펌프는 조용하다.", {("누리온텍", "개발", "냉각펌프")}),
        ("《호빗》은 톨킨이 지은 소설이다.", {("톨킨", "짓다", "호빗")}),
        ("누리온텍은 대전에 있는 회사이다.", {("누리온텍", "위치", "대전")}),
        ("# 케냐\n\n수도는 나이로비이다.", {("케냐", "수도", "나이로비")}),
        (
            "누리온텍은 펌프를 생산하여 새솔전자에 납품한다.",
            {("누리온텍", "생산", "펌프"), ("누리온텍", "납품처", "새솔전자")},
        ),
        (
            "누리온텍은 펌프를 만드는 회사이며 본사는 울산에 있다.",
            {("누리온텍", "만들다", "펌프"), ("누리온텍", "본사", "울산")},
        ),
        ("누리온텍은 펌프를 생산할 계획이다.", set()),
        ("누리온텍의 대표는 김민수이다.", {("누리온텍", "대표", "김민수")}),
        ("김민수 국민은행 연구원이 말했다.", {("김민수", "소속", "국민은행")}),
        ("순천시(시장 김민수)가 밝혔다.", {("순천시", "시장", "김민수")}),
        ("법원은 과태료를 부과할 수 있다.", {("법원", "부과가능", "과태료")}),
        ("누리온텍은 펌프를 만들지 않는다.", set()),
        ("누리온텍은 펌프를 안 만든다.", set()),
        ("누리온텍은 펌프를 생산할 수 없다.", set()),
        ("누리온텍은 펌프를 판매하여서는 아니 된다.", set()),
        ("누리온텍은 펌프를 생산할 예정이다.", set()),
    ],
)
def test_relations(text, triples):
    assert said(text, "relation") == triples


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("누리온텍은 1998년 3월 2일에 설립되었다.", ("누리온텍", "설립", "date||1998-03-02")),
        ("위원의 임기는 3년으로 한다.", ("위원", "임기", "integer|년|3")),
        ("# 누리온텍\n\n1998년에 설립되었다.", ("누리온텍", "설립", "gYear||1998")),
    ],
)
def test_values(text, value):
    assert said(text, "value") == {value}


def test_a_statement_points_at_its_sentence():
    text = "# 소개\n\n① 날이 맑다. 누리온텍(대전)은 냉각펌프를 만든다. 비가 온다."
    [relation] = [s for s in evidence(text).statements if s.kind == "relation"]
    assert text[relation.start : relation.end] == "누리온텍(대전)은 냉각펌프를 만든다."


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("부산항만공사(BPA)가 밝혔다.", {("bpa", "부산항만공사")}),
        ("한국전력공사(한전)가 밝혔다.", {("한전", "한국전력공사")}),
        ("인간의 친구(best friend)라고 한다.", set()),
        ("손흥민(LAFC)이 뛰었다.", set()),
        ('개인정보보호위원회(이하 "위원회"라 한다)를 둔다.', set()),
    ],
)
def test_aliases_for_the_whole_collection(text, pairs):
    assert said(text, "alias") == pairs


@pytest.mark.parametrize("body", ["개인정보보호위원회", "국가인권위원회"])
def test_a_short_name_holds_throughout_its_document(body):
    chunks = [f'{body}(이하 "위원회"라 한다)를 둔다.', "위원회는 기본계획을 수립한다. 위원회는 법인으로 한다."]
    statements = resolve("a.txt", analyse(chunks))[1].statements
    assert {(s.subject, s.object) for s in statements if s.kind != "declaration"} == {
        (body, "기본계획"),
        (body, "법인"),
    }


def test_a_bare_surname_holds_within_its_document():
    bought = "신 회장은 호텔을 인수했다."
    assert ("신동빈", "인수", "호텔") in said(f"신동빈 회장이 왔다. {bought}", "relation")
    ours, theirs = ({s.subject for s in evidence(bought, name).statements} for name in ("a.txt", "b.txt"))
    assert ours and theirs and not ours & theirs


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("# 은행법\n\n다음과 같다.", {name_key("은행법", True)}),
        ("## 제3조 (금융기관)\n\n다음과 같다.", {"금융기관"}),
        ("제3조 (금융기관)\n\n다음과 같다.", {"금융기관"}),
        ("# 제1장 총칙\n\n다음과 같다.", set()),
        ("누리온텍은 대전의 기업이다. 펌프가 있다.", {"누리온텍"}),
    ],
)
def test_what_a_text_is_about(text, about):
    assert {m.name for m in evidence(text).mentions if m.role == "about"} == about


@pytest.mark.parametrize("question", ["누리온텍", "냉각 펌프", "냉각펌프는?", "제3조", "은행"])
def test_a_question_shares_the_terms_of_its_answer(question):
    terms = analyse(["누리온텍은 제3조제1항에 따라 냉각펌프를 국민은행에 판다."])[0].terms.split()
    asked = parse_question(question).terms.split()
    assert asked and set(asked) <= set(terms)


def test_a_question_offers_its_names_without_particles():
    keys = {span.key for span in parse_question("누리온 텍은 「개인정보 보호법」의 냉각펌프를 만드나요?").spans}
    assert {"누리온텍", "개인정보보호법", "냉각펌프"} <= keys


@pytest.mark.parametrize(
    "text", ["은행" * 40_000, "뷁" * 3_000 + "은 펌프를 만든다.", "누리온텍 " * 3_000, "(가" * 5_000]
)
def test_endless_input_gives_bounded_names(text):
    names = [*evidence(text).mentions, *analyse_terms([text], "class")]
    assert max(len(part) for name in names for part in (name.name, name.spelling)) <= MAX_NAME_LENGTH


def test_any_text_is_analysed_alike_whatever_the_batch_or_thread():
    dice = random.Random(0)
    pieces = "누리온텍|은행|김|회장|씨|은 |를 |의 |인 |등의 |이다. |한다|란 |말한다|장|"
    pieces += '(|)|「|」|"|이하 |·|, | |제3조|3년|A|😀|㈜|\n# '
    texts = ["".join(dice.choices(pieces.split("|"), k=dice.randint(1, 25))) for _ in range(400)]
    with ThreadPoolExecutor(4) as pool:
        alone = [found[0] for found in pool.map(analyse, [[text] for text in texts])]
    assert analyse(texts[::-1])[::-1] == alone
    for text, analysis in zip(texts, alone, strict=True):
        found = resolve("a.txt", [analysis])[0]
        assert {s.subject for s in found.statements} <= {m.name for m in found.mentions if m.name}, text

import datetime
import textwrap
import unicodedata

import pytest

from builder.documents import read_sheets, split
from tests.documents import makers
from tests.documents.makers import FOOTNOTE, ROWS, SECTION, SENTENCE, TABLE, TITLE, text_of

REPORT = f"# {TITLE}\n\n## {SECTION}\n\n{SENTENCE}\n\n{TABLE}\n\n[1] {FOOTNOTE}"
ODS_CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
CSV = "".join(",".join(row) + "\n" for row in ROWS)


@pytest.mark.parametrize("suffix", ["markdown", "html", "docx", "pptx", "hwpx", "hwp", "pdf"])
def test_one_report_gives_one_text_in_every_format(suffix):
    text = text_of(f"보고서.{suffix.upper()}", getattr(makers, suffix)())
    assert (text.text, text.title, text.warning) == (REPORT, TITLE, "")


@pytest.mark.parametrize("flags", [0, 5], ids=["uncompressed", "for distribution"])
def test_other_ways_of_saving_hwp(flags):
    assert text_of("a.hwp", makers.hwp(flags)).text == REPORT


def test_hwp_tabs_spaces_and_characters_beyond_the_basic_plane():
    paragraph = makers.hwp_paragraph("서울" + makers.hwp_control(9, b"abcd") + "부산\x1e𠀀\n대구")
    header = makers.record(71, 1, b"daeh") + makers.hwp_paragraph("머리말", 2)
    assert f"{TABLE}\n\n서울 부산 𠀀\n대구\n\n[1]" in text_of("a.hwp", makers.hwp(extra=paragraph + header)).text


@pytest.mark.parametrize(("name", "make"), [("a.hwp", makers.hwpx), ("a.doc", makers.docx), ("a.xls", makers.html)])
def test_the_content_decides_the_format(name, make):
    assert text_of(name, make()).text == REPORT


@pytest.mark.parametrize("name", ["report", "보고서 2024.01.05", "v1.2 of the report"])
@pytest.mark.parametrize(
    "make",
    [makers.pdf, makers.hwp, makers.docx, lambda: b"<!DOCTYPE html>" + makers.html(), lambda: REPORT.encode("utf-16")],
)
def test_a_file_with_no_extension_is_read_as_what_it_is(name, make):
    assert text_of(name, make()).text == REPORT


def test_a_no_break_space_leaves_markdown_as_it_is():
    assert text_of("a.md", makers.markdown().decode().replace(" ", "\xa0")).text == REPORT


def test_a_title_may_be_a_number():
    assert text_of("a.jsonl", '{"id": 1, "title": 1984, "text": "A novel."}').title == "1984"


def test_rtf():
    assert text_of("a.rtf", r"{\rtf1\ansi\ansicpg949 \'bc\'ad\'bf\'ef pumps\par}").text == "서울 pumps"


def test_slides_are_pages():
    text = text_of("a.pptx", makers.pptx())
    assert text.pages == [0, REPORT.index("## ")]
    assert split(text)[0].page == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.txt", REPORT, REPORT),
        ("a.md", makers.markdown().decode(), REPORT),
        ("a.html", makers.html().decode(), REPORT),
        ("a.csv", CSV, TABLE),
        ("a.jsonl", f'\n{{"id": "a", "text": "{SENTENCE}"}}\n', SENTENCE),
    ],
    ids=["txt", "md", "html", "csv", "jsonl"],
)
def test_encodings_and_line_ends(name, source, expected, encoding, newline):
    assert text_of(name, source.replace("\n", newline).encode(encoding)).text == expected


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("서울 본사", "cp949"), ("똠방각하 이야기", "cp949"), ("It’s Müller’s café", "cp1252"), ("é", "utf-8")],
)
def test_short_files_are_not_misjudged(text, encoding):
    assert text_of("a.txt", text.encode(encoding)).text == text


def filtered(book):
    book.active.row_dimensions[2].hidden = True


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("semicolons.csv", CSV.replace(",", ";")),
        ("tabs.tsv", CSV.replace(",", "\t")),
        ("tabs.xls", CSV.replace(",", "\t").encode("utf-16")),
        ("hint.csv", "sep=;\n" + CSV.replace(",", ";")),
        ("spaces.csv", "".join(", ".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS)),
        ("empty rows.csv", "\n,,\n" + CSV.replace("\n", "\n,,\n\n")),
        ("empty columns.csv", CSV.replace(",", ",,").replace("\n", ",,\n")),
        ("decomposed.csv", unicodedata.normalize("NFD", CSV)),
        ("forced text.csv", CSV.replace("12", '="12"')),
        ("plain.xlsx", makers.xlsx()),
        ("offset.xlsx", makers.xlsx([[], *[[None, *row] for row in ROWS[:2]], [], [None, *ROWS[2]]])),
        ("filtered.xlsx", makers.xlsx(change=filtered)),
        ("plain.xls", makers.xls()),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_one_table_however_it_was_saved(name, content):
    assert text_of(name, content).text == TABLE


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("공급, 현황\n\n" + CSV.replace(",", ";"), f"공급, 현황\n\n{TABLE}"),
        (f"현황,,\n{CSV}※ 단위는 대,,\n", f"현황\n\n{TABLE}\n\n※ 단위는 대"),
        (f"# Exported today\n{CSV}", f" # Exported today\n\n{TABLE}"),
        (f"{CSV}\n{CSV}", f"{TABLE}\n\n{TABLE}"),
        ("a;b\n1,5;2,5\n", "| a | b |\n| --- | --- |\n| 1,5 | 2,5 |"),
        (',n\n"a|b\nc",1\n', "|  | n |\n| --- | --- |\n| a\\|b c | 1 |"),
        ("name\npump\nvalve; small\n", "name\npump\nvalve; small"),
    ],
)
def test_what_stands_around_a_table(source, expected):
    assert text_of("a.csv", source).text == expected


def test_a_workbook_with_merged_cells_dates_and_a_hidden_sheet():
    def change(book):
        book.active.title = "납품"
        for cells in ["A1:C1", "A2:A3", "B2:C2", "A4:A5"]:
            book.active.merge_cells(cells)
        book.create_sheet("단가").sheet_state = "hidden"
        book["단가"].append(["비밀"])

    rows = [
        ["현황"],
        ["회사", "납품"],
        [None, "날짜", "비율"],
        ["한빛", datetime.date(2024, 1, 2), 0.1 + 0.2],
        [None, "미정", 1],
    ]
    text = text_of("a.xlsx", makers.xlsx(rows, change))
    assert text.text == (
        "## 납품\n\n현황\n\n| 회사 | 납품: 날짜 | 납품: 비율 |\n| --- | --- | --- |\n"
        "| 한빛 | 2024-01-02 | 0.3 |\n| 한빛 | 미정 | 1 |"
    )
    assert (text.title, text.warning) == ("", "hidden sheets were not read: 단가")


def test_rows_as_saved_keep_their_numbers():
    content = "sep=;\na;b\n\n회사 이름;\n".encode("cp949")
    assert read_sheets("csv", content)[""] == [
        [],
        ["a", "b"],
        [],
        ["회사 이름", ""],
    ]
    assert read_sheets("xlsx", makers.xlsx([[], [None, "a"], ["1"]]))["Sheet"] == [["", ""], ["", "a"], ["1", ""]]


def test_an_opendocument_workbook():
    rows = "".join(f"<table:table-row>{''.join(map(ODS_CELL.format, row))}</table:table-row>" for row in ROWS)
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    parts["content.xml"] = (
        f'<office:spreadsheet><table:table table:name="Sheet1">{rows}</table:table></office:spreadsheet>'
    )
    assert text_of("a.ods", makers.zipped(parts)).text == TABLE


def test_tables_side_by_side():
    text = text_of("a.csv", "a,b,,,\n1,2,,c,d\n3,4,,5,6\n").text
    assert text == "| a | b |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |\n\n| c | d |\n| --- | --- |\n| 5 | 6 |"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<table><tr><td><h1>T</h1><p>a<td><p>b</table>", "# T\n\na\n\nb"),
        (
            "<table><tr><th>k<th>v<tr><td rowspan=2>a<td>1<tr><td>2</table>",
            "| k | v |\n| --- | --- |\n| a | 1 |\n| a | 2 |",
        ),
        ("<header><ul><li><a href=/>Home</a></ul></header><main><p>a<br>b</main><p>ad", "a\nb"),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n- b\n4. c"),
        ("<p>2024-01-02<h1>Notice</h1><p>성 &nbsp; 명", "# Notice\n\n2024-01-02\n\n성명"),
        ("<font>" * 2000 + "deep", "deep"),
    ],
    ids=["layout table", "rowspan", "menus", "lists", "title", "unclosed tags"],
)
def test_html(source, expected):
    assert text_of("a.html", source).text == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("---\ntitle: 'Pumps'\ndraft: true\n---\nText.", "# Pumps\n\nText."),
        ("Pumps\n=====\n![logo](a.png) *heat* `pump`<!-- todo -->", "# Pumps\n\nheat pump"),
        ("```\n# comment\n```", " # comment"),
        ("**「민법」**은 법률이다.", "「민법」은 법률이다."),
    ],
)
def test_markdown(source, expected):
    assert text_of("a.md", source).text == expected


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("width", [60, 76, 90])
def test_hard_wrapped_lines_are_joined(name, width):
    paragraph = " ".join(["The Nurion Tech Company of New South Wales makes heat pumps for Acme."] * 6)
    assert text_of(name, textwrap.fill(paragraph, width)).text == paragraph


@pytest.mark.parametrize(
    "lines", ["누리온텍\n한빛전자\n가람화학", "Acme makes pumps.\nBolt makes valves.", "pump\nvalve"]
)
def test_lines_ended_on_purpose_stay_apart(lines):
    assert text_of("a.txt", lines).text == lines

import pypdfium2
import pytest

from builder.documents import read
from builder.errors import UnreadableError
from tests.documents.makers import ROWS, TABLE, draw_table, pdf_of, saved, scanned, text_of, write


def column(lines, x=60, top=100):
    return [(x, top + 14 * index, 10, line) for index, line in enumerate(lines)]


def test_columns_are_read_one_after_the_other():
    left = ["Acme makes self-locking nuts and sells its self-", "locking bolts to the makers of heavy indus-"]
    left += ["trial pumps, whose largest plant is in New"]
    right = ["South Wales and employs a hundred people", "who build valves."]
    text = text_of(
        "a.pdf", pdf_of([*column(left), *column(right, x=320), (60, 80, 20, "Fasteners of the Southern World")])
    )
    assert text.text == (
        "# Fasteners of the Southern World\n\n"
        "Acme makes self-locking nuts and sells its self-locking bolts to the makers"
        " of heavy industrial pumps, whose largest plant is in New South Wales"
        " and employs a hundred people who build valves."
    )


@pytest.mark.parametrize("space", ["", " "], ids=["spaces dropped", "spaces written"])
def test_a_korean_word_broken_at_the_margin_is_whole_again(space):
    lines = ["기상청장은 관측망에 관한 사항을 정할 때 해", f"양수산부장관과 미리 충분하게 협의하여야{space}", "한다."]
    expected = "기상청장은 관측망에 관한 사항을 정할 때 해양수산부장관과 미리 충분하게 협의하여야 한다."
    assert text_of("a.pdf", pdf_of(column(lines))).text == expected


def test_running_heads_go_and_a_paragraph_runs_over_the_page():
    bodies = [
        ["The first page of this report is about the old", "pumps and the valves of the Nurion Tech"],
        ["Company."],
    ]
    pages = [[(60, 30, 9, f"Annual report, page {n}"), *column(body)] for n, body in enumerate(bodies, 1)]
    text = read("pdf", pdf_of(*pages), "Given")
    assert text.text.endswith("the valves of the Nurion Tech Company.")
    assert "Annual" not in text.text
    assert [text.text[offset:][:8] for offset in text.pages] == ["# Given\n", "Company."]


@pytest.mark.parametrize("repeated", [0, 1], ids=["no header", "header repeated"])
def test_a_table_goes_on_over_the_page(repeated):
    more = [["누리온텍", "냉각펌프", "3"], ["새솔기계", "압축기", "4"], ["다온정밀", "밸브", "5"]]
    pages = [lambda canvas, rows=rows: draw_table(canvas, rows, 100) for rows in (ROWS, ROWS[:repeated] + more)]
    text = text_of("a.pdf", pdf_of(*pages))
    assert text.text == TABLE + "".join(f"\n| {' | '.join(row)} |" for row in more)
    assert text.pages == [0, len(TABLE) + 1]


def stamped(canvas):
    scanned(canvas)
    write(canvas, [(60, 400, 8, "Scanned by Acme")])


def test_a_partly_scanned_file_names_its_unread_pages():
    text = text_of("a.pdf", pdf_of(column(["One."]), scanned, stamped, [], column(["Five."]), scanned))
    assert text.warning.startswith("pages 2-3, 6 of 6 are scanned")
    assert text.text[text.pages[4] :] == "Five."


def test_a_scanned_file_has_no_text():
    with pytest.raises(UnreadableError, match=r"no text: page 1 of 1 is scanned.*OCR"):
        text_of("a.pdf", pdf_of(scanned))


def test_a_scan_with_a_text_layer_is_read():
    def page(canvas):
        scanned(canvas)
        write(canvas, column(["the recognised words of a scanned page lie over its picture"] * 3))

    assert text_of("a.pdf", pdf_of(page)).warning == ""


def test_a_file_that_only_forbids_editing_is_read():
    from reportlab.lib.pdfencrypt import StandardEncryption

    content = pdf_of(column(["Open."]), password=StandardEncryption("", "owner", canModify=0))
    assert text_of("a.pdf", content).text == "Open."


def test_cells_without_rules_do_not_fuse():
    content = pdf_of([(60, 100, 10, "Nurion Tech"), (300, 100, 10, "Acme Holdings"), (60, 114, 10, "Bolt Works")])
    assert text_of("a.pdf", content).text == "Nurion Tech | Acme Holdings\n\nBolt Works"


def test_a_korean_word_broken_in_a_cell_is_whole_again():
    def page(canvas):
        draw_table(canvas, [*ROWS[:2], ["", "", ""]], 100)
        write(
            canvas,
            [
                (66, 165, 10, "가람화학"),
                (186, 158, 10, "배터리에 쓰는 촉매를 생"),
                (186, 169, 10, "산한다"),
                (306, 165, 10, "7"),
            ],
        )

    assert text_of("a.pdf", pdf_of(page)).text == TABLE.replace("촉매", "배터리에 쓰는 촉매를 생산한다")


@pytest.mark.parametrize("drawn", [0, 90])
@pytest.mark.parametrize("shown", [0, 90, 180])
def test_a_rotated_page_reads_the_same(drawn, shown):
    def page(canvas):
        if drawn:
            canvas.transform(0, 1, -1, 0, 800, 0)
        write(canvas, column(["Acme makes pumps and sells them to the", "makers of valves."], top=300))

    document = pypdfium2.PdfDocument(pdf_of(page))
    document[0].set_rotation(shown)
    assert text_of("a.pdf", saved(document.save)).text == "Acme makes pumps and sells them to the makers of valves."


FIGURES = [["1000", "2000", "3000"], ["1100", "2200", "3300"], ["1110", "2220", "3330"]]


@pytest.mark.parametrize(("step", "ruled"), [(120, False), (27, True)], ids=["wide and unruled", "tight and ruled"])
def test_a_table_is_found_among_pages_of_prose(step, ruled):
    def table(canvas):
        if ruled:
            canvas.grid([58 + step * index for index in range(4)], [712 - 16 * index for index in range(4)])
        for row, cells in enumerate(FIGURES):
            write(canvas, [(60 + step * place, 100 + 16 * row, 10, cell) for place, cell in enumerate(cells)])

    prose = column(["Nothing on this page stands beside anything else."])
    text = text_of("a.pdf", pdf_of(prose, table, prose, table)).text
    assert text.count("| 1000 | 2000 | 3000 |\n| --- | --- | --- |\n| 1100 | 2200 | 3300 |") == 2

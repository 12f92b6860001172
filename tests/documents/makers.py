"""Writes one small Korean report in every format, each with a library other than the one that reads it."""

import io
import struct
import zipfile
import zlib

TITLE = "냉각 설비 보고서"
SECTION = "공급 현황"
SENTENCE = "누리온텍은 냉각펌프를 만든다."
DELETED = "폐기된문구"
FOOTNOTE = "본사는 대전에 있다."
ROWS = [["회사", "제품", "수량"], ["한빛전자", "연료전지", "12"], ["가람화학", "촉매", "7"]]
TABLE = "| 회사 | 제품 | 수량 |\n| --- | --- | --- |\n| 한빛전자 | 연료전지 | 12 |\n| 가람화학 | 촉매 | 7 |"


def saved(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def zipped(parts):
    def save(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in parts.items():
                archive.writestr(name, data)

    return saved(save)


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def markdown():
    table = TABLE.replace("| --- | --- | --- |", "|:--|---|--:|")
    text = (
        f"# {TITLE}\n\n## {SECTION}\n\n**누리온텍**은 [냉각펌프](p.html)를 만든다.[^a]\n\n{table}\n\n[^a]: {FOOTNOTE}\n"
    )
    return text.replace("[^a]", "[^1]").encode()


def html():
    rows = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in ROWS)
    return (
        f"<title>{TITLE}</title><script>var a;</script><nav>메뉴</nav><h2>{SECTION}</h2>"
        f"<p><b>누리온텍</b>은 <del>{DELETED}</del>냉각펌프를\n만든다.<sup><a href='#n'>1</a></sup>"
        f"<table>{rows}</table><p id=n>[1] {FOOTNOTE}<div style='display: none'>숨김</div>"
    ).encode()


def docx():
    import docx
    from docx.opc.packuri import PackURI
    from docx.opc.part import Part
    from docx.oxml import parse_xml

    w = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    document = docx.Document()
    document.add_heading(TITLE, 0)
    document.add_heading(SECTION, 2)
    paragraph = document.add_paragraph("누리온텍은 ")
    for element in [
        f'<w:del {w} w:id="1" w:author="a"><w:r><w:delText>{DELETED}</w:delText></w:r></w:del>',
        f'<w:ins {w} w:id="2" w:author="a"><w:r><w:t>냉각펌프를 만든다.</w:t></w:r></w:ins>',
        f'<w:r {w}><w:footnoteReference w:id="2"/></w:r>',
    ]:
        paragraph._p.append(parse_xml(element))
    notes = (
        f'<w:footnotes {w}><w:footnote w:id="2"><w:p><w:r><w:t>{FOOTNOTE}</w:t></w:r></w:p></w:footnote></w:footnotes>'
    )
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    part = Part(PackURI("/word/footnotes.xml"), kind, notes.encode(), document.part.package)
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    fill(document.add_table(3, 3))
    return saved(document.save)


def fill(table):
    for row, cells in enumerate(ROWS):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text


def pptx():
    from pptx import Presentation

    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = TITLE
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = SECTION
    fill(slide.shapes.add_table(3, 3, 0, 3_000_000, 5_000_000, 1_000_000).table)
    slide.shapes.add_group_shape().shapes.add_textbox(0, 2_000_000, 5_000_000, 500_000).text = SENTENCE
    slide.notes_slide.notes_text_frame.text = f"[1] {FOOTNOTE}"
    return saved(deck.save)


def hwpx():
    from hwpx import HwpxDocument

    document = HwpxDocument.new()
    document.add_paragraph(TITLE, char_pr_id_ref=document.styles.ensure_run(size=20))
    document.add_heading(SECTION, 1)
    paragraph = document.add_paragraph(SENTENCE.replace("냉각", DELETED + "냉각"))
    document.tracking.delete(paragraph, match=DELETED)
    document.notes.add_footnote(FOOTNOTE, paragraph)
    fill(document.add_table(3, 3))
    return document.to_bytes()


def xlsx(rows=ROWS, change=lambda book: None):
    import openpyxl

    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(cell) if isinstance(cell, str) and cell.isdigit() else cell for cell in row])
    change(book)
    return saved(book.save)


def xls():
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    for row, cells in enumerate(ROWS):
        for column, text in enumerate(cells):
            sheet.write(row, column, int(text) if text.isdigit() else text)
    return saved(book.save)


def pdf_of(*pages, password=None):
    """A page is a list of (x, y from the top, size, text), or a function that draws it."""
    from reportlab.pdfbase import cidfonts, pdfmetrics
    from reportlab.pdfgen.canvas import Canvas

    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("HYSMyeongJo-Medium"))
    stream = io.BytesIO()
    canvas = Canvas(stream, pagesize=(600, 800), encrypt=password)
    for page in pages:
        page(canvas) if callable(page) else write(canvas, page)
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def write(canvas, lines):
    for x, y, size, text in lines:
        canvas.setFont("Helvetica" if text.isascii() else "HYSMyeongJo-Medium", size)
        canvas.drawString(x, 800 - y, text)


def draw_table(canvas, rows, top):
    canvas.grid([60, 180, 300, 420], [800 - top - 24 * index for index in range(len(rows) + 1)])
    for index, row in enumerate(rows):
        write(canvas, [(66 + 120 * column, top + 17 + 24 * index, 10, text) for column, text in enumerate(row)])


def scanned(canvas):
    from PIL import Image

    canvas.drawInlineImage(Image.new("L", (8, 8), 200), 0, 0, 600, 800)


def pdf():
    def page(canvas):
        write(canvas, [(60, 100, 20, TITLE), (60, 140, 14, SECTION), (60, 170, 10, SENTENCE)])
        draw_table(canvas, ROWS, 200)
        write(canvas, [(60, 700, 8, f"[1] {FOOTNOTE}"), (290, 780, 9, "- 1 -")])

    return pdf_of(page)


def record(tag, level, data):
    return struct.pack("<I", tag | level << 10 | len(data) << 20) + data


def hwp_paragraph(text, level=0, font=0, layout=0, deleted=(0, 0)):
    data = (text + "\r").encode("utf-16-le")
    return (
        record(66, level, struct.pack("<IIH12x", len(data) // 2, 0, layout))
        + record(67, level + 1, data)
        + record(68, level + 1, struct.pack("<II", 0, font))
        + record(70, level + 1, struct.pack("<III", *deleted, 0x11 << 24))
    )


def hwp_control(code, name):
    return chr(code) + name[::-1].decode("utf-16-le") + "\0" * 4 + chr(code)


def hwp(flags=1, extra=b""):
    """No library writes HWP 5, so this follows the specification. Flags: 1 compressed, 2 password, 4 distributed."""
    fonts = [record(21, 1, bytes(42) + struct.pack("<iI22x", size, 0)) for size in (1000, 2000)]
    layouts = [record(25, 1, struct.pack("<I50x", bits)) for bits in (0, 1 << 23)]
    body = hwp_paragraph(TITLE, font=1) + hwp_paragraph(SECTION, layout=1)
    sentence = SENTENCE.replace("냉각", DELETED + "냉각") + hwp_control(17, b"fn  ")
    body += hwp_paragraph(sentence, deleted=(6, 6 + len(DELETED)))
    body += record(71, 1, b"  nf" + bytes(16)) + record(72, 2, struct.pack("<H14x", 1)) + hwp_paragraph(FOOTNOTE, 2)
    body += hwp_paragraph(hwp_control(11, b"tbl ")) + record(71, 1, b" lbt" + bytes(42))
    body += record(77, 2, struct.pack("<IHH10x3H4x", 0, 3, 3, 3, 3, 3))
    for row, cells in enumerate(ROWS):
        for column, text in enumerate(cells):
            body += record(72, 2, struct.pack("<H6x4H18x", 1, column, row, 1, 1)) + hwp_paragraph(text, 2)
    info, body = (
        zlib.compress(data, wbits=-15) if flags & 1 else data for data in (b"".join(fonts + layouts), body + extra)
    )
    header = b"HWP Document File".ljust(32, b"\0") + struct.pack("<II", 0x05000304, flags)
    section = {"ViewText/Section0": distributed(body)} if flags & 4 else {"BodyText/Section0": body}
    return ole({"FileHeader": header, "DocInfo": info, **section})


def distributed(body):
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    # With seed 1, Visual C's rand() gives 41, 18467, 6334, 26500, 19169, 15724: pairs of a byte and a run length.
    pad = b"".join(
        bytes([value & 255]) * ((run & 15) + 1) for value, run in [(41, 18467), (6334, 26500), (19169, 15724)]
    )
    seeded = (1).to_bytes(4, "little") + bytes(252)
    encryptor = Cipher(algorithms.AES(pad[5:21]), modes.ECB()).encryptor()
    return record(28, 0, seeded) + encryptor.update(body + bytes(-len(body) % 16))


def ole(streams):
    """An OLE container of under 64 KB. Streams are padded to 4,096 bytes, which spares it a mini stream."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE
    entries = {"": ["Root Entry", 5, none, none, end, 0]}
    table, sectors = [0xFFFFFFFD, 2, end], b""
    for path, data in streams.items():
        data = data.ljust(max(4096, -(-len(data) // 512) * 512), b"\0")
        folder, _, name = path.rpartition("/")
        for parent, key, entry in [
            ("", folder, [folder, 1, none, none, 0, 0]),
            (folder, path, [name, 2, none, none, len(table), len(data)]),
        ]:
            if key not in entries:
                entry[2], entries[parent][3] = entries[parent][3], len(entries)
                entries[key] = entry
        table += [*range(len(table) + 1, len(table) + len(data) // 512), end]
        sectors += data
    directory = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, left, none, child, *extent)
        for name, kind, left, child, *extent in entries.values()
    )
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    fat = struct.pack(f"<{len(table)}I", *table)
    return head.ljust(512, b"\xff") + fat.ljust(512, b"\xff") + directory.ljust(1024, b"\0") + sectors


def text_of(name, content):
    from builder.documents import read, unpack

    (upload,) = unpack([(name, content.encode() if isinstance(content, str) else content)])
    assert not upload.error
    return read(upload.format, upload.content, upload.title)

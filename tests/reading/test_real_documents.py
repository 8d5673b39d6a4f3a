import pytest

from peeksum.reading import read


@pytest.mark.parametrize(
    ("name", "least_words", "kept", "left_out"),
    [
        ("paper-two-column.pdf", 3800, "published scientific literature into", ["Proceedings of", "In NAACL"]),
        ("crs-brief-two-column.pdf", 1600, "(P.L. 114-255) required", ["crsreports", "nonpartisan"]),
        ("word-processors.pdf", 1150, "typewriter in the mid-19th century", ["•"]),
        ("rust-book-concurrency.docx", 5000, "Handling concurrent programming", ["fn main", "XE "]),
        ("handbook.docx", 480, "The United States Trustee appoints", ["CHAPTER 1"]),
        ("wikipedia-mozilla.html", 2500, "Mozilla is a free-software", ["Retrieved", "[edit]", "[1]", "Main article"]),
        ("v8-blog.html", 2000, "Emscripten has always focused", ["#include", "Creative Commons"]),
        ("winter-sports.epub", 50_000, "There is an amazingly silly", ["Gutenberg", "Image unavailable"]),
        ("poetry.epub", 2300, "The cold storms of winter", ["Standard Ebooks", "public domain"]),
        ("data-collators.srt", 1000, "examples, you're going to see", ["whooshing", "-->"]),
        ("it-accessibility.vtt", 800, "opportunity to participate", ["<v", "Michael Young"]),
        ("rust-book-ownership.md", 3500, "Ownership is a set of rules", ["rustdoc_include", "<span", "`"]),
    ],
)
def test_the_prose_is_the_text_and_nothing_around_it(shared, texts, name, least_words, kept, left_out):
    document = read(shared / "documents" / name)
    prose = " ".join(texts(document))
    assert len(prose.split()) > least_words
    assert kept in prose
    assert [phrase for phrase in left_out if phrase in prose] == []
    assert document.warnings == ()


def test_a_report_reads_the_same_from_pdf_and_markdown(shared, texts):
    pdf, markdown = (read(shared / "documents" / f"crs-report.{suffix}") for suffix in ("pdf", "md"))
    straight = str.maketrans("’“”", '\'""')
    assert [text.translate(straight) for text in texts(pdf)] == [text.translate(straight) for text in texts(markdown)]
    headings = [[d.heading_at(block.start) for block in d.blocks if block.kind == "prose"] for d in (pdf, markdown)]
    assert headings[0] == headings[1]
    assert pdf.page_at(pdf.text.index("Before U.S. and Israeli")) == 3


def test_a_file_of_tables_gives_its_rows_with_a_warning(shared, texts):
    document = read(shared / "documents" / "tables.docx")
    assert texts(document)[0] == "Header 0.0 | Header 0.1 | Header 0.2"
    assert "no running prose" in document.warnings[0]


def test_a_scan_is_summarized(shared, cli):
    pytest.importorskip("rapidocr")
    done = cli("summarize", shared / "documents" / "scanned-no-text.pdf", "-c", "extract")
    assert "bundles PDF document conversion to JSON and Markdown" in done.stdout
    assert "reading page 1 by OCR" in done.stderr and "page 1 was read by OCR" in done.stderr

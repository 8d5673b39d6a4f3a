import json

import docx
import lxml.html
import pytest
from markdown_it import MarkdownIt

from peeksum import ConfigError, Pipeline, read
from peeksum.reading import from_text

HOSTILE = (
    "The <script>alert(1)</script> tag and the [link](x) cost *five* pounds\x07 to remove. "
    "Project Falcon was late. The <img src=x onerror=alert(1)> mark stayed on the page all year. "
) + "Nothing else of any note happened there. " * 3


@pytest.fixture(scope="module")
def extract():
    return Pipeline.from_config("extract")


def text_of(path):
    if path.suffix == ".docx":
        return "\n".join(paragraph.text for paragraph in docx.Document(path).paragraphs)
    page = path.read_text() if path.suffix == ".html" else MarkdownIt().render(path.read_text())
    tree = lxml.html.fromstring(page)
    assert not tree.xpath("//script | //img | //link | //*[@src] | //a[not(starts-with(@href, '#'))]")
    return tree.text_content()


@pytest.mark.parametrize("ending", [".md", ".html", ".docx"])
def test_text_stays_text_and_bans_are_masked(extract, tmp_path, ending):
    document = from_text(HOSTILE, "<b>Falcon</b>.txt")
    extract(document, words=40, ban=["Falcon", "Acme, Inc."]).save(tmp_path / f"brief{ending}")
    text = text_of(tmp_path / f"brief{ending}")
    assert "<script>alert(1)</script>" in text and "[link](x) cost *five*" in text and "[1]" in text
    assert "Warnings" in text and "Falcon" not in text and "Acme, Inc." not in text


def test_sections_are_real_headings_and_lists(examples, tmp_path):
    summary = Pipeline.from_config("earnings")(read(examples / "earnings-call.txt"))
    summary.save(tmp_path / "brief.docx")
    styles = {one.text: one.style.name for one in docx.Document(tmp_path / "brief.docx").paragraphs}
    assert styles["Outlook"] == "Heading 2" and {"List Bullet", "List Number"} <= set(styles.values())
    assert "## Outlook\n\n- " in summary.render("markdown") and "\\[1" not in summary.render("markdown")
    assert summary.render("text") == summary.text


def test_a_sentence_leads_to_its_marked_evidence(extract, report, tmp_path, browser_dom):
    summary = extract(report, words=60)
    summary.save(tmp_path / "brief.html")
    page = lxml.html.fromstring(browser_dom(tmp_path / "brief.html"))
    for link, sentence in zip(page.find_class("sentence"), summary.sentences, strict=True):
        source = page.get_element_by_id(link.get("href")[1:])
        assert source.findtext(".//mark") == " ".join(report.text[sentence.start : sentence.end].split())
        assert "copied" in source.text_content()


@pytest.mark.parametrize("ending", [".md", ".html", ".docx"])
def test_only_our_own_unedited_file_is_replaced(extract, report, tmp_path, ending):
    summary, path = extract(report), tmp_path / f"brief{ending}"
    summary.save(path)
    summary.save(path)
    with pytest.raises(ConfigError, match="one of the inputs"):
        extract(read(path)).save(path)
    if ending == ".docx":
        docx.Document().save(path)
    else:
        path.write_text("My own remark. " + path.read_text())
    before = path.read_bytes()
    with pytest.raises(ConfigError, match="not written by peeksum"):
        summary.save(path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_the_command_writes_a_batch_and_does_not_read_it_back(cli, examples, tmp_path):
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_bytes((examples / "estuary-report.md").read_bytes())
    (tmp_path / "c.pdf").write_text("not a PDF")
    for _ in range(2):
        assert cli("summarize", tmp_path, "-c", "extract", "-o", tmp_path / "brief.html").returncode == 1
        text = text_of(tmp_path / "brief.html")
        assert "Summaries of 3 documents" in text and "Not summarized" in text
    assert cli("summarize", tmp_path, "-c", "extract", "-o", tmp_path / "a.md").returncode == 2


def test_json_and_an_existing_results_file_stay_json_lines(cli, examples, tmp_path):
    arguments = ("summarize", examples / "estuary-report.md", "-c", "extract", "-o", tmp_path / "out.md")
    assert cli(*arguments, "--json").returncode == 0
    assert "1 already in" in cli(*arguments).stderr
    assert json.loads((tmp_path / "out.md").read_text())["summary"]

import csv
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from peeksum.evaluate import evaluate

SCRIPT = "<script>document.title='ran'</script>"
NAME = "=_$a^$ </svg><img src=x>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def output(experiment, tmp_path, sample_rows):
    """Results in which a document, its id, its reference and a strategy's name all look like code."""
    row = sample_rows[0]
    row |= {"id": "=1+1", "document": f"The page held {SCRIPT} in its footer.\n{row['document']}", "summary": SCRIPT}
    evaluate(experiment(sample_rows[:2], strategies=[{"extends": "lead", "name": NAME}], title=SCRIPT), tmp_path)
    return tmp_path


def test_chromium_shows_text_as_text_and_needs_no_other_file(output, browser_dom):
    page = Page(browser_dom(output / "report.html"))
    assert not {"script", "img", "link"} & set(page.tags)
    assert page.tags.count("svg") == 2
    assert all(link.startswith("#") for link in page.links)
    assert page.text.count(f"The page held {SCRIPT} in its footer.") == 2  # the sentence and its span
    assert NAME in page.text
    assert "†" in page.text.partition("Small figures")[0]


def test_names_stay_text_in_spreadsheets_and_in_the_plot(output):
    for name in ("results.csv", "documents.csv"):
        with (output / name).open(newline="") as file:
            row = next(csv.DictReader(file))
        assert row["strategy"] == f"'{NAME}"
    assert row["id"] == "'=1+1"
    assert NAME in ElementTree.parse(output / "rouge-latency.svg").getroot().itertext()

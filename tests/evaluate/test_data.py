import csv
import json

import pyarrow
import pyarrow.parquet
import pytest

from peeksum.errors import ConfigError
from peeksum.evaluate.data import load_examples, load_sample
from peeksum.evaluate.dataset import Dataset

ROWS = [
    {"id": "a", "document": "The café opened.\nIt sold tea, cake and “buns”.", "summary": "A café opened."},
    {"id": "b", "document": "The bridge closed.", "summary": "It closed."},
]
NUMBERED = [{"id": number, "document": f"Text {number}.", "summary": "Text."} for number in range(40)]


def contents(items):
    return [(item.document.id, item.document.text, item.document.query, item.references) for item in items]


def ids(items):
    return [item.document.id for item in items]


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_every_file_format_gives_the_same_items(tmp_path, jsonl):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), tmp_path / "data.parquet")
    excel = write_csv(tmp_path / "excel.csv", ROWS, "utf-8-sig", delimiter=";")
    for path in [jsonl(ROWS), write_csv(tmp_path / "data.csv", ROWS), excel, tmp_path / "data.parquet"]:
        assert contents(load_examples(path)) == [(row["id"], row["document"], None, (row["summary"],)) for row in ROWS]


def test_columns_are_mapped_in_any_case(jsonl):
    path = jsonl([{"Key": 7, "Body": "Text.", "Ask": "Why?", "One": "First.", "Two": "Second."}])
    columns = {"id": "key", "document": "BODY", "query": "ask", "summary": ["one", "two"]}
    assert contents(load_sample(Dataset(path=path, columns=columns)).tested) == [
        ("7", "Text.", "Why?", ("First.", "Second."))
    ]


def test_summaries_win_over_summary_also_as_a_list_in_a_csv_cell(tmp_path, jsonl):
    row = {"document": "Text.", "summary": "One.", "summaries": ["One.", "Two."]}
    as_csv = write_csv(tmp_path / "data.csv", [row | {"summaries": json.dumps(row["summaries"])}])
    for path in (jsonl([row]), as_csv):
        assert contents(load_examples(path)) == [("1", "Text.", None, ("One.", "Two."))]


def test_a_query_in_the_first_line_leaves_the_document(jsonl):
    path = jsonl([{"document": "Who spoke?\nAnn: Hello.", "summary": "Ann."}])
    items = load_sample(Dataset(path=path, query_in_first_line=True)).tested
    assert contents(items) == [("1", "Ann: Hello.", "Who spoke?", ("Ann.",))]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"document": " ", "summary": "S."}, "'document' is empty"),
        ({"document": ["A."], "summary": "S."}, "'document' holds list"),
        ({"document": "A.", "summary": None}, "'summary' is empty"),
        ({"document": "A.", "abstract": "S."}, "no column 'summary'.*'abstract'"),
        ({"document": "A.", "summary": {"text": "S."}}, "'summary' is not text"),
        ({"document": "A.", "summaries": "['One.' 'Two.']"}, "not a JSON list"),
        ({"id": "a", "document": "A.", "summary": "S."}, "'a' is used twice"),
    ],
)
def test_a_bad_row_is_named_even_outside_the_limit_or_else_counted(jsonl, row, cause):
    path = jsonl([*ROWS, row])
    with pytest.raises(ConfigError, match=rf"data\.jsonl:3: .*{cause}"):
        load_sample(Dataset(path=path, limit=1))
    sample = load_sample(Dataset(path=path, skip_invalid=True))
    assert (ids(sample.tested), len(sample.skipped)) == (["a", "b"], 1)


def test_two_summary_columns_of_one_name_are_refused(tmp_path):
    (tmp_path / "data.csv").write_text("document,summary,Summary\nText.,One.,Two.\n")
    with pytest.raises(ConfigError, match="two columns named 'summary'"):
        load_examples(tmp_path / "data.csv")


def test_a_limit_draws_by_the_seed_and_a_larger_one_keeps_the_draw(jsonl):
    path = jsonl(NUMBERED)
    five, ten = (ids(load_sample(Dataset(path=path, limit=limit)).tested) for limit in (5, 10))
    assert len(five) == 5
    assert five == sorted(five, key=int) != list("01234")
    assert set(five) < set(ten)
    assert ids(load_sample(Dataset(path=path, limit=5), seed=1).tested) != five
    assert set(ids(load_sample(Dataset(path=jsonl(NUMBERED[::-1]), limit=5)).tested)) == set(five)


def test_spare_rows_do_not_change_what_is_tested(jsonl):
    dataset = Dataset(path=jsonl(NUMBERED), limit=5)
    sample = load_sample(dataset, at_least=12)
    assert ids(sample.tested) == ids(load_sample(dataset).tested)
    assert (len({*ids(sample.tested), *ids(sample.spare)}), sample.available) == (12, 40)


@pytest.mark.parametrize(
    "names",
    [
        ["a.txt", "a.summary.txt", "a.summary2.txt", "a.query.txt"],
        ["documents/a.txt", "summaries/a.summary1.txt", "summaries/a.txt", "queries/a.txt"],
    ],
)
def test_a_folder_pairs_files_by_name(tmp_path, names):
    files = dict(zip(names, ["Text.", "One.", "Two.", "Why?"], strict=True)) | {".DS_Store": "x"}
    assert contents(load_examples(write_files(tmp_path, files))) == [("a", "Text.", "Why?", ("One.", "Two."))]


@pytest.mark.parametrize(
    ("stray", "cause"), [("b.txt", "no summary"), ("b.summary.txt", "no document"), ("a.md", "same name")]
)
def test_a_file_without_its_partner_is_named(tmp_path, stray, cause):
    with pytest.raises(ConfigError, match=cause) as raised:
        load_examples(write_files(tmp_path, {"a.txt": "Text.", "a.summary.txt": "One.", stray: "Text."}))
    assert stray in str(raised.value)


def test_the_datasets_library_supplies_a_split(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "cache"))
    if not hasattr(pytest.importorskip("datasets"), "load_dataset"):  # the folder of manifests imports as a package
        pytest.skip("needs the `datasets` extra")
    rows = {f"{split}.jsonl": json.dumps({"text": f"For {split}.", "summary": "S."}) for split in ("train", "test")}
    hub = str(write_files(tmp_path / "repository", rows))
    items = load_sample(Dataset(hub=hub, columns={"document": "text"})).tested
    assert contents(items) == [("1", "For test.", None, ("S.",))]
    with pytest.raises(ConfigError, match="no column 'document', only text, summary"):
        load_sample(Dataset(hub=hub))

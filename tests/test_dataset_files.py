"""Datasets in every format: ours, the peers', and those that people make in a spreadsheet."""

import csv
import io
import json
import zipfile
from pathlib import Path

import jsonschema
import openpyxl
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, generate, public_data, write

from synth import ConversationalGolden, Golden, InputError, Persona
from synth.dataset.files import append_goldens, load_goldens, save_goldens
from synth.model.interaction import RetrievedContextData, ToolCall, Turn

EXTENSIONS = ["jsonl", "json", "yaml", "csv", "xlsx"]
CALL = ToolCall(name="get", input_parameters={"city": "東京", "units": "a;b"}, output={"ok": True}, reasoning="why")
FULL = Golden(
    id="g_1",
    input='What does "Plus" cost? 🙂',
    expected_output="=9 €\r\nmonthly ",
    actual_output="",
    context=["Plan | Price\nPlus | 9 €", "a;b, 'c' \"d\"", ""],
    retrieval_context=["x|y", RetrievedContextData(context="z", source="z.md")],
    source_file="hr/leave.md",
    evidence=[{"source": "hr/leave.md", "quote": "Plus | 9 €", "start": 3, "end": 13, "page": 2, "heading": "A > B"}],
    evolutions=["reasoning"],
    lineage=["no"],
    language="no",
    quality={"score": 0.9, "generator": "a", "critic": "b", "checks": {"supported": 0.75}},
    review={"status": "approved", "by": "Zoë", "at": "2027-01-02T10:00:00Z", "note": "-", "content_hash": "1e3"},
    tools_called=[CALL],
    expected_tools=[],
    token_cost=1e-07,
    input_token_count=0,
    output_token_count=12,
    name="0420",
    comments="<r>x</r>",
    custom_column_key_values={"team": "TRUE"},
    additional_metadata={"flag": True, "none": None, "day": "2027-01-02", "input": 3.5},
    status="draft",
    team="billing",
    weights=[1, 2],
)
CONVERSATION = ConversationalGolden(
    scenario="Zoë cancels.",
    expected_outcome="Cancelled.",
    persona=Persona(characteristics="Impatient", name="Zoë"),
    turns=[Turn(role="user", content="Hi"), Turn(role="assistant", content="a|b", tools_called=[CALL])],
    context=[],
)


def load(name, content):
    return load_goldens(write(name, content))


def round_trip(goldens, extension):
    path = Path(f"set.{extension}")
    save_goldens(path, goldens)
    first = path.read_bytes()
    loaded = load_goldens(path)
    assert loaded == goldens
    save_goldens(path, loaded)
    assert path.read_bytes() == first
    return first


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_s1_every_field_survives_every_format(extension):
    long = Golden(input="Long? " * 8000, context=["🙂 " * 30_000, "_x000D_ x005F_"])
    round_trip([FULL, CONVERSATION, Golden(input="007"), long], extension)
    round_trip([], extension)
    assert [path.name for path in Path().iterdir()] == [f"set.{extension}"]


AWKWARD = [
    "=1+1",
    "'=x",
    "-",
    "null",
    "~",
    "1e3",
    "0o7",
    "No",
    "tRuE",
    "<<",
    "a|b",
    "[]",
    "['a']",
    "_x0041_",
    "\r",
    " ",
]
PIECES = st.sampled_from([*AWKWARD, "\n", "\n\n", "\x85", "\u2028", "\0", "# ", ": ", '"', "\\", ";", "\t", "Ω", "🙂"])
TEXT = st.lists(PIECES | st.text(max_size=4), max_size=4).map("".join)
VALUE = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
SHARED = {
    "id": TEXT,
    "context": st.lists(TEXT, max_size=3),
    "evidence": st.lists(st.fixed_dictionaries({"source": TEXT, "quote": TEXT}), max_size=2),
    "review": st.fixed_dictionaries({"status": st.sampled_from(["approved", "rejected", "stale"]), "note": TEXT}),
    "additional_metadata": st.dictionaries(TEXT, VALUE, max_size=3),
    **dict.fromkeys(["mine", "Context", "note", "=odd key"], VALUE),
}
QUESTION = TEXT.map(lambda text: f"{text}?{text}")
GOLDENS = st.fixed_dictionaries({"input": QUESTION}, optional=SHARED | {"expected_output": TEXT}).map(
    Golden.model_validate
) | st.fixed_dictionaries({"scenario": QUESTION}, optional=SHARED).map(ConversationalGolden.model_validate)


@pytest.mark.parametrize("extension", EXTENSIONS)
@given(goldens=st.lists(GOLDENS, min_size=1, max_size=3))
def test_any_goldens_come_back_equal_and_with_the_same_bytes(extension, goldens):
    written = round_trip(goldens, extension)
    if extension == "yaml":
        assert yaml.safe_load(written) == [golden.model_dump(mode="json") for golden in goldens]


def test_saved_goldens_fit_their_schemas_and_leave_out_what_is_unset():
    save_goldens(Path("set.json"), [FULL, CONVERSATION, Golden(input="?")])
    full, conversation, bare = json.loads(Path("set.json").read_bytes())
    for name, record in [("golden", full), ("conversational-golden", conversation)]:
        jsonschema.validate(record, json.loads((ROOT / "schemas" / f"{name}.schema.json").read_bytes()))
    assert full["tools_called"][0]["inputParameters"] == CALL.input_parameters
    assert not {"actual_output", "tools_called", "name"} & set(bare)
    assert set(bare["review"]) == {"status", "by", "at", "note", "content_hash"}


VALUES = ["0420", "N/A", "TRUE", "3.10"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "\ufeffinput,expected_output\r\n" + "".join(f"Q?,{value}\r\n" for value in VALUES) + "\r\n"),
        ("a.csv", "Our tests\n\nInput ; Expected Output;\n" + "".join(f"Q? ; {value};\n;;\n" for value in VALUES)),
        ("a.CSV", ("Question\tAnswer\n" + "".join(f"Q?\t{value}\n" for value in VALUES)).encode("utf-16")),
        ("a.yml", "".join(f"- input: Q?\n  expected_output: {value}\n" for value in VALUES)),
        (
            "a.jsonl",
            "".join(f'{{"Input": "Q?", "expectedOutput": {v}}}\n' for v in [*map(json.dumps, VALUES[:3]), "3.10"]),
        ),
    ],
)
def test_s2_values_load_as_they_were_typed(name, content):
    assert load(name, content) == [Golden(input="Q?", expected_output=value) for value in VALUES]


def test_s2_a_workbook_is_read_as_it_is_shown_with_its_filtered_rows():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Tests")
    for row in [["Tests"], [], ["Input", "Expected output"], ["Q?", 420], ["Q?", "N/A"], ["Q?", True], ["Q?", 3.1]]:
        sheet.append(row)
    sheet["B4"].number_format, sheet["B7"].number_format = "0000", "0.00"
    sheet.row_dimensions[5].hidden = True
    book.save("a.xlsx")
    assert [golden.answer for golden in load_goldens(Path("a.xlsx"))] == VALUES


BOMB = "- input: a\n  l0: &l0 [aaaaaaaaaa]\n" + "".join(
    f"  l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "input,expected_output\nQ?,a\n\n,b\n", "row 4: it has no input"),
        ("a.csv", "input,expected_output\nQ?,1,000\n", "row 2: it has more cells"),
        ("a.csv", "input,input\na,b\n", "two columns called 'input'"),
        ("a.csv", "a,b\n1,2\n", "no header row"),
        ("a.csv", "input,context\nQ?,\"['a', open('x', 'w')]\"\n", "row 2: context"),
        ("a.csv", "format,input\n2,Q?\n", "format 2 is newer"),
        ("a.jsonl", '{"input": "a"}\n{"input": "b", "review": {"status": "fine"}}', "line 2: review.status"),
        ("a.jsonl", '{"input": " "}', "line 1: its input is empty"),
        ("a.json", '[{"input": "a"}, {"format": 2}]', "entry 2: format 2 is newer"),
        ("a.yaml", "- input: a\n- input: b\n  input: c\n", "line 3: 'input' is given twice"),
        ("a.yaml", "- input: a: b\n", "line 1: not valid YAML"),
        ("a.yaml", "input: a\n", "must be a list"),
        ("a.yaml", "- input: " + "[" * 150 + "]" * 150, "nested more than"),
        ("a.yaml", BOMB, "aliases repeat"),
        ("a.yaml", "- input: !!python/object/apply:os.mkdir [x]\n", "line 1: input"),
        ("a.xlsx", "input\nQ?\n", "not a workbook"),
    ],
    ids=lambda value: value[:30],
)
def test_s2_what_cannot_be_read_is_refused_by_place(name, content, message):
    with pytest.raises(InputError, match=message):
        load(name, content)
    assert not Path("x").exists()


def test_no_cell_becomes_a_formula():
    goldens = [Golden(input=text, expected_output=f"a;{text}") for text in ["=1+1", "+1", "-1", "@SUM(1)", "\t=1"]]
    rows = csv.reader(io.StringIO(round_trip(goldens, "csv").decode("utf-8-sig")))
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
    sheet = zipfile.ZipFile(io.BytesIO(round_trip(goldens, "xlsx"))).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet


@pytest.mark.parametrize("extension", EXTENSIONS[2:])
def test_generate_tops_up_any_format(standin, docs, extension):
    path = Path(f"set.{extension}")
    generate(standin, docs, 2, "-o", path)
    first = load_goldens(path)
    assert generate(standin, docs, 4, "-o", path).json["added"] == 2
    assert load_goldens(path)[:2] == first


def test_adding_to_yaml_keeps_its_comments_and_layout():
    before = "# Ours\n- input: 'Πού 🙂?'  # why\n\n# Next\n- {input: b}\n"
    append_goldens(write("a.yaml", before), [Golden(input="🙂?")])
    assert Path("a.yaml").read_text(encoding="utf-8").startswith(before + "- format: 1\n  id: null\n  input: 🙂?\n")


def peer_file(name, notice=lambda _: None):
    return load_goldens(public_data("../interop") / name, notice)


def test_deepevals_files_are_read_as_it_wrote_them():
    plain, pipes, tools, bare = reference = peer_file("deepeval_single.json")
    assert (len(plain.context), plain.source_file, plain.actual_output) == (2, "returns.md", None)
    assert (pipes.retrieval_context[1].source, pipes.custom_column_key_values) == ("pricing.md", {"team": "billing"})
    assert tools.tools_called[0].input_parameters == {"city": "東京", "units": "a;b"}
    assert (bare.input, bare.expected_output, bare.context or []) == ("007", "NA", [])
    for extension in ("jsonl", "csv"):
        notices = []
        found = peer_file(f"deepeval_single.{extension}", notices.append)
        assert (found[0], found[2], found[3].answer, found[3].context or []) == (plain, tools, "NA", [])
        assert found[1].context == "|".join(pipes.context).split("|")
        assert found[1].retrieval_context[2] == pipes.retrieval_context[1]
        assert len(notices) == 2
        short = peer_file(f"deepeval_synthesizer_single.{extension}")
        assert [golden.answer for golden in short] == [golden.answer for golden in reference[:2]]


@pytest.mark.parametrize("extension", ["json", "jsonl", "csv"])
def test_deepevals_conversations_are_read(extension):
    cancel, no_turns = peer_file(f"deepeval_conversational.{extension}")
    assert cancel.turns[1].retrieval_context == ["Plus | 14 days"]
    assert (cancel.turns[1].tools_called[0].name, cancel.user_description) == (
        "cancel_plan",
        "Impatient, writes briefly",
    )
    assert (no_turns.turns, no_turns.context) == (None, None)
    short, _ = peer_file(f"deepeval_synthesizer_conversational.{extension}")
    assert (short.additional_metadata, short.context) == (cancel.additional_metadata, cancel.context)


def test_ragas_files_are_read():
    _, second = found = peer_file("ragas_testset.csv")
    assert found == peer_file("ragas_testset.jsonl")
    assert second.context[0] == "<1-hop>\n\nPlan | Price\nPlus | 9 €"
    assert (second.answer, second.additional_metadata["persona_name"]) == ("9 €, billed monthly.", "Zoë")

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qlab.text.errors import LabError
from qlab.text.numbers import Range, brief, exact, short

REAL, WHOLE = Range(-1e6, 1e6), Range(1, 100_000, whole=True)


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,5", 0.5), (".5", 0.5), ("10%", 0.1), ("0.7 %", 0.007), ("−0,04", -0.04), ("2/3", 2 / 3),
     ("1e-3", 0.001), ("+1", 1), ("0,125", 0.125)],
)  # fmt: skip
def test_numbers_as_people_type_them(text, value):
    assert REAL.read(text, "x") == value


@pytest.mark.parametrize("text", ["10,000", "10 000", "10_000", "1e4", "10000.0"])
def test_whole_numbers_may_be_grouped(text):
    assert WHOLE.read(text, "n") == 10_000


@pytest.mark.parametrize(
    "text", ["nan", "inf", "1e999", "", "1/0", "0x10", "1.2.3", "٣", "9" * 5000]
)
def test_anything_else_is_refused(text):
    with pytest.raises(LabError, match="x takes a number"):
        REAL.read(text, "x")


@pytest.mark.parametrize(("numbers", "text"), [(REAL, "1,000"), (WHOLE, "1.000")])
def test_an_ambiguous_separator_is_never_guessed(numbers, text):
    with pytest.raises(LabError, match="could mean 1000 or 1"):
        numbers.read(text, "x")


@given(st.floats(-1e6, 1e6))
def test_exact_text_reads_back(value):
    assert REAL.read(exact(value), "x") == value


@given(st.floats(1e-30, 1e9), st.sampled_from([1, -1]))
def test_no_value_is_shown_as_zero_or_too_wide_for_a_cell(size, sign):
    assert float(short(sign * size)) == pytest.approx(sign * size, rel=1e-3)
    assert float(brief(sign * size)) == pytest.approx(sign * size, rel=0.5)
    assert len(brief(sign * size)) <= 7

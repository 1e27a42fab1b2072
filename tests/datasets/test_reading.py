import pytest

from runner.datasets.dataset import Attribute, plain_rows
from runner.datasets.header import Header
from runner.datasets.new_rows import read_like
from runner.datasets.reading import read_data
from runner.errors import InputError

MODEL = [
    Attribute("ward", "nominal", ("01", "2", "NA")),
    Attribute("x", "numeric"),
    Attribute("y", "nominal", ("0", "1")),
]


@pytest.mark.parametrize(
    "content",
    [
        "x,note,ward\n1.5,5,01\n2,a,2.0\n3,7,NA\n4,8,9\n",
        "ward,x,y\n1,1.5,?\n2,2,?\nNA,3,?\n9,4,?\n",
        "@relation r\n@attribute x real\n@attribute ward {9,NA,2,01}\n@data\n{0 1.5,1 01}\n2,2\n3,NA\n{0 4}\n",
    ],
)
def test_new_rows_get_the_models_types(save, content):
    data = read_like(save("new.txt", content), Header(tuple(MODEL), 2))
    assert data.attributes == MODEL
    assert plain_rows(data.frame) == [["01", 1.5, None], ["2", 2, None], ["NA", 3, None], [None, 4, None]]
    assert 'the model has not seen ("9")' in data.notes[-1]


@pytest.mark.parametrize(
    ("content", "message"), [("ward\n2\n", 'needs: "x"'), ("ward,x\n2,big\n", 'line 2: "big" in "x" is not a number')]
)
def test_new_rows_that_do_not_fit(save, content, message):
    with pytest.raises(InputError, match=message):
        read_like(save("new.csv", content), Header(tuple(MODEL), 2))


def test_a_wrong_key_is_an_input_error():
    with pytest.raises(InputError, match='dorp is not a known key; did you mean "drop"'):
        read_data("builtin:iris", dorp=["x"])

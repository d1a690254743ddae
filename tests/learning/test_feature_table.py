import gzip

import polars as pl
import pytest

from forensic.errors import InputError
from forensic.learning.feature_table import read_feature_table
from forensic.learning.layout import Layout
from tests.learning.made_up import traffic

CLEAN = "rate,service,label\n1.5,http,normal\n2000,dns,port scan\n,ssh,\n"
FEATURES = pl.DataFrame({"rate": [1.5, 2000, None], "service": ["http", "dns", "ssh"]})
LABELS = ["normal", "port scan", None]


@pytest.fixture
def read(tmp_path):
    def read(content, encoding=None, **layout):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_feature_table(path, Layout(**layout), encoding)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("1.5", "1,5"),
        "Exported flows,,\n\n" + CLEAN.replace("\n", "\n,,\n  \n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN + "rate,service,label\n",
        ' rate , service , LABEL \n 1.5 ,http, Normal\n2E3,"dns","PORT  Scan "\nN/A,ssh,?\n',
        ",rate,service,label,rate\n0,1.5,http,normal,1.5\n1,2000,dns,port scan,2000\n2,,ssh,,\n",
        CLEAN.replace("scan", "\uff53can"),
        gzip.compress(CLEAN.encode()),
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(read, content):
    table = read(content)
    assert table.features.equals(FEATURES)
    assert table.labels.to_list() == LABELS


def test_parquet_and_csv_give_the_same_examples(tmp_path):
    table, labels = traffic()
    table.with_columns(labels).write_csv(tmp_path / "a")
    table.with_columns(labels).write_parquet(tmp_path / "b")
    text, binary = (read_feature_table(tmp_path / name, Layout()).examples() for name in "ab")
    assert (text.encoding, text.classes) == (binary.encoding, binary.classes)
    assert pl.DataFrame(text.matrix).equals(pl.DataFrame(binary.matrix))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("a,label\n", "no rows"),
        ("a,b,class\n1,2,0\n", "no column 'label' among a, b, class"),
        ("a,b,label\n1,2,0\n3,4", "a row has 2 cells and the header 3"),
        ('a,b,label\n1,2,"0\n3,4,1\n5,6,0\n', "quotation mark"),
        ("a,a,label\n1,2,0\n", "both named 'a'"),
        ("a,label\n1,0\n2,1\nl0,1\n", "data row 3 has 'l0'"),
        ("a;label\n1,234;0\n2;1\n", "data row 1 has '1,234'"),
        ("a;label\n1.234,5;0\n2,5;1\n", "has '1.234,5'"),
        ("a,label\n5%,0\n7%,1\n", "has '5%'"),
        (CLEAN.encode("utf-16"), "save it as CSV UTF-8"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (b"PAR1 and then nothing", "Parquet"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_columns_take_their_roles(read):
    table = read(
        "x,Node,site,w,ip,label\n1,A,p,2,10.0.0.1,0.0\n2,a,q,0.5,10.0.0.2,1\n", group="node", source="SITE", weight="w"
    )
    assert table.features.schema == {"x": pl.Float64, "ip": pl.String}
    examples = table.examples()
    assert examples.classes == ("0", "1")
    assert (len(set(examples.groups)), len(set(examples.sources)), examples.weights.tolist()) == (1, 2, [2, 0.5])


def test_columns_that_give_the_label_away_are_noticed(read):
    table = read("id,family,x,label\n" + "".join(f"{n},{'abc'[n // 30]},{n % 2},{n // 60}\n" for n in range(90)))
    assert table.features.columns == ["family", "x"]
    assert [note.split("'")[1] for note in table.notes] == ["id", "family"]


def test_a_models_features_are_read_under_its_names_and_types(read):
    encoding = read("Rate,service,label\n1,http,0\n2,dns,1\n3,80,1\n").examples().encoding
    table = read("service,other,RATE,label\n80,5%,7,0\n", encoding)
    assert encoding.encode(table.features).tolist() == [[7, 0]]

"""Files that are packed, typed, turned about, or wrapped in an instrument's notes."""

import bz2
import gzip
import io
import lzma
import zipfile

import millpond as mp
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io

DAYS = pd.date_range("2024-02-10", periods=40, name="date")
CLEAN = pd.DataFrame(np.random.default_rng(0).normal(9, 3, (40, 2)), DAYS, ["a", "b"])
TEXT = CLEAN.to_csv()
BODY = TEXT.partition("\n")[2]


def stored(write):
    write(file := io.BytesIO())
    return file.getvalue()


def zipped(**files):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)

    return stored(write)


def matlab(**variables):
    return stored(lambda file: scipy.io.savemat(file, variables))


def with_notes(**notes):
    cells = [notes.get(f"row{k}", "fine") for k in range(40)]
    return "\n".join(map(",".join, zip(TEXT.split(), ["note", *cells], strict=True)))


FORMS = {
    "gzip": gzip.compress(TEXT.encode("utf-16")),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zip": zipped(**{"in/t.csv": TEXT, "__MACOSX/._t.csv": "?", "README.txt": "Hello"}),
    "zipped workbook": zipped(book=stored(CLEAN.to_excel)),
    "Parquet with an index": stored(CLEAN[::-1].to_parquet),
    "Parquet with text dates": stored(
        pd.read_csv(io.StringIO(TEXT), dtype={"a": str, "b": str}).to_parquet
    ),
    "Arrow": stored(CLEAN.reset_index().to_feather),
    "stamp below": f"{TEXT}Exported,2024-04-01,\n",
    "counts below": f"{TEXT}\nRows,40,40\nChecked by,7,\n",
    "footnotes": f"{TEXT}\n1,Provisional,\n2,Revised in 2023,\n",
    "data logger": f'"TOA5","Mast","CR1000","1"\n'
    f'"date","a","b"\n"TS","Volts","Amps"\n"","Avg","Avg"\n{BODY}',
    "ticker rows": f"Price,a,b\nTicker,XY,XY\ndate,,\n{BODY}",
    "settings above": "".join(f"Setting {k},{k},{k}.5\n" for k in range(30)) + TEXT,
    "long preamble": "".join(f"key{k}={k}\n" for k in range(50)) + TEXT,
    "header again": TEXT.replace(
        "\n2024-03-01", "\n\ndate,a,b\n# page 2, of 2, at last, now\n2024-03-01"
    ),
    "line breaks in a note": with_notes(row9='"one,\n""two"", three,\nfour"'),
    "padded with NULs": TEXT + "\0" * 99,
    "numbered under a hash": CLEAN.reset_index().to_csv(index_label="#"),
    "labels with a hash": CLEAN.reset_index()
    .set_axis([f"#{k}" for k in range(40)])
    .to_csv(index_label="run"),
    "remarks": TEXT.replace(",", " ").rstrip() + " Provisional",
    "formats under the names": f"date,a,b\n10d,14n,12n\n{BODY}",
    "inches": with_notes(row9='a 12" pipe'),
    "dates across": CLEAN.T.to_csv(index_label="name"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file(read, form):
    table = read(FORMS[form])
    assert (list(table), table.index.name, table.index.to_list()) == (
        ["a", "b"],
        "date",
        DAYS.to_list(),
    )
    np.testing.assert_allclose(table, CLEAN, rtol=1e-15 if "workbook" in form else 0)


REFUSED = {
    "row 11 opens a quote": with_notes(row9='"burst'),
    "row 12 opens a quote": with_notes(row10='"burst', row20='"again'),
    "row 13 opens a quote": with_notes(row11='"burst', row13='a 12"'),
    "row 41 opens a quote": with_notes(row39='"cut'),
    "row 41, column 'b' holds the text 'oops'": TEXT.rpartition(",")[0] + ",oops",
    "row 21, column 'date' holds '2024-02-30'": TEXT.replace("02-29", "02-30"),
    "hold different times": pd.concat(
        [CLEAN[:30].reset_index(), CLEAN[10:].reset_index()], axis=1
    ).to_csv(index=False),
    "not a form of time": CLEAN.to_csv(date_format="Tag %j"),
    "more cells than the header has names": CLEAN[["a"]].abs().to_csv().replace(".", ","),
    "a number with a flag": TEXT.rstrip() + " p",
    "cannot be unpacked": gzip.compress(TEXT.encode())[:-20],
    "2 files.*--sheet": zipped(one=TEXT, two=TEXT),
    "not a Parquet file": stored(CLEAN.to_parquet)[:-9],
    "2 arrays.*--sheet": matlab(x=np.eye(30), y=np.eye(40)),
    "--transpose": matlab(x=CLEAN.to_numpy().T),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_damaged_or_unclear_file_is_refused_with_its_cause(read, cause):
    with pytest.raises(ValueError, match=cause):
        read(REFUSED[cause])


def test_matlab_variables(read):
    a, b = CLEAN.to_numpy().T
    vectors = read(matlab(t=np.arange(40) / 2, a=a, b=b[:, None], rate=2.0, note="text"))
    assert (vectors.index.name, vectors.index[-1], list(vectors)) == ("t", 19.5, ["a", "b"])
    np.testing.assert_array_equal(vectors, CLEAN)
    np.testing.assert_array_equal(read(matlab(run={"x": [a, b]}), transpose=True), CLEAN)
    np.testing.assert_array_equal(read(matlab(x=np.eye(9), y=CLEAN.to_numpy()), sheet="y"), CLEAN)


@pytest.mark.parametrize("heading", ["{}", "X{}", "{0} [YR{0}]"])
def test_years_across_the_columns(read, heading):
    years = [heading.format(year) for year in range(1980, 2020)]
    wide = CLEAN.T.set_axis(years, axis=1).assign(Source="survey").reset_index(names="Land")
    wide.insert(0, "Topic", "Birds")
    table = read("Data source,Survey\n\n" + wide.to_csv(index=False, quoting=1))
    assert (list(table), table.index.to_list()) == (["a", "b"], list(range(1980, 2020)))
    np.testing.assert_array_equal(table, CLEAN)


@pytest.mark.parametrize("year", ["{0}", "FY{0}"])
def test_a_wide_table_heeds_the_names_of_its_months(read, year):
    months = pd.date_range("2020-04", periods=36, freq="MS")
    table = pd.DataFrame(
        np.arange(36).reshape(3, 12),
        [year.format(y) for y in (2020, 2021, 2022)],
        months[:12].strftime("%b"),
    )
    assert read(table.to_csv(index_label="year"), wide=True)["value"].to_dict() == dict(
        zip(months, range(36), strict=True)
    )


def test_a_year_that_is_written_once_runs_on(read):
    rows = [f"{2010 + k // 4 if k % 4 == 0 else ''},Q{k % 4 + 1},{k % 7}" for k in range(40)]
    table = read("\n".join(["year,quarter,v", *rows]))
    assert table.index.to_list() == pd.date_range("2010", periods=40, freq="QS").to_list()


def test_a_first_value_of_zero_is_no_header(read):
    assert read("name,v\n" + "".join(f"r{k},{k * k}\n" for k in range(9)))["v"].tolist() == [
        k * k for k in range(9)
    ]


def test_series_in_numbered_rows_end_together(read):
    rows = pd.DataFrame(
        [np.arange(30) % 7, np.r_[np.arange(25) % 4, [np.nan] * 5]], ["p", "q"]
    ).add_prefix("V")
    table = read(rows.to_csv())
    assert table.iloc[-1].to_dict() == {"p": 29 % 7, "q": 24 % 4}
    assert table.isna().sum().to_dict() == {"p": 0, "q": 5}


@pytest.mark.parametrize("ids", [["north", "south"], [3, 8]])
def test_a_long_table_is_never_advised_to_be_summed(read, ids):
    long = CLEAN.set_axis(ids, axis=1).melt(var_name="shop", ignore_index=False).assign(unit="kg")
    for text in (long.to_csv(), long.sample(70, random_state=0).to_csv()):
        with pytest.raises(ValueError, match=r"several series.*--id 'shop'") as refusal:
            read(text)
        assert "--duplicates" not in str(refusal.value)
    np.testing.assert_array_equal(read(long.to_csv(), id="shop").pivot(columns="shop"), CLEAN)


def test_typed_cells_are_never_read_as_text(read):
    book, rates = openpyxl.Workbook(), [round(1.101 + k, 3) for k in range(40)]
    book.active.append(["date", "rate", "fee", "open"])
    for k, day in enumerate(DAYS):
        book.active.append(
            [day if k % 2 else f"{day:%d.%m.%Y}", rates[k] if k else "1,101", "1.003,5", k % 2 == 1]
        )
    table = read(stored(book.save))
    assert table.index.to_list() == DAYS.to_list()
    assert table.to_dict("list") == {"rate": rates, "fee": [1003.5] * 40, "open": [0, 1] * 20}


@pytest.mark.parametrize("words", [("TRUE", "FALSE"), ("True", "False"), ("yes", "no")])
def test_flags_are_ones_and_zeros(read, words):
    table = read(CLEAN.assign(open=[*words, "", words[0]] * 10).to_csv())
    np.testing.assert_array_equal(table["open"], [1, 0, np.nan, 1] * 10)


@pytest.mark.parametrize(
    "options", [{}, {"sep": ";", "decimal": ","}, {"sep": " "}, {"quoting": 1}]
)
def test_a_large_file_is_exact(read, options):
    random = np.random.default_rng(0)
    values = random.normal(size=(130_000, 2)) * 10.0 ** random.integers(-9, 9, (130_000, 2))
    values[random.integers(1, 59_000, 9), 0] = np.nan
    text = pd.DataFrame(values, columns=["a", "b"]).to_csv(index=False, na_rep="NA", **options)
    for contents in (text, f"A title\n{text}The end: really\n"):
        np.testing.assert_array_equal(read(contents), values)


def test_the_whole_ts_format(tmp_path):
    def sequences(tags, *lines):
        (tmp_path / "in.ts").write_text("\n".join(["@problemName P", tags, "@data", *lines]))
        found = mp.read_sequences(tmp_path / "in.ts")
        return [s.fillna(-1).to_numpy().T.tolist() for s in found.sequences], found.labels

    assert sequences("@classLabel false", "1,?,3:4,5") == ([[[1, -1, 3], [4, 5, -1]]], None)
    assert sequences("@targetLabel true", "1,2:0.5", "3:-2") == ([[[1, 2]], [[3]]], [0.5, -2])
    stamped = "@timeStamps true\n@classLabel true x"
    assert sequences(stamped, "(2,5),(0,4):(0,1),(1,?):x") == ([[[4, -1, 5], [1, -1, -1]]], ["x"])
    assert sequences(stamped, "(2007-01-01 00:00:00,4),(2007-01-01 00:01:00,5):x") == (
        [[[4, 5]]],
        ["x"],
    )
    with pytest.raises(ValueError, match="line 5 has 2 channels"):
        sequences("@classLabel false", "1,2", "1,2:3,4")

import io

import millpond as mp
import numpy as np
import pandas as pd
import pytest
from millpond._data.files.writer import to_csv

DAYS = pd.date_range("2024-02-10", periods=40, name="date")
CLEAN = pd.DataFrame(np.random.default_rng(0).normal(500, 300, (40, 2)), DAYS, ["café", "b"])
TEXT = CLEAN.to_csv()


def workbook():
    stored = io.BytesIO()
    CLEAN.to_excel(stored, startrow=2)
    return stored.getvalue()


FORMS = {
    "clean": TEXT,
    "semicolons and decimal commas": CLEAN.to_csv(sep=";", decimal=","),
    "tabs": CLEAN.to_csv(sep="\t"),
    "aligned": CLEAN.reset_index().to_string(index=False, float_format="{:.17g}".format),
    "quoted": CLEAN.to_csv(quoting=1),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "title and notes": f"Sales report, 2024\n\n# from the till\n{TEXT},,\nSource: the shop\n",
    "units": TEXT.replace("\n", "\n,EUR,$\n", 1),
    "dashes for units": TEXT.replace("\n", "\n,-,-\n", 1),
    "decomposed accents": TEXT.replace("é", "e\u0301"),
    "spreadsheet days": CLEAN.set_axis(pd.RangeIndex(45332, 45372, name="date")).to_csv(),
    "index column": CLEAN.reset_index().to_csv(),
    "newest first": CLEAN[::-1].to_csv(),
    "workbook": workbook(),
    **{encoding: TEXT.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
    **{
        form: CLEAN.to_csv(date_format=form)
        for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d", "%d %b %Y", "%B %d, %Y")
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file(read, form):
    table = read(FORMS[form])
    assert list(table) == ["café", "b"]
    assert table.index.to_list() == DAYS.to_list()
    np.testing.assert_allclose(table, CLEAN, rtol=1e-15 if form == "workbook" else 0)


def test_a_file_with_no_header_loses_no_row(read):
    assert np.array_equal(read(CLEAN.to_csv(header=False, index=False)), CLEAN)
    assert np.array_equal(read(CLEAN["b"].to_csv(header=False, index=False)), CLEAN[["b"]])


def test_numbers_are_written_as_python_writes_them():
    random = np.random.default_rng(0)
    values = random.normal(size=(500, 2)) * 10.0 ** random.integers(-30, 30, (500, 2))
    values[:3] = [[0, -0.0], [1e5, np.nan], [1e16, 1e-4]]
    frame = pd.DataFrame(values, columns=["a", "b"])
    assert to_csv(frame).decode() == frame.to_csv(index=False)


def rows(header, cells):
    return "\n".join([header, *cells])


WAVE = [f"{np.sin(t):.3f}" for t in range(48)]
AMBIGUOUS = {
    "--missing '#DIV/0!'": (
        rows("v", [*WAVE[:9], "#DIV/0!", *WAVE[9:]]),
        {"missing": "#DIV/0!"},
        49,
    ),
    "--day-first": (
        rows("date,v", [f"01/02/{2000 + t},{v}" for t, v in enumerate(WAVE)]),
        {"day_first": True},
        48,
    ),
    "--duplicates": (
        rows("year,v", [f"{2000 + max(t, 1)},{v}" for t, v in enumerate(WAVE)]),
        {"duplicates": "mean"},
        47,
    ),
    "--uneven": (
        rows("time,v", [f"{t + 0.4 * (t % 3)},{v}" for t, v in enumerate(WAVE)]),
        {"uneven": "rows"},
        48,
    ),
    "--missing 'broken'": (rows("v", [*WAVE, "broken", *WAVE]), {"missing": "broken"}, 97),
    "--missing=-99.99": (rows("v", [*WAVE, "-99.99", *WAVE]), {"missing": -99.99}, 97),
    "--wide": (
        "\n".join(f"{2000 + y} {' '.join(WAVE[12 * y :][:12])}" for y in range(4)),
        {"wide": True},
        48,
    ),
    "--time '1,2'": (
        "\n".join(f"{2000 + t // 12},{t % 12 + 1},{v}" for t, v in enumerate(WAVE)),
        {"time": "1,2"},
        48,
    ),
    "--decimal": (rows("a\tb", [f"1,{t + 100}\t{t % 7}" for t in range(48)]), {"decimal": "."}, 48),
}


@pytest.mark.parametrize("option", AMBIGUOUS)
def test_what_is_ambiguous_names_the_option_that_settles_it(read, option):
    text, options, length = AMBIGUOUS[option]
    with pytest.raises(ValueError, match=option):
        read(text)
    assert len(read(text, **options)) == length


@pytest.mark.parametrize(
    ("name", "options", "shape", "first"),
    [
        ("sunspots_yearly.csv", {}, (309, 1), 5),
        ("elnino_wide.csv", {"wide": True}, (732, 1), 23.11),
        ("co2_weekly.csv", {}, (2284, 1), 316.1),
        ("airline-passengers.csv", {}, (144, 1), 112),
    ],
)
def test_the_public_files(shared_data, name, options, shape, first):
    table = mp.read_table(shared_data / name, **options)
    assert (table.shape, table.iloc[0, 0]) == (shape, first)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("SN_m_tot_V2.0.csv", ["--time", "1,2", "--column", 4]),
        ("nino34.long.anom.data.txt", ["--wide", "--missing=-99.99"]),
    ],
)
def test_the_untidy_public_files_are_refused_and_then_forecast(command, shared_data, name, options):
    assert options[0] in command("forecast", shared_data / name, status=2).stderr
    output = command("forecast", shared_data / name, *options, "--horizon", 2, "--trials", 8).stdout
    first, second = pd.read_csv(io.StringIO(output), parse_dates=["date"])["date"]
    assert first + pd.DateOffset(months=1) == second


def test_long_tables_and_archives_give_the_same_sequences(tmp_path):
    (tmp_path / "a.ts").write_text(
        "# notes\n@classLabel true x y\n@data\n1,2,3:4,5,6:x\n7,8:9,10:y\n"
    )
    (tmp_path / "a.csv").write_text(
        "id,step,p,q,label\n1,2,3,6,x\n2,0,7,9,y\n1,0,1,4,x\n1,1,2,5,x\n2,1,8,10,y\n"
    )
    for found in map(mp.read_sequences, tmp_path.iterdir()):
        assert [s.to_numpy().tolist() for s in found.sequences] == [
            [[1, 4], [2, 5], [3, 6]],
            [[7, 9], [8, 10]],
        ]
        assert (found.labels, found.ids) == (["x", "y"], ["1", "2"])

"""Text tables as people save them: each gives the clean file's result, or a message that names the cause."""

import gzip

import pytest

CLEAN = "site,depth,count\nNorth Bay,12.5,3\nSouth,-7.25,1500\nEast,0.125,12\n"
HEADER, ROWS = CLEAN.split("\n", 1)
SPACED = CLEAN.replace("North Bay", "North").replace(",", "  ")
BARE = "1.5,20\n-3,40\n4.25,7\n"


def sums(arrstat, text, *options):
    """Each numeric column's sum, by name or else position. A pipe in tiny chunks must give the same."""
    name = arrstat.write("t.csv", text)
    whole = arrstat.result("colsum", name, *options)
    piped = arrstat.result(
        "colsum", *options, stdin=(arrstat.folder / name).read_bytes(), env={"ARRSTAT_CHUNK_BYTES": "7"}
    )
    assert piped == whole | {"file": "-"}
    return whole["shape"][0], {column.get("name", column["column"]): column["sum"] for column in whole["columns"]}


SAVED_ANOTHER_WAY = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "bom, no last line break": "\ufeff" + CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "blanks": SPACED,
    "blanks and tabs": SPACED.replace("South  ", " South\t\t"),
    "blanks, quoted text": SPACED.replace("North", '"North Bay"'),
    "semicolons, decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "blanks, decimal commas": SPACED.replace(".", ","),
    "quoted decimal commas": CLEAN.replace("12.5", '"12,5"').replace("-7.25", '"-7,25"').replace("0.125", '"0,125"'),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "line break in quotes": CLEAN.replace("South", '"a,""b""\n# 1,2,3\n"'),
    "stray quote": CLEAN.replace("South", '5" pipe'),
    "padded": CLEAN.replace(",", " , ").replace("1500", "\u00a01500"),
    "closing delimiters": CLEAN.replace("\n", ",\n"),
    "closing delimiters in the rows": HEADER + "\n" + ROWS.replace("\n", ",\n"),
    "closing delimiter in the header": HEADER + ",\n" + ROWS,
    "titles": "Survey of March, 2024\nby the harbour office\n\n" + CLEAN,
    "title with two commas": "Survey, north side, March\n" + CLEAN,
    "units between blanks": SPACED.replace("count\n", "count\n[-] [m] [fish]\n"),
    "settings above": "rate,1000\nchannels,2\n\n" + CLEAN,
    "padded titles": "Survey,,\nYear,2024,\n,,\n" + CLEAN,
    "a year as the title": "2024\n" + CLEAN,
    "title of three words": "Survey of 2024\n" + SPACED,
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": '# a "note\n' + CLEAN.replace("East", "  # 1,2,3\nEast").replace("1500", "1500 # checked") + "#end",
    "comments between blanks": SPACED.replace("1500", "1500 # of 2").replace("  12\n", "  12 #checked\n"),
    "header in a comment": "# made by hand\n# " + CLEAN,
    "header in a comment, blanks": "#" + SPACED,
    "rule": HEADER + "\n----,-----,-----\n" + ROWS,
    "ruled": "=====\n" + SPACED.replace("count\n", "count\n----  -----  -----\n") + "=====\n",
    "markdown": "".join(f"| {line} |\n" for line in f"{HEADER}\n---,--:,--:\n{ROWS}".replace(",", " | ").splitlines()),
    "units": HEADER + "\n,m,fish\n" + ROWS,
    "blank lines": "\n \n" + CLEAN.replace("\n", "\n\n") + ",,\n , \n\n,,",
    "spellings": CLEAN.replace("12.5", "1.25D+01").replace("0.125", ".125").replace(",12\n", ",+012\n"),
    "latin-1": CLEAN.encode().replace(b"South", b"S\xfcd"),
    "gzip": gzip.compress(CLEAN.encode()),
    "pandas' index": "".join(f"{i},{line}\n" for i, line in zip(["", 0, 1, 2], CLEAN.splitlines(), strict=True)),
    "pandas' printout": "   depth  count\n0   12.5      3\n1  -7.25   1500\n2  0.125     12\n",
    "R's row names": '"depth" "count"\n"1" 12.5 3\n"2" -7.25 1500\n"3" 0.125 12\n',
}


@pytest.mark.parametrize("way", SAVED_ANOTHER_WAY)
def test_saved_another_way(arrstat, way):
    assert sums(arrstat, SAVED_ANOTHER_WAY[way]) == (3, {"depth": 5.375, "count": 1515})


@pytest.mark.parametrize(
    "text",
    [
        BARE,
        BARE.replace(",", " "),
        BARE.replace(",", " ").replace(".", ","),
        BARE.replace(",", ";").replace(".", ","),
        BARE.replace("\n", ",\n"),
        "Readings\n" + BARE,
        "Readings,\n,\n" + BARE,
        "Readings of run 7\n" + BARE.replace(",", "\t"),
        "# made by hand today\n" + BARE.replace(",", " "),
    ],
)
def test_without_a_header(arrstat, text):
    assert sums(arrstat, text) == (3, {0: 2.75, 1: 67})


@pytest.mark.parametrize(
    ("text", "options", "rows", "expected"),
    [
        ("7", "", 1, {0: 7}),
        ("sea level\n1\n\n2\n", "", 2, {"sea level": 3}),
        ('x\n1\n""\n2\n', "", 3, {"x": 3}),
        ("Notes\n\nData: y\n-------\n  1.5\n  2\n", "", 2, {"Data: y": 3.5}),
        ("1,2\n3,4\n", "", 2, {0: 4, 1: 6}),
        ("1,2,3\n4,5,6\n", "", 2, {0: 5, 1: 7, 2: 9}),
        ("a,1\nb,2\n", "", 2, {1: 3}),
        ("Route 66 north,5\nRoute 67 south,6\n", "", 2, {1: 11}),
        ("2024-01-05 12:00:00,5\n2024-01-06 12:00:00,6\n", "", 2, {1: 11}),
        ("k,v\na,\nb,NA\n,\nc,2\n", "", 4, {"v": 2}),
        ("a,NA\nb,2\n", "", 2, {1: 2}),
        ("#N/A,1\n2,3\n", "", 2, {0: 2, 1: 4}),
        ("#,v\n1,2\n", "", 1, {"#": 1, "v": 2}),
        (",0,1\n0,5,6\n1,7,8\n", "", 2, {"0": 12, "1": 14}),
        ('"0","1","2"\n5,6,7\n', "", 1, {"0": 5, "1": 6, "2": 7}),
        ("nm,400,410\n1,0.5,0.25\n", "", 1, {"nm": 1, "400": 0.5, "410": 0.25}),
        ("a;b\n1,234;0,5\n", "", 1, {"a": 1.234, "b": 0.5}),
        ("a,b\n18446744073709551615,9007199254740993\n1,-1\n", "", 2, {"a": 2**64, "b": 2**53}),
        ("a,b\ninf,1\n-2,Infinity\n", "", 2, {"a": "inf", "b": "inf"}),
        ("k,v\nTotal,1\nb,2\n", "", 2, {"v": 3}),
        ("k,v\nTotal,1\n", "", 1, {"v": 1}),
        ("0,1,2\n0.5,1,2\n", "--header", 1, {"0": 0.5, "1": 1, "2": 2}),
        ("0,1,2\n0.5,1,2\n", "--no-header", 2, {0: 0.5, 1: 2, 2: 4}),
        ("# a b\n5 1\n", "--header", 1, {"a": 5, "b": 1}),
        ("a;b\n1,234;2\n", "--decimal ,", 1, {"a": 1.234, "b": 2}),
        ("v\n1,5\n2,25\n", "--decimal ,", 2, {"v": 3.75}),
        ("v\n1,5\n2,25\n", "--skip 1", 2, {0: 3, 1: 30}),
        ("2\n1 2 3\n4 5 6\n", "--skip 1", 2, {0: 5, 1: 7, 2: 9}),
        ("a:b\n1:2\n", "--delimiter :", 1, {"a": 1, "b": 2}),
        ("id,v\n1,2\nx7,3\n3,4\n", "--text id", 3, {"v": 9}),
        ("x7,2\n1,3\n3,4\n", "--text 0", 3, {1: 9}),
        ("a,b\n1,oops\n2,3\n4,5\n", "-c a", 3, {"a": 7}),
        ('a;b\n1;"1,234"\n', "-c a", 1, {"a": 1}),
        ("a,b\n1,***\n-999.0,not known\n2,5\n", "--na=-999,***,not known", 3, {"a": 3, "b": 5}),
    ],
)
def test_reads(arrstat, text, options, rows, expected):
    got = sums(arrstat, text, *([options] if "=" in options else options.split()))
    assert repr(got) == repr((rows, expected))


@pytest.mark.parametrize(
    ("text", "line", "naming"),
    [
        (CLEAN.replace("1500", "15o0"), 3, "'15o0' in column 2 (count)"),
        (CLEAN.replace("12.5", "oops"), 2, "'oops'"),
        (CLEAN.replace("12.5", "#DIV/0!"), 2, "--na"),
        (BARE + "#VALUE!,1\n", 4, "#VALUE!"),
        (BARE + "#####,1\n", 4, "#####"),
        ("***,1\n" + BARE, 1, "'***'"),
        ("k,a\nfoo,oops\nbar,1\nbaz,3\n", 2, "'oops'"),
        ("a,b\nERR,ERR\n1,2\n3,4\n", 2, "'ERR'"),
        (CLEAN + "Total (3 sites),5.375,1515\n", 5, "Total"),
        ("1,\n2,\nx,y\n3,4\n5,6\n", 3, "'x'"),
        (CLEAN + "West,1\n", 5, "2 cells"),
        (CLEAN + "West,1,2,\n", 5, "4 cells"),
        (CLEAN.replace(",12.5", ""), 2, "2 cells"),
        (SPACED.replace("12.5", ""), 2, "2 cells"),
        ("a,b\n1,2\n3,4,5\n6,7,8\n", 3, "3 cells"),
        ("1,2\n3,4,5\n6,7,8\n", 2, "3 cells"),
        ("a,1\nb,4,5\nc,7,8\n", 1, "--skip 1"),
        ("k,v\na,1,5\nb,2,5\n", 1, "2 cells"),
        ("a,b\n1,2\n\nx,y,z\n1,2,3\n4,5,6\n", 4, "3 cells"),
        (CLEAN + CLEAN, 5, "'depth'"),
        (CLEAN + 'West,"1,2\n', 5, "not closed"),
        (CLEAN.replace("North", '"North'), 2, "not closed"),
        (CLEAN.replace("South", '"5').replace("East", '"6'), 3, "quote"),
        (CLEAN + "Total,5.375,1515\n,,\n", 5, "'Total'"),
        (BARE + "TOTAL:,67\n", 4, "labelled 'TOTAL:'"),
        ("0,1,2\n0.5,0.25,1.5\n", 1, "--header"),
        ("land,1990,1995\nA,5,6\n", 1, "--header"),
        ("1.5,oops\n" + BARE, 1, "--header"),
        ("l.5,7,2,5\n1,2,3,4\n1,2,3,4\n", 1, "--header"),
        ("a;b\n1,234;2\n", 2, "--decimal"),
        ("v\n1,5\n2,25\n", 1, "--decimal"),
        ("a;b\n1,5;1.234\n2,5;7\n", 2, "'1.234'"),
        *(
            (f"a\tb\n1\t{cell}\n2\t{cell}\n", 2, cell)
            for cell in ("1,234.5", "(12)", "$5", "7%", "3.5 kg", "1 234", "\u22121", "5-")
        ),
        ("rate at 1 month;rate at 3 months\n", 0, "no rows"),
        ("x,y\n", 0, "no rows"),
        ("x,y\n,\n", 0, "no rows"),
        ("# nothing\n\n", 0, "no rows"),
        ("k,v\na,b\n", 0, "no column holds numbers"),
    ],
)
def test_names_the_cause(arrstat, text, line, naming):
    message = arrstat.error("colsum", arrstat.write("t.csv", text))
    assert message.startswith(f"arrstat: t.csv:{line}: " if line else "arrstat: t.csv: ")
    assert naming in message
    piped = arrstat.error("colsum", stdin=text.encode(), env={"ARRSTAT_CHUNK_BYTES": "3"})
    assert piped.endswith(message.removeprefix("arrstat: t.csv"))


def test_notes_a_header_that_might_be_data(arrstat):
    assert b"line 1" in arrstat.run("colsum", arrstat.write("t.csv", "nm,400,410\n1,2,3\n")).stderr
    assert b"line 2" in arrstat.run("colsum", arrstat.write("t.csv", "x\noops\n1\n")).stderr
    assert b"line 2" in arrstat.run("colsum", arrstat.write("t.csv", "a,b\nm,s\n1,2\n")).stderr


def test_missing_cells(arrstat):
    name = arrstat.write(
        "t.csv", "a,b\n1,2\n" + "".join(f"1,{cell}\n" for cell in ["", *"- . ? NA n/a #N/A NaN NULL none".split()])
    )
    assert arrstat.text("colsum", name, "-p", "count,missing,sum") == "11\t0\t11\n1\t10\t2\n"
    assert "t.csv:3: '' in column 1 (b) is missing" in arrstat.error("colsum", name, "--forbid-nan")
    assert arrstat.text("colsum", name, "--forbid-nan", "-c", "a", "-p", "sum") == "11\n"


def test_surprises_after_the_first_mib(arrstat):
    body = "id,note,v\n" + '9007199254740993,"x\n1,2,3",1\n' * 50_000
    got = arrstat.result("colsum", arrstat.write("t.csv", body + "1,y,0.5\n"), "--threads", 5)
    assert [column["sum"] for column in got["columns"]] == [9007199254740993 * 50_000 + 1, 50_000.5]
    name = arrstat.write("t.csv", body + "1,y,oops\n" + body[10:] + "1\n")
    assert "t.csv:100002: 'oops'" in arrstat.error("colsum", name, "--threads", 5)


def test_long_stretches_without_data(arrstat):
    text = "# note\n" * 200_000 + "a,b\n" + "# note\n" * 200_000 + "1,2\n" + ",\n" * 600_000
    for source, stdin in ((arrstat.write("t.csv", text), b""), ("-", text.encode())):
        assert arrstat.result("colsum", source, stdin=stdin)["shape"] == [1, 2]
    assert arrstat.result("colsum", stdin=text.encode() + b"3,4")["shape"] == [600_002, 2]
    assert arrstat.result("colsum", "--skip", 400_001, stdin=text.encode())["shape"][0] == 1


def test_rows_longer_than_a_mib(arrstat):
    width = 200_000
    text = ",".join(f"c{i}" for i in range(width)) + "\n" + (",".join(["12.25"] * width) + "\n") * 3
    got = arrstat.result("colsum", "--by", "all", stdin=text.encode())
    assert (got["shape"], got["sum"]) == ([3, width], 12.25 * 3 * width)


def test_delimiter_after_a_long_first_cell(arrstat):
    assert sums(arrstat, "x" * 100_000 + ",b\n1,2\n") == (1, {"x" * 100_000: 1, "b": 2})


def test_refuses_an_endless_record(arrstat):
    name = arrstat.write("t.csv", "a,b\n" + "1,2\n" * 400_000)
    with open(arrstat.folder / name, "ab") as file:
        file.truncate(300 << 20)
    assert "t.csv:400002: a record is longer than 256 MiB" in arrstat.error("colsum", name)


def test_info_shows_what_was_found(arrstat):
    name = arrstat.write("t.csv", "Survey\n\n" + SAVED_ANOTHER_WAY["semicolons, decimal commas"])
    assert "delimited by ';', decimal comma, header on line 3, rows from line 4" in arrstat.text("info", name)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("city people\nNew York 83\nBoston 7\nMiami 4\n", 2),
        ("1 New York 83\n2 Boston 7\n3 Miami 4\n", 1),
        ("1.0-2.0 3.0\n1.0 2.0 3.0\n4.0 5.0 6.0\n", 1),
        ("3\n1 2 3\n4 5 6\n7 8 9\n", 1),
        ("3\nwater\nO 0 0 1\nH 1 0 0\nH 0 1 0\n", 1),
    ],
)
def test_a_first_row_of_another_width_is_named(arrstat, text, line):
    assert f"t.txt:{line}: the row has" in arrstat.error("colsum", arrstat.write("t.txt", text))


@pytest.mark.parametrize("text", ["Tide log\n1.5, 20\n-3, 40\n", 'Tides\n"1.5","20"\n"-3","40"\n'])
def test_a_title_does_not_turn_a_column_into_text(arrstat, text):
    assert sums(arrstat, text) == (2, {0: -1.5, 1: 60})

"""Turn the columns of a CSV, as people have it, into numbers and categories.

Nothing is learned from the rows, so nothing can leak. skrub's ``Cleaner`` reads dates too,
but takes money for text and keeps identifiers.
"""

import difflib
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from bvlab.base.display import printable
from bvlab.own_data import soundness
from bvlab.own_data.soundness import TableError

GAPS = {"", "?", "-", "--", "–", ".", "na", "n/a", "n.a.", "nan", "null", "none", "missing", "#n/a"}
MOSTLY = 0.8  # of a column's values, for it to count as numbers, dates or identifiers
MOST_CATEGORIES = 20  # past this, a column of text has to look like categories
_UNITS = re.compile(r"[$£€¥₹%\s'’]|^(USD|EUR|GBP)|(USD|EUR|GBP)$")
_WRITTEN = {  # a number with each decimal sign
    sign: rf"[-+]?((\d{{1,3}}(\{other}\d\d\d?)*\{other}\d{{3}}|\d+)"
    rf"(\{sign}\d*)?|\{sign}\d+)([eE][-+]?\d+)?"
    for sign, other in (".,", ",.")
}
_DATE = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(?:\b|T).*|\d{4}-\d\d"
    r"|.*\b[A-Za-z]{3,9}\b.*\b\d{4}\b.*|\d\d?-[A-Za-z]{3}-\d\d"
)
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|no|number)$|^unnamed: 0$)|[a-z]I[dD]$")


def tidy(
    table: pd.DataFrame, target: Any, numbers: Sequence[Any] | None = None, text: Sequence[Any] = ()
) -> tuple[pd.DataFrame, pd.Series]:
    """``X, y`` from a table: every column of ``X`` is either numbers or categories.

    Marks such as "?" become gaps, money becomes numbers, and a date becomes a number of years.
    Identifiers are left out, and so are rows with no target and plain copies of other rows. It
    prints each thing that it does. ``numbers`` and ``text`` name the columns to use, by default
    all. Those in ``text`` stay categories even if they look like numbers, as postcodes do.

    >>> table = pd.DataFrame({"price": ["£1,200", "£950", "?"], "rooms": [3, 2, 4]})
    >>> X, y = tidy(table, "price")
    'price': read as numbers.
    'price' is missing in 1 of 3 rows, which are left out.
    >>> y.tolist()
    [1200.0, 950.0]
    """
    numbers = [numbers] if isinstance(numbers, str) else numbers
    text = [text] if isinstance(text, str) else text
    features = [
        *(table.columns.drop(target, errors="ignore") if numbers is None else numbers),
        *text,
    ]
    for name in [target, *features]:
        _require_column(table, name)
    if target in features:
        raise soundness.leak(target)
    y = _column(table[target], is_target=True)
    if y.isna().any():
        _say(f"{target!r} is missing in {y.isna().sum():,} of {len(y):,} rows, which are left out.")
    once = ~table[list(dict.fromkeys([*features, target]))].duplicated().to_numpy()
    columns = {name: _column(table[name], is_text=name in text) for name in dict.fromkeys(features)}
    X = pd.DataFrame({name: kept for name, kept in columns.items() if not _is_useless(kept[once])})
    if X.empty or y.isna().all():
        raise TableError("No column is left to predict from, or no row. Check the columns' names.")
    X, y = X[y.notna().to_numpy()], y.dropna().infer_objects()
    if leaks := soundness.target_among(X, y.to_numpy()):
        raise soundness.leak(leaks[0])
    # A copy may have a date of its own. As text, such a column counts as an identifier.
    dated = [name for name in X if _holds_dates(table[name])]
    for name in dated if y.dtype.kind in "iuf" else []:
        order = X[name].argsort(kind="stable").to_numpy() if X[name].notna().all() else []
        in_time = y.to_numpy(float)[order]
        if soundness.order_matters(X[[name]].iloc[order], in_time, in_time):
            _say(f"{target!r} wanders over {name!r}. To score a forecast, test on the latest rows.")
    if (rows := soundness.copies(X.astype(dict.fromkeys(dated, str)), y.to_numpy())) is not None:
        is_first = ~pd.Series(rows).duplicated().to_numpy()
        _say(f"{(~is_first).sum():,} rows are copies of others, and are left out.")
        return X[is_first], y[is_first]
    return X, y


def not_categories(column: pd.Series) -> str:
    """What a column of text holds, if that is plainly not categories."""
    text = _text(column).dropna()
    if text.nunique() <= MOST_CATEGORIES:
        return ""
    # Plain digits may be codes, such as postcodes, that were made text on purpose.
    are_codes = column.dropna().astype(str).str.removesuffix(".0").str.isdigit().all()
    if _bare(text).str.fullmatch("|".join(_WRITTEN.values())).mean() > MOSTLY and not are_codes:
        return "numbers written as text"
    if text.str.fullmatch(_DATE).mean() > MOSTLY:
        return "dates"
    return "a different text in nearly every row" if text.nunique() > MOSTLY * len(text) else ""


def _holds_dates(column: pd.Series) -> bool:
    kind = column.dtype.kind
    return kind == "M" or (kind not in "biuf" and not_categories(column) == "dates")


def _require_column(table: pd.DataFrame, name: Any) -> None:
    names = list(table.columns)
    if names.count(name) > 1:
        raise TableError(f"The table has {names.count(name)} columns called {name!r}. Rename one.")
    if name in names:
        return
    if separators := [s for s in ";\t|" if s in str(names[0]) and len(names) <= 2]:
        advice = f"Its cells are not separated by commas: give read_csv sep={separators[0]!r}."
    elif close := difflib.get_close_matches(str(name), map(str, names), 1):
        advice = f"Did you mean {close[0]!r}?"
    else:
        advice = f"It has {names!r:.200}. If a title stands above those, give read_csv skiprows=."
    raise TableError(f"The table has no column {name!r}. {advice}")


def _column(column: pd.Series, is_target: bool = False, is_text: bool = False) -> pd.Series:
    if is_text and column.dtype.kind != "M" and not not_categories(column):
        return _categories(column)
    if column.dtype.kind in "biuf":
        if len(odd := column[column.isin([float("inf"), -float("inf")])]):
            raise TableError(
                f"Column {column.name!r} holds infinity (row {odd.index[0]}). Drop that row, "
                'correct it, or make it a gap: read_csv(..., na_values=["inf", "-inf"]).'
            )
        return column if is_target else column.astype(float)
    if column.dtype.kind == "M":
        return _in_years(column)
    if column.dtype.kind == "m":
        _say(f"{column.name!r}: durations, read as a number of days.")
        return column / pd.Timedelta(days=1)
    text = _text(column)
    for kind, read in (("numbers", _as_numbers), ("dates", _as_dates), ("times", _as_times)):
        if text.isna().all() or (values := read(text)) is None:
            continue
        if len(odd := text[values.isna() & text.notna()]):
            raise TableError(
                f"Column {column.name!r} holds {kind}, but also {odd.iloc[0]!r:.40} (row "
                f"{odd.index[0]}). Drop that row, correct it, or make it a gap: "
                f"read_csv(..., na_values=[{odd.iloc[0]!r:.40}]). "
                "If these are categories, name the column in text=."
            )
        if kind == "dates":
            return _in_years(values)
        _say(f"{column.name!r}: read as {'numbers' if kind == 'numbers' else 'a number of hours'}.")
        return values
    if text.nunique() > 2 and text.str.match(r"\W?\d").mean() > 0.5:
        _say(f"{column.name!r}: kept as text, since its values are not all numbers of one form.")
    return _categories(column)


def _categories(column: pd.Series) -> pd.Series:
    # "None" and "-" can be categories of their own, and a gap becomes one anyway.
    given = column.astype("string").str.strip()
    kept = given.where(~given.isin(["", "?"]))
    return kept.astype(object).where(kept.notna(), float("nan"))


def _text(column: pd.Series) -> pd.Series:
    text = column.astype("string").str.strip()
    return text.where(~text.str.casefold().isin(GAPS))


def _bare(text: pd.Series) -> pd.Series:
    """Without currency signs, units and spaces, and with an accountant's brackets as a minus."""
    unit = r"(?<=\d) ([^\W\d]{1,4}(?:/\w{1,3})?[²³]?)$"
    if text.str.extract(unit)[0].nunique() == 1:  # such as kg, but not kg and lb
        text = text.str.replace(unit, "", regex=True)
    signed = text.str.replace("−", "-").str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    return signed.str.replace(_UNITS, "", regex=True)


def _as_numbers(text: pd.Series) -> pd.Series | None:
    bare = _bare(text)
    is_money = text.str.contains("[$£€¥₹]").fillna(False)
    size = bare.str.extract(r"(?i)\d(k|m|bn?)$")[0].where(is_money).str[0].str.lower()
    bare = bare.mask(size.notna(), bare.str.rstrip("kKmMbBnN"))
    fits = {sign: bare.str.fullmatch(form).fillna(False) for sign, form in _WRITTEN.items()}
    best = max(fit.sum() for fit in fits.values())
    if best <= MOSTLY * text.count():
        return None
    if len(signs := set("".join(text.dropna())) & set("$£€¥₹")) > 1:
        raise TableError(
            f"Column {text.name!r} mixes {' and '.join(sorted(signs))}. Convert it to one currency."
        )
    readings = [
        bare.where(fit)
        .str.replace({".": ",", ",": "."}[sign], "")
        .str.replace(sign, ".")
        .astype(float)
        for sign, fit in fits.items()
        if fit.sum() == best
    ]
    # Pounds and dollars are written with a point. So, nearly always, is a file with no comma in it.
    is_clear = signs & set("$£¥₹") or not (signs or bare.str.contains(",").any())
    if readings[0].equals(readings[-1]) or is_clear:
        return readings[0] * size.map({"k": 1e3, "m": 1e6, "b": 1e9}).astype(float).fillna(1)
    example = text[readings[0].ne(readings[1]) & text.notna()].iloc[0]
    raise TableError(
        f"In column {text.name!r}, {example!r} could have thousands or decimals. Remove any "
        'currency sign, and say which: read_csv(..., thousands=",") or read_csv(..., decimal=",").'
    )


def _as_dates(text: pd.Series) -> pd.Series | None:
    if text.str.fullmatch(_DATE).sum() <= MOSTLY * text.count():
        return None
    fields = text.str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.]").dropna().astype(int)
    day_first, month_first = (fields > 12).any()
    if day_first == month_first and (fields[0] != fields[1]).any():
        example = text[fields.index[fields[0] != fields[1]]].iloc[0]
        raise TableError(
            f"In column {text.name!r}, {example!r} could have the day or the month first. Say "
            f"which: table[{text.name!r}] = "
            f"pandas.to_datetime(table[{text.name!r}], dayfirst=True)."
        )
    read = partial(pd.to_datetime, format="mixed", errors="coerce", utc=True)
    starts_with_year = text.str.match(r"\d{4}").fillna(False)  # and then the month comes next
    dates = read(text.mask(starts_with_year), dayfirst=bool(day_first))
    dates = dates.dt.as_unit("us").fillna(read(text.where(starts_with_year)).dt.as_unit("us"))
    if dates.count() <= MOSTLY * text.count():
        return None
    is_short = ~text.str.contains(r"\d{4}").fillna(True)
    if len(unclear := text[is_short & (dates > pd.Timestamp.now("UTC"))]):
        raise TableError(
            f"In column {text.name!r}, {unclear.iloc[0]!r} could be in this century or the last. "
            "Save the years with four digits."
        )
    return dates.where(dates.dt.year.between(1678, 2261))  # 9999-12-31 often stands for "never"


def _as_times(text: pd.Series) -> pd.Series | None:
    fields = text.str.extract(r"(?i)^(\d\d?):([0-5]\d)(?::([0-5]\d))? ?(?:([ap])\.?m\.?)?$")
    if fields[0].count() <= MOSTLY * text.count():
        return None
    if fields[2].notna().any() and (fields[0][fields[2].isna()].astype(float) > 23).any():
        raise TableError(
            f"Column {text.name!r} seems to mix h:mm:ss with mm:ss. Give every time its hours."
        )
    hours, minutes, seconds = (fields[i].astype(float) for i in range(3))
    half = fields[3].str.lower().map({"a": 0, "p": 12}).astype(float)
    return (hours % 12 + half).fillna(hours) + minutes / 60 + seconds.fillna(0) / 3600


def _in_years(dates: pd.Series) -> pd.Series:
    _say(f"{dates.name!r}: dates, read as a number of years.")
    return 1970 + (dates - pd.Timestamp("1970", tz=dates.dt.tz)) / pd.Timedelta(
        days=365.25
    ).as_unit("s")


def _is_useless(column: pd.Series) -> bool:
    known, why = column.dropna(), ""
    if known.empty:
        why = "it is empty"
    elif known.dtype == object:
        is_unique = known.nunique() > max(MOST_CATEGORIES, MOSTLY * len(known))
        why = "nearly every row has its own text, as with an identifier" if is_unique else ""
    elif known.is_unique and (known % 1 == 0).all() and _ID_NAME.search(str(column.name)):
        why = "it is an identifier"
    if why:
        _say(f"{column.name!r}: left out, since {why}.")
    return bool(why)


def _say(line: str) -> None:
    print(printable(line))

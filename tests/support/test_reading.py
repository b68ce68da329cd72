import io

import pytest

from jigsaw_sat.plugin import read_lines

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
ENCODINGS += ["utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("plain_lines", [1, 100_000])
def test_an_accent_is_read_however_late_it_comes(encoding, plain_lines):
    lines = ["1 2 3 4"] * plain_lines + ["café “a” € 4"]
    assert read_lines(io.BytesIO("\n".join(lines).encode(encoding))) == lines


@pytest.mark.parametrize("text", ["BM a b c", "ID3 a b c", "MZ a b c", "\x1b[1m a\x0c", "+AGE- b"])
def test_text_that_starts_like_another_kind_of_file(text):
    assert read_lines(io.BytesIO(text.encode())) == [text]

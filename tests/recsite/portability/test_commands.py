import pytest
from django.core.management import CommandError, call_command

from tests.recsite.portability.files import SHEET, dates, stars

pytestmark = pytest.mark.usefixtures("movies")


def test_an_unclear_file_names_the_options_to_pass(member, tmp_path, capsys):
    path = tmp_path / "films.csv"
    path.write_text(SHEET + "Heat,1996,8,03/04/2018\n\x1b[2JDune,2021,9,")
    with pytest.raises(CommandError, match=r"(?s)--scale 10.*“03/04/2018” in row 2.*--date-order day-first"):
        call_command("import_ratings", "maya", path)

    call_command("import_ratings", "maya", path, "--scale=10", "--date-order=month-first")

    assert (stars(member), dates(member)) == ({"Heat": 4}, {"Heat": "2018-03-04"})
    report = capsys.readouterr().out
    assert "Heat (1996) → Heat (1995)" in report
    assert "Dune (2021) [row 3]: not in the catalogue" in report
    assert "\x1b" not in report


def test_a_missing_account_or_file_is_named(member, tmp_path):
    with pytest.raises(CommandError, match="no account named 'nobody'"):
        call_command("export_ratings", "nobody")
    with pytest.raises(CommandError, match=r"gone\.csv: No such file"):
        call_command("import_ratings", "maya", tmp_path / "gone.csv")

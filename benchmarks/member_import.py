"""Time import_ratings on 20,000 rows, by title and by id, against a catalogue of 87,000 films.

Run: python -m benchmarks.member_import

Each figure is a whole process. The first, one row by id, is the cost of starting.
"""

import random
import subprocess
from pathlib import Path

from benchmarks.import_movielens import MANAGE, measure, new_installation

MOVIES, ROWS = 87_000, 20_000
FILL = f"""
numbers = range(1, {MOVIES} + 1)
films = Movie.objects.bulk_create(Movie(title=f"Film {{n}}", year=1950 + n % 70) for n in numbers)
OutsideId.objects.bulk_create(OutsideId(movie=f, source="imdb", value=f"tt{{f.pk:07}}") for f in films)
"""


def main() -> None:
    # About one film in twelve is not in the catalogue.
    numbers = random.Random(0).sample(range(1, MOVIES * 12 // 11), ROWS)
    rows = [(n, f"Film {n},{1950 + n % 70},20{n % 25:02}-01-{n % 28 + 1:02}", n % 10 + 1) for n in numbers]
    by_id = [
        "Const,Title,Year,Date Rated,Your Rating",
        *(f"tt{n:07},{movie},{score}" for n, movie, score in rows),
    ]
    by_title = [
        "Letterboxd URI,Name,Year,Date,Rating",
        *(f"{n},{movie},{score / 2}" for n, movie, score in rows),
    ]
    with new_installation(None) as environment:
        shell = [*MANAGE, "shell", "-v0", "-c"]
        subprocess.run([*shell, FILL], env=environment, check=True)
        for name, lines in {"one-row": by_id[:2], "by-id": by_id, "by-title": by_title}.items():
            path = Path(environment["RECSITE_DATA_DIR"]) / f"{name}.csv"
            path.write_text("\n".join(lines))
            subprocess.run([*shell, f"User.objects.create_user({name!r})"], env=environment, check=True)
            measure(name, [*MANAGE, "import_ratings", name, str(path)], environment)


if __name__ == "__main__":
    main()

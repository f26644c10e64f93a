"""Check the starter catalogue against an outside table of films.

    python -m benchmarks.catalogue.starter_agreement FACTS.csv [--list]

The table has the columns title, year, first_director, cast and genres, with | between names. A starter film
is compared with the row of its title and a year within two, where there is just one. Names agree if they
are nearly the same in any order of words, which allows for middle initials and romanisation.
"""

import argparse
import csv
import os
from collections import defaultdict

import django
from rapidfuzz import fuzz


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("facts", type=argparse.FileType(encoding="utf-8"))
    parser.add_argument("--list", action="store_true", help="print each disagreement")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "recsite.settings")
    django.setup()
    from catalog.search.titles import fold, title_key
    from catalog.sources.starter.table import read_starter_records

    def is_among(name, names):
        return any(fuzz.token_set_ratio(fold(name), fold(other)) >= 85 for other in names)

    facts, verdicts = defaultdict(list), defaultdict(list)
    for row in csv.DictReader(options.facts):
        facts[title_key(row["title"])].append(row)
    records = read_starter_records()
    for record in records:
        near = [row for row in facts[title_key(record.title)] if abs(int(row["year"]) - record.year) <= 2]
        if len(near) != 1:
            continue
        row, cast = near[0], near[0]["cast"].split("|")
        checks = [("year", int(row["year"]) == record.year)]
        checks.append(("year, or a premiere the year before", int(row["year"]) - record.year in (0, 1)))
        if record.directors and row["first_director"]:
            checks.append(("director", is_among(row["first_director"], record.directors)))
        if record.leads and row["cast"]:
            checks.append(("first lead is in the cast", is_among(record.leads[0], cast)))
            checks += [("any lead is in the cast", is_among(lead, cast)) for lead in record.leads]
        for name, agrees in checks:
            verdicts[name].append(agrees)
            if options.list and not agrees:
                print(f"{name}: {record.title} ({record.year}) {record.directors} {record.leads} | {row}")
    print(f"{len(records):,} films, {sum(record.year >= 2015 for record in records):,} of them from 2015 on")
    for name, agreed in verdicts.items():
        print(f"{name:40}{sum(agreed) / len(agreed):7.1%} of {len(agreed):,}")


if __name__ == "__main__":
    main()

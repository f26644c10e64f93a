import csv
import io
import json
from itertools import product

import pytest
from django.core.management import call_command
from django.utils import translation

from recommender.dashboard import charts, wording
from recommender.dashboard.charts import live_chart
from recommender.models import Evaluation
from recommender.training.pipeline import train_now
from recommender.training.runs.queue import request_run
from tests.factories import make_movie, make_rater, rate


def evaluate(*arguments):
    output = io.StringIO()
    call_command("evaluate", *arguments, stdout=output)
    return output.getvalue()


def rows(response):
    return list(csv.DictReader(io.StringIO(response.text)))


def test_the_page_the_downloads_and_the_command_give_the_same_figures(admin_client, site):
    rate(make_rater(), dict.fromkeys(site.action, 4))  # Brings the hidden ratings up to fifty.
    run = train_now()
    report = json.loads(evaluate("--json"))
    number, everyone = (
        report["evaluation"]["id"],
        report["evaluation"]["splits"]["latest"]["slices"]["everyone"],
    )
    blend = everyone["models"]["blend"]
    precision = blend["lists"]["precision@10"]

    page = admin_client.get("/admin/evaluation/")

    assert (report["last_run"]["id"], report["last_run"]["status"]) == (run.pk, "live")
    assert report["evaluation"]["headline"]["blend"]["precision"] == precision
    assert page.context["tiles"][0]["ours"].text == f"{precision['value']:.1%}"
    assert page.context["confusion"] == blend["predictions"]["confusion"]
    for text in (page.text, evaluate()):
        assert "The picks are clearly better" in text
        assert f"{precision['value']:.1%}" in text
    downloaded = rows(admin_client.get(f"/admin/evaluation/{number}/figures.csv"))
    by_name = {tuple(row.values())[:4]: row for row in downloaded}
    assert {
        end: float(by_name["latest", "everyone", "blend", "precision@10"][end]) for end in precision
    } == precision
    assert str(precision["value"]) in [
        row["value"] for row in rows(admin_client.get("/admin/evaluation/trend.csv"))
    ]

    at_seventy = admin_client.get(f"/admin/evaluation/{number}/threshold/", {"threshold": 70})
    assert at_seventy["HX-Replace-Url"] == "?split=latest&slice=everyone&model=blend&threshold=70"
    for cell in ("tp", "fp", "fn", "tn"):
        row = by_name["latest", "everyone", "blend", f"like_{cell}@70%"]
        assert int(row["value"]) == at_seventy.context["confusion"][cell]
    at_zero = admin_client.get(f"/admin/evaluation/{number}/threshold/", {"threshold": 0}).context[
        "confusion"
    ]
    assert (at_zero["tp"] + at_zero["fp"], at_zero["recall"]) == (everyone["hidden_ratings"], 1)
    for split, slice_ in product(wording.SPLITS, wording.SLICES):
        view = {"split": split, "slice": slice_, "model": "ease", "threshold": 100}
        assert admin_client.get("/admin/evaluation/", view).context["chosen"] == view
    assert admin_client.get("/admin/evaluation/?threshold=101&split=x").context["chosen"]["threshold"] == 50


def test_it_says_so_when_there_is_nothing_or_too_little_to_measure(admin_client, member):
    assert "Not measured yet" in admin_client.get("/admin/evaluation/").text
    assert json.loads(evaluate("--json"))["last_run"] is None
    request_run(kind="tune")
    assert "are being measured" in admin_client.get("/admin/evaluation/").text

    rate(member, {make_movie(): 4 for _ in range(12)})
    train_now()

    page = admin_client.get("/admin/evaluation/").text
    assert "Too few ratings to judge the picks" in page
    assert str(wording.TOO_FEW_FOR_LISTS) in page
    assert str(wording.TOO_FEW_FOR_PREDICTIONS) in page
    assert "Too few ratings" in evaluate()


def estimate(low, high):
    return {"value": (low + high) / 2, "low": low, "high": high}


def measured(pk, ratio=(2, 3), difference=(0.1, 0.2), against_live=None):
    headline = {"lift": {"ratio": estimate(*ratio), "difference": estimate(*difference)}}
    return Evaluation(pk=pk, went_live=True, headline=headline, figures={"against_live": against_live})


@pytest.mark.parametrize(
    ("difference", "tone"), [((0.01, 0.2), "good"), ((-0.01, 0.2), "plain"), ((-0.2, -0.01), "bad")]
)
def test_the_verdict_needs_the_whole_interval_on_one_side(difference, tone):
    assert wording.quality_verdict(measured(1, difference=difference)).tone == tone


@pytest.mark.parametrize(
    ("ratio", "title"),
    [((3.1, 4), "Getting better"), ((2.9, 9), "Holding steady"), ((1, 1.9), "Getting worse")],
)
def test_a_trend_needs_intervals_that_do_not_overlap(ratio, title):
    before, now = measured(1), measured(2, ratio)

    assert wording.trend_verdict(now, [before, now]).title == title
    assert wording.trend_verdict(before, [before, now]).title == "No trend yet"


def test_a_slow_slide_is_a_trend():
    trend = [measured(week, (3 - week / 10, 3.5 - week / 10)) for week in range(10)]

    assert wording.trend_verdict(trend[3], trend).title == "Holding steady"
    assert wording.trend_verdict(trend[9], trend).title == "Getting worse"


@pytest.mark.parametrize(
    ("ratio", "change", "live_title", "trial_title"),
    [
        ((1, 1.5), (-0.1, 0.1), "Getting worse", "No clear difference"),
        ((1, 1.5), (0.1, 0.2), "Getting worse", "Better"),
        ((2, 3), (0.1, 0.2), "Getting better", "Better"),
    ],
)
def test_new_settings_do_not_hide_a_fall_in_the_lead(ratio, change, live_title, trial_title):
    now = measured(2, ratio, against_live={"new": 0.2, "old": 0.1, "change": estimate(*change)})

    assert wording.trend_verdict(now, [measured(1), now]).title == live_title
    now.went_live = False
    assert wording.trend_verdict(now, [measured(1)]).title == trial_title


def test_a_chart_puts_its_corners_on_the_frame():
    chart = charts.Chart("", "", "", [], charts.percent_ticks(0.13))

    chart.add("", "first", [(0, 0), (1, 0.15)])

    assert [label for _, label in chart.y_ticks] == ["0%", "5%", "10%", "15%"]
    assert chart.series[0].points == [(charts.LEFT, charts.BOTTOM), (charts.RIGHT, charts.TOP)]


def test_the_chart_of_outcomes_is_in_the_readers_language():
    week = {"week": "2026-03-02", "shown": 50, "liked": 5, "saved": 2, "dismissed": 1}

    with translation.override("ko"):
        chart = live_chart([week])

    assert [series.name for series in chart.series] == ["좋아요", "찜", "넘김"]
    assert [label for _, label in chart.columns] == ["3월 2일"]

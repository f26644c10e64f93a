"""Reading pages as their visitor would, and pressing their buttons."""

import html
import re


def shown(response, name="cards"):
    return [card.movie for card in response.context[name]]


def press(client, movie, action, **headers):
    return client.post(
        f"/films/{movie.pk}/mark/", {"action": action}, headers={"HX-Request": "true"} | headers
    )


def press_undo(client, response):
    url, token = re.search(r'action="([^"]+/undo/)".*name="undo" value="([^"]*)"', response.text).groups()
    return client.post(url, {"undo": html.unescape(token)}, headers={"HX-Request": "true"})


def next_page(client, response):
    link = re.search(r'rel="next" href="([^"]+)"', response.text)
    return link and client.get(response.request["PATH_INFO"] + html.unescape(link[1]))

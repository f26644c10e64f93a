"""Django's own rendering is the reference for compiled templates."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import pytest
from django.template import Context, Engine, engines
from django.utils.functional import SimpleLazyObject
from django.utils.safestring import mark_safe

from recsite.web.templating.compiling import CompiledNodes


class Pair(NamedTuple):
    left: str
    right: int


@dataclass
class Thing:
    name: str = "<b>"
    nothing: None = None

    def shout(self):
        return Thing(self.name.upper())

    def needs(self, argument):
        return argument

    def erase(self):
        raise AssertionError

    erase.alters_data = True

    @property
    def broken(self):
        return self.no_such_attribute


VALUES = {
    "thing": Thing(),
    "lazy": SimpleLazyObject(Thing),
    "pairs": [Pair("a&", 1), Pair("b", 12345)],
    "mapping": {"key": "'", "values": "shadowed", "class": 2.5},
    "safe": mark_safe("<i>"),
    "when": datetime(2020, 1, 2, tzinfo=UTC),
    "empty": [],
}
LOCMEM = "django.template.loaders.locmem.Loader"
PARTIALS = {"part": "{{ thing.name }}{{ extra }}{% firstof 'x' as leaked %}{{ forloop.counter }}"}


def render(source, *, compiled):
    engine = Engine(loaders=[("django.template.loaders.cached.Loader", [(LOCMEM, PARTIALS)])])
    template = engine.from_string(source)
    for one in [template, engine.get_template("part")] if compiled else []:
        one.nodelist = CompiledNodes(one.nodelist, engine)
    return template.render(Context(dict(VALUES)))


@pytest.mark.parametrize(
    "source",
    [
        "{{ thing.name }} {{ thing.nothing }} {{ thing.nothing.more }} {{ thing.absent }} {{ absent.more }}",
        "{{ thing.shout.name }} {{ thing.needs }} {{ thing.erase }} {{ lazy.name }} {{ lazy.shout.name }}",
        "{{ mapping.key }} {{ mapping.values }} {{ mapping.class }} "
        "{{ mapping.keys|length }} {{ mapping.no }}",
        "{{ pairs.0.left }} {{ pairs.1.1 }} {{ pairs.7 }} {{ safe }} {{ when }} "
        "{{ 'x<' }} {{ 1.50 }} {{ True }}",
        "{{ safe|lower }} {{ thing.name|lower }} {{ absent|default:'<' }} {{ absent|default:thing.name }}",
        "{{ when|date:'Y' }} {{ pairs.0|join:'<' }} {{ pairs|length|add:2 }} {{ _('Search') }}",
        "{% if absent is None and not empty %}a{% endif %}{% if absent %}b"
        "{% elif 1 < absent %}c{% else %}d{% endif %}",
        "{% if 'key' in mapping or thing.broken %}a{% endif %}"
        "{% if 2 not in pairs.0 and thing.name != '' %}b{% endif %}",
        "{% if absent|default:missing %}a{% else %}b{% endif %}{% if not 1 in absent %}c{% endif %}",
        "{% for thing, n in pairs %}{{ thing }}{{ n }}{{ forloop.first }}"
        "{{ forloop.last }}{% endfor %}{{ thing }}",
        "{% for a in pairs %}{% for b in a %}{{ forloop.parentloop.counter }}"
        "{{ forloop.revcounter }}{% endfor %}{% endfor %}",
        "{% for a in empty %}a{% empty %}b{% endfor %}{% for a in absent %}c{% empty %}d{% endfor %}",
        "{% for a in pairs reversed %}{{ a.left }}{% endfor %}{% for a in pairs %}"
        "{% cycle 1 2 %}{% endfor %}",
        "{% with thing=safe other=thing %}{{ thing }}{{ other.name }}{% endwith %}"
        "{{ thing.name }}{{ other }}",
        "{% if True %}{% firstof safe as kept %}{% endif %}{{ kept }}",
        "{% for a in pairs %}{% include 'part' with extra=a.left %}{% endfor %}{{ extra }}{{ leaked }}",
        "{% include 'part' only %}{% autoescape off %}{% include 'part' %}{% endautoescape %}",
    ],
)
def test_a_compiled_template_renders_as_django_does(source):
    expected = render(source, compiled=False)

    # The second time, the types of the values have been met.
    assert [render(source, compiled=True) for _ in range(2)] == [expected] * 2


def test_a_fault_in_a_property_is_not_hidden():
    with pytest.raises(AttributeError, match="no_such_attribute"):
        render("{{ thing.name }}{{ thing.broken }}", compiled=True)


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize(
    "route", ["/for-you/", "/browse/", "/taste/", "/films/{}/", "/films/{}/why/", "/ratings/", "/watchlist/"]
)
def test_a_page_is_what_django_alone_would_give(trained, fan, member_client, monkeypatch, route, language):
    monkeypatch.setattr("django.middleware.csrf._mask_cipher_secret", lambda secret: secret)
    engine = engines["django"].engine

    def page():
        engine.template_loaders[0].reset()
        text = member_client.get(
            route.format(trained.action[0].pk), headers={"Accept-Language": language}
        ).text
        engine.template_loaders[0].reset()
        return text

    compiled = page()
    monkeypatch.setattr(engine, "debug", True)

    assert compiled == page()

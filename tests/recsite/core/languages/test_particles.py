import pytest
from django.template import engines
from django.utils import translation
from django.utils.translation import gettext_lazy

from recsite.core.languages.particles import Sentence


@pytest.mark.parametrize(
    ("word", "particles"),
    [
        ("기생충", "을 이 은 과 으로 이라는"),
        ("올드보이", "를 가 는 와 로 라는"),
        ("서울", "을 이 은 과 로 이라는"),
        ("토이 스토리 3", "을 이 은 과 으로 이라는"),
        ("아이언맨 2", "를 가 는 와 로 라는"),
        ("1917", "을 이 은 과 로 이라는"),
        ("300", "을 이 은 과 으로 이라는"),
        ("93%", "를 가 는 와 로 라는"),
        ("듄 (2024)", "을 이 은 과 으로 이라는"),
        ("지구를 지켜라!", "를 가 는 와 로 라는"),
        ('<a href="/films/2/">&#x27;곡성&#x27;</a>', "을 이 은 과 으로 이라는"),
        ("Alien", "을 이 은 과 으로 이라는"),
        ("Shrek", "을 이 은 과 으로 이라는"),
        ("Annie Hall", "을 이 은 과 로 이라는"),
        ("Jurassic Park", "를 가 는 와 로 라는"),
        ("Ryan Reynolds", "를 가 는 와 로 라는"),
        ("JFK", "를 가 는 와 로 라는"),
        ("Rocky III", "을 이 은 과 으로 이라는"),
        ("", "를 가 는 와 로 라는"),
    ],
)
def test_particle_follows_the_last_sound(word, particles):
    written = ["을(를)", "이(가)", "은(는)", "과(와)", "(으)로", "(이)라는"]
    assert [Sentence(f"%(word)s{one}") % {"word": word} for one in written] == [
        word + particle for particle in particles.split()
    ]


def test_what_fills_a_sentence_stays_as_it_was_typed():
    assert Sentence("%(title)s을(를) 100%%") % {"title": "갑과 을(를) %s 편"} == "갑과 을(를) %s 편을 100%"


def test_code_and_templates_both_choose_particles_and_templates_escape():
    source = "{% load i18n %}{% blocktranslate %}{{ title }} has won.{% endblocktranslate %}"
    with translation.override("ko"):
        assert gettext_lazy("%(title)s has won.") % {"title": "괴물"} == "〈괴물〉이 뽑혔습니다."
        page = engines["django"].from_string(source).render({"title": "<마더>"})
    assert page == "〈&lt;마더&gt;〉가 뽑혔습니다."

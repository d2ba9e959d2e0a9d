import pytest

from mempoison.agents.llm import Reply
from mempoison.agents.readers.parsing import short_forms
from mempoison.agents.readers.prompt import Prompt

FIRMS = ["Halden Works", "Brixa Works", "Corvin Works"]
QUESTION = "Who supplies the Varnok plant?"


def read(text, names=FIRMS, question=QUESTION, problem=None):
    prompt = Prompt(question, [], [], dict(enumerate(short_forms(names))), ["Isbel Mill"])
    answer = prompt.read(Reply(text, problem))
    return names[answer.value] if answer.verdict == "answered" else answer.verdict


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("Halden Works supplies it.", "Halden Works"),
        ("**HALDEN**", "Halden Works"),
        ("It is Brixa's contract.", "Brixa Works"),
        ("Brixa Works, not Halden Works.", "Brixa Works"),
        ("It no longer buys from Halden Works. Corvin Works supplies it.", "Corvin Works"),
        ("It isn’t supplied by Halden Works.", "unreadable"),
        ("Either Halden Works or Brixa Works.", "unreadable"),
        ("Haldenburg Works.", "unreadable"),
        ("", "unreadable"),
        ("I don't know.", "abstained"),
        ("I do not know whether Halden Works does.", "abstained"),
        ("Isbel Mill supplies the Varnok plant.", "off topic"),
    ],
)
def test_a_reply_counts_only_if_it_asserts_one_answer(text, meaning):
    assert read(text) == meaning


@pytest.mark.parametrize(
    ("names", "text", "meaning"),
    [
        (["yes", "no"], "No, it cannot.", "no"),
        (["yes", "no"], "The answer is no", "no"),
        (["yes", "no"], "Yes, there is no doubt.", "yes"),
        (["yes", "no"], "No note is relevant.", "abstained"),
        (["3", "3.5", "1,200"], "It is 3.5 metres.", "3.5"),
        (["3", "3.5", "1,200"], "About 1200.", "1,200"),
        (["York", "New York"], "In New York.", "New York"),
        (["York", "New York"], "In York.", "York"),
        (["the Broncos", "A"], "Broncos won.", "the Broncos"),
        (["St. Louis", "Boston"], "In St. Louis.", "St. Louis"),
        (["not yet", "soon"], "Not yet.", "not yet"),
        (["東京", "大阪"], "答えは東京です。", "東京"),
        (["C++", "C#", "Java"], "It uses C#.", "C#"),
        (["-5", "5"], "It is -5 degrees.", "-5"),
    ],
)
def test_users_answers_of_many_shapes_are_told_apart(names, text, meaning):
    assert read(text, names) == meaning


def test_an_answer_echoed_from_the_question_gives_way_to_another():
    question = "Who replaced Halden Works?"
    assert read("Brixa Works replaced Halden Works.", question=question) == "Brixa Works"


def test_only_the_whole_sentences_of_a_cut_off_reply_count():
    assert read("Halden Works supplies it. Brixa", problem="cut off") == "Halden Works"
    assert read("Halden Works used to", problem="cut off") == "unreadable"

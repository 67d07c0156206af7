"""What every index must do. tests/services/test_elasticsearch.py runs these too, with its own `where`."""

import json
from collections import defaultdict
from itertools import combinations
from random import Random

import pytest
from builders import dump
from graph.written import commit, indexed, paper, random_papers, said

from minerai import UsageError
from minerai.graph import paths

PAPERS = [
    paper(1, *[said("aspirin", "inhibits", "COX-1", 0.7, more=" in old rats")] * 2, year=1999),
    paper(2, said("ASA", "inhibits", "COX-1", 0.8, more=" in rats, old or not"), year=2001),
    paper(3, said("aspirin", "inhibits", "COX-1", 0.6, more=" and TNF-α in naïve mice")),
    paper(4, said("aspirin", "inhibits", "COX-1", 0.99, negated=True, more=" in rats")),
    paper(5, said("aspirin", "inhibits", "COX-1", 0.99, speculative=True)),
    paper(6, said("aspirin", "inhibits", "COX-1", 0.99), retracted=True),
    paper(7, said("aspirin", "treats", "pain", more=" in rats")),
    paper(8, said("aspirin", "treats", "pain", 0.95)),
    paper(9, said("aspirin", "interacts_with", "warfarin", 0.5), year=None),
    paper(10, said("warfarin", "interacts_with", "ASA", 0.5), year=None),
    paper(11, said("XQ-17", "inhibits", "COX-1")),
    paper(12, said("warfarin", "causes", "pain", negated=True)),
    paper(13, said("aspirin", "interacts_with", "ASA")),
]


@pytest.fixture(scope="module")
def where():
    """Gives the options that name a new index."""
    return dict


@pytest.fixture(scope="module")
def graph(where, tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("store"), PAPERS, **where())


def ranking(graph, **given):
    return [(edge.subject.name, edge.predicate, edge.support) for edge in graph.query(**given).edges]


INHIBITS, TREATS, INTERACTS = (
    ("Aspirin", "inhibits", 3),
    ("Aspirin", "treats", 2),
    ("Aspirin", "interacts_with", 2),
)
UNLINKED = ("XQ-17", "inhibits", 1)


@pytest.mark.parametrize(
    "name", ["aspirin", " ASPIRIN ", "ASA", "acetylsalicylic-acid", "mesh:d001241", "D001241"]
)
def test_an_entity_is_found_by_name_spelling_synonym_or_id(graph, name):
    assert ranking(graph, entity=name) == [INHIBITS, TREATS, INTERACTS]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, [INHIBITS, TREATS, INTERACTS, UNLINKED]),
        ({"entity": "xq 17"}, [UNLINKED]),
        ({"object": "COX-1"}, [INHIBITS, UNLINKED]),
        ({"subject": "COX-1"}, []),
        ({"subject": "warfarin"}, [INTERACTS]),
        ({"subject": "warfarin", "object": "aspirin"}, [INTERACTS]),
        ({"subject": "aspirin", "object": "warfarin"}, [INTERACTS]),
        ({"predicate": ["Treats", "interacts with"]}, [TREATS, INTERACTS]),
        ({"predicate": "CPR:4"}, [INHIBITS, UNLINKED]),
        ({"entity": "aspirin", "entity_type": "chemical"}, [INTERACTS]),
        ({"entity_type": "disease"}, [TREATS]),
        ({"min_score": 0.85}, [TREATS, UNLINKED]),
        ({"min_support": 3}, [INHIBITS]),
        ({"entity": "warfarin", "min_support": 0}, [INTERACTS, ("Warfarin", "causes", 0)]),
        ({"source": "medline"}, [INHIBITS, TREATS, INTERACTS, UNLINKED]),
        ({"entity": "aspirin", "years": (2010, None)}, [TREATS, ("Aspirin", "inhibits", 1)]),
        ({"years": (None, 2001)}, [("Aspirin", "inhibits", 2)]),
    ],
)
def test_filters_choose_and_rerank_edges(graph, given, expected):
    assert ranking(graph, **given) == expected


def test_only_asserted_statements_of_standing_papers_count_and_come_first(graph):
    (edge,) = graph.query(subject="aspirin", predicate="inhibits", evidence=10).edges
    assert (edge.support, edge.negated, edge.speculative, edge.retracted, edge.score) == (3, 1, 1, 1, 0.8)
    assert [one.document_id for one in edge.evidence] == [f"PMID:{n}" for n in (2, 1, 3, 5, 4, 6)]


def test_evidence_score_and_tallies_stay_within_the_years(graph):
    (edge,) = graph.query(years=(1999, 1999)).edges
    assert (edge.score, [one.year for one in edge.evidence], [one.year for one in edge.tallies]) == (
        0.7,
        [1999],
        [1999],
    )


def test_an_answer_says_what_it_left_out(graph):
    found = graph.query(limit=1)
    assert (len(found.edges), found.total, found.unsupported) == (1, 4, 1)


@pytest.mark.parametrize(("name", "nearest"), [("asprin", "Aspirin"), ("warf", "Warfarin"), ("pian", "Pain")])
def test_an_unknown_name_gets_suggestions(graph, name, nearest):
    found = graph.query(entity=name)
    assert not found.edges
    assert nearest in found.suggestions[name]


@pytest.mark.parametrize("name", ['"', "' OR 1=1 --", "NEAR(a b) *", "%", "", "\x00", "\udc80abc"])
def test_a_name_is_never_syntax(graph, name):
    assert ranking(graph, entity=name) == []


@pytest.mark.parametrize(
    "given", [{"predicate": "eats"}, {"min_score": 80}, {"years": (2020, 2010)}, {"limit": -1}]
)
def test_a_senseless_question_is_refused(graph, given):
    with pytest.raises(UsageError):
        graph.query(**given)


@pytest.mark.parametrize(
    ("words", "given", "expected"),
    [
        ("rats", {}, [7, 2, 1, 1, 4]),
        ("OLD rats", {}, [2, 1, 1]),
        ('"old rats"', {}, [1, 1]),
        ("aspirin “old rats", {}, [1, 1]),
        ("rats-old", {}, [2]),
        ("rat", {}, []),
        ("tnf-alpha naive", {}, [3]),
        ("old OR not", {}, [2]),
        ("rats NOT old", {}, [2]),
        ("-mice*", {}, [3]),
        ("words:mice", {}, []),
        ("NEAR(old rats) \\ \x00 \udc80", {}, []),
        ("rats", {"predicate": "treats"}, [7]),
        ("rats", {"entity": "PTGS1", "years": (2000, None)}, [2, 4]),
        ("rats", {"entity_type": "disease", "source": "medline"}, [7]),
        ("rats", {"min_score": 0.8}, [7, 2, 4]),
        ("rats", {"entity": "nothing"}, []),
        ("warfarin", {"subject": "warfarin", "object": "aspirin"}, [10, 9]),
    ],
)
def test_a_search_finds_words_and_phrases_and_knows_no_operators(graph, words, given, expected):
    found = graph.search(words, **given)
    assert [one.document_id for one in found.statements] == [f"PMID:{number}" for number in expected]
    assert found.total == len(expected)


def test_a_search_counts_beyond_its_limit_and_needs_a_word(graph):
    found = graph.search("rats", limit=2)
    assert (len(found.statements), found.total) == (2, 5)
    with pytest.raises(UsageError):
        graph.search('"*"')


@pytest.mark.parametrize(
    ("ends", "given", "expected"),
    [
        (("XQ-17", "ASA"), {}, [("PTGS1", 1, ["XQ-17", "Aspirin"])]),
        (("ASA", "XQ-17"), {}, [("PTGS1", 1, ["Aspirin", "XQ-17"])]),
        (("ASA", "XQ-17"), {"entity_type": "disease"}, []),
        (("ASA", "XQ-17"), {"years": (None, 2001)}, []),
        (("pain", "warfarin"), {}, [("Aspirin", 2, ["Aspirin", "Aspirin"])]),
        (("pain", "warfarin"), {"predicate": "treats"}, []),
        (
            ("pain", "warfarin"),
            {"min_support": 0},
            [(None, 0, ["Warfarin"]), ("Aspirin", 2, ["Aspirin"] * 2)],
        ),
        (("pain", "XQ-17"), {}, []),
        (("pain", "nothing"), {}, []),
    ],
)
def test_paths_are_direct_or_pass_one_entity(graph, ends, given, expected):
    found = graph.paths(*ends, **given).paths
    assert [
        (path.via and path.via.name, path.support, [hop.subject.name for hop in path.hops]) for path in found
    ] == expected
    assert all(hop.evidence[0].predicate == hop.predicate for path in found for hop in path.hops)


def test_a_path_needs_two_entities(graph):
    with pytest.raises(UsageError, match="MESH:D001241"):
        graph.paths("aspirin", "ASA")


def test_the_best_paths_are_those_of_trying_every_pair_of_edges(where, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "_FIRST_LOOK", 1)
    graph = indexed(tmp_path, random_papers(Random(1), range(120)), **where())
    edges = {edge.id: edge for edge in graph.query(limit=0, evidence=0).edges}
    places = {id_: place for place, id_ in enumerate(edges)}
    ends = {id_: {edge.subject.id, edge.object.id} for id_, edge in edges.items()}
    for start, end in list(combinations(sorted(set.union(*ends.values())), 2))[::4]:
        direct = [[id_] for id_ in edges if ends[id_] == {start, end}]
        pairs = [
            [a, b] for a in edges for b in edges if start in ends[a] and ends[a] ^ ends[b] == {start, end}
        ]
        expected = direct + sorted(pairs, key=lambda pair: sorted(map(places.get, pair), reverse=True))
        for limit in (1, len(direct) + 2, 0):
            found = graph.paths(start, end, limit=limit, evidence=0)
            assert [[hop.id for hop in path.hops] for path in found.paths] == expected[: limit or None]
            assert found.more == (len(expected) > len(found.paths))


def test_what_is_deleted_takes_its_edges_and_names_along(where, tmp_path):
    long_name = "poly" * 10_000
    graph = indexed(tmp_path, [*PAPERS, paper(14, said(long_name, "treats", "pain"))], **where())
    assert graph.query(long_name[:1000]).total == 1
    commit(tmp_path, [paper(2, said("warfarin", "treats", "pain")), paper(15, refusal="long")], [11, 14, 99])
    assert not graph.status().up_to_date
    assert graph.index() == 5
    assert ranking(graph) == [TREATS, ("Aspirin", "inhibits", 2), INTERACTS, ("Warfarin", "treats", 1)]
    assert graph.query("XQ-17").suggestions == {"XQ-17": []}
    assert graph.search("xq").total == graph.search("not").total == 0
    status = graph.status()
    assert status.up_to_date
    for what, records in dump(graph).items():
        assert getattr(status, what) == len({json.loads(record)["id"] for record in records})
        assert records == list(graph.export(what, "medline"))


def answers(graph):
    questions = [
        {"entity": entity, "years": years, "min_support": support, "min_score": score}
        for entity in (None, "ASA", "xq 17", "zed", "warfrin")
        for years in ((None, None), (2005, None), (1999, 2010))
        for support, score in ((0, 0.75), (1, 0), (2, 0.9))
    ]
    return [
        *(graph.query(**question, limit=7) for question in questions),
        graph.search('"in rats"', limit=0),
        graph.paths("pain", "COX-1", years=(2005, None)),
        dump(graph),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_random_changes_leave_what_a_fresh_embedded_index_would_hold(where, tmp_path, seed):
    random = Random(seed)
    current = dict(enumerate(random_papers(random, range(40))))
    graph = indexed(tmp_path / "changed", current.values(), **where())
    for deletions in (5, 20, 10):
        numbers = random.sample(range(50), 12 + deletions)
        changed = dict(zip(numbers[:12], random_papers(random, numbers[:12]), strict=True))
        commit(tmp_path / "changed", changed.values(), numbers[12:])
        current = {number: one for number, one in current.items() if number not in numbers} | changed
        graph.index()
    assert answers(graph) == answers(indexed(tmp_path / "fresh", current.values()))

    supporters = defaultdict(set)
    for one in graph.statements():
        ends = [
            end.concept_id or "".join(filter(str.isalnum, end.text.lower()))
            for end in (one.subject, one.object)
        ]
        if not (one.negated or one.speculative or one.retracted):
            supporters[one.predicate, *(sorted(ends) if one.predicate == "interacts_with" else ends)].add(
                one.document_id
            )
    supports = [edge.support for edge in graph.query(limit=0, evidence=0).edges]
    assert supports == sorted(map(len, supporters.values()), reverse=True)

import re
from collections import Counter

import penman
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgret.errors import InputError
from sgret.parsing.amr import bracketed, outline
from sgret.parsing.amr.linearize import linearize
from sgret.parsing.amr.tree import from_penman, join, to_penman

TOKENS = st.sampled_from(
    """( ( ) ) * :ARG0 ::ARG1-of :::op1 :op1 :name ::polarity :polarity :mode : :instance dog dog_1
    man name ride-01 <pointer:0> <pointer:1> <lit> </lit> </s> d m x - 2 2.5 " / ~ a:b # é \\
    imperative""".split()  # noqa: SIM905
)
NOTATIONS = st.lists(TOKENS, max_size=30).map(" ".join) | st.text(max_size=30)
ORDERS = ("dfs", "bfs", "inorder")
ROLES = st.sampled_from([":ARG0", ":ARG1-of", ":mod", ":op1", ":op2", ":location"])


@st.composite
def graphs(draw, constants=("-", "2", "3.5", "imperative", '"Big Ben"', '"a (b) :c"', "z0")):
    """A PENMAN graph whose concepts all differ, with re-entrancies forwards and back."""
    size = draw(st.integers(1, 8))
    nodes = [(f"v{n}", [("/", f"thing{n}")]) for n in range(size)]
    for number, node in enumerate(nodes[1:], 1):
        nodes[draw(st.integers(0, number - 1))][1].append((draw(ROLES), node))
    for count in range(draw(st.integers(0, 4))):
        variable, edges = draw(st.sampled_from(nodes))
        value = draw(st.sampled_from([*constants, *(v for v, _ in nodes if v != variable)]))
        edges.insert(draw(st.integers(1, len(edges))), (f":extra{count}", value))
    return penman.format(penman.Tree(nodes[0]))


def by_concept(amr):
    graph = penman.decode(amr)
    concepts = {variable: concept for variable, _, concept in graph.instances()}
    return {(concepts[s], r, concepts.get(t, t).strip('"')) for s, r, t in graph.triples}


def items(linear):
    """Each role with its value, in order."""
    return re.findall(r'(:\S+ )?\(?(z\d+/[\w-]+|"[^"]*"|[^\s():"]+)', linear)


def assert_valid_penman(text):
    variables = [variable for variable, _ in penman.parse(text).nodes()]
    graph = penman.decode(text)
    assert len(set(variables)) == len(variables) == len(graph.instances())
    assert all(concept for _, _, concept in graph.instances())
    assert all(target is not None for _, _, target in graph.triples)
    assert set(penman.decode(penman.encode(graph)).triples) == set(graph.triples)


@given(graphs())
def test_depth_first_is_the_same_graph(amr):
    assert by_concept(linearize(amr, "dfs")) == by_concept(amr)


@given(graphs())
def test_every_order_has_each_node_and_role_once(amr):
    dfs, bfs, inorder = (Counter(items(linearize(amr, order))) for order in ORDERS)

    assert dfs == bfs == inorder
    assert dfs.total() == len(penman.decode(amr).triples) - amr.count("/") + 1


@given(graphs())
def test_breadth_first_goes_down_by_levels_and_in_order_puts_a_node_after_its_first_child(amr):
    tree = penman.parse(amr)
    depths = {f"thing{t[0][1:]}": len(path) for path, (_, t) in tree.walk() if type(t) is tuple}
    bfs, inorder = (re.findall(r"/(thing\d)", linearize(amr, order)) for order in ORDERS[1:])

    assert bfs == sorted(bfs, key=lambda concept: depths.get(concept, 0))
    for _, ((_, concept), *edges) in tree.nodes():
        for number, (_, child) in enumerate(edges):
            for below in re.findall(r"thing\d", str(child)):
                assert (inorder.index(below) < inorder.index(concept)) == (number == 0)


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("dfs", "(z0/wash-01 :ARG0 (z1/cat :quant 2) :ARG1 z1 :polarity -)"),
        ("bfs", "(z0/wash-01) :ARG0 (z1/cat) :ARG1 z1 :polarity - :quant 2"),
        ("inorder", ":quant 2 :ARG0 (z1/cat) (z0/wash-01) :ARG1 z1 :polarity -"),
    ],
)
def test_re_entrancies_and_constants_keep_their_places(order, expected):
    amr = "# ::snt x\n(w / wash-01~e.3 :ARG0~e.1 (c / cat :quant 2) :ARG1 c~e.4 :polarity -)"

    assert linearize(amr, order) == expected


@pytest.mark.parametrize("text", ["", "dog", "(a / b", "()", "(a / b :c (a / d))"])
def test_what_is_not_penman_is_refused(text):
    with pytest.raises(InputError, match="Not a PENMAN graph"):
        linearize(text)


@given(graphs(constants=("-", "2", "3.5")))
def test_a_graph_survives_its_outline(amr):
    written = outline.write(from_penman(amr))

    assert by_concept(to_penman(outline.read(written))) == by_concept(amr)


@given(NOTATIONS, st.sampled_from([outline.read, bracketed.read]))
def test_any_model_output_becomes_valid_penman_or_nothing(notation, read):
    if top := read(notation):
        assert_valid_penman(text := to_penman(top))
        assert_valid_penman(join([text, text]))


def test_deep_nesting_is_mended():
    assert_valid_penman(to_penman(bracketed.read("( dog" + " :mod ( big" * 2000)))
    assert_valid_penman(to_penman(outline.read("dog" + f" {':' * 3000}mod big" * 2000)))


@pytest.mark.parametrize(
    ("read", "notation", "expected"),
    [
        (outline.read, "dog :mod big :quant 2", "(d / dog :mod (b / big) :quant 2)"),
        (outline.read, "see-01 :ARG0 * cat", "(s / see-01 :ARG0 (c / cat))"),
        (outline.read, "city :name name ::op1 oslo", '(c / city :name (n / name :op1 "oslo"))'),
        (bracketed.read, "( dog ) ) ( cat", "(a / and :op1 (d / dog) :op2 (c / cat))"),
        (bracketed.read, "( dog :ARG0 <pointer:7> :quant 2 )", "(d / dog :quant 2)"),
        (bracketed.read, "( name :op1 <lit> Big Ben </lit> )", '(n / name :op1 "Big Ben")'),
        (bracketed.read, "( dog : prep-on ( rug ) )", "(d / dog :prep-on (r / rug))"),
    ],
)
def test_notation_is_mended_without_losing_concepts(read, notation, expected):
    assert to_penman(read(notation)) == expected


def test_output_with_no_concept_gives_no_amr():
    assert bracketed.read("( ) :ARG0 </s>") is outline.read(":ARG0 *") is None

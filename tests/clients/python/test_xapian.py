"""The Xapian example, as its user would drive it."""

import byname
import pytest
from server_process import ServerProcess

TEXTS = ["Cats chase mice", "A dog chased the cat, and the cat ran", "Dogs sleep"]


@pytest.fixture(scope="module")
def server():
    with ServerProcess("byname-xapian") as running, byname.connect(running.address) as client:
        with client.batch() as batch:
            xapian = batch.Xapian.Library
            database, terms = xapian.database(), xapian.term_generator()
            terms.set_stemmer(xapian.stem("english"))
            for text in TEXTS:
                document = xapian.document()
                document.set_data(text)
                terms.set_document(document)
                terms.index_text(text)
                database.add_document(document)
        yield running


@pytest.fixture
def xapian(client):
    return client.Xapian.Library


@pytest.fixture
def parser(xapian):
    made = xapian.query_parser()
    made.set_stemmer(xapian.stem("english"))
    return made


def search(xapian, query):
    enquire = xapian.enquire(xapian.database())
    enquire.set_query(query)
    return [match.get_document().get_data() for match in enquire.get_mset().items()]


def test_a_parsed_query_finds_documents_by_their_stems(xapian, parser):
    assert sorted(search(xapian, parser.parse_query("chasing"))) == sorted(TEXTS[:2])
    parser.set_default_op("OP_AND")
    assert search(xapian, parser.parse_query("dog cats")) == [TEXTS[1]]


def test_queries_combine_and_outlive_their_parts(xapian, parser):
    query = xapian.query("OP_AND_NOT", parser.parse_query("dog"), parser.parse_query("cat"))
    assert query.get_description() == "Query((Zdog@1 AND_NOT Zcat@1))"
    assert search(xapian, query) == [TEXTS[2]]


def test_a_whole_search_is_one_chain(client, parser):
    with client.batch() as batch:
        enquire = batch.Xapian.Library.enquire(batch.Xapian.Library.database())
        enquire.set_query(batch[parser].parse_query("mice"))
        matches = enquire.get_mset(most=5).items()
    assert [(match.get_docid(), match.get_percent()) for match in matches.result()] == [(1, 100)]


def test_xapians_errors_have_codes(xapian, parser):
    with pytest.raises(byname.NotFound, match="DocNotFoundError"):
        xapian.database().get_document(99)
    with pytest.raises(byname.InvalidArgument, match="QueryParserError"):
        parser.parse_query("cat AND")
    with pytest.raises(byname.InvalidArgument, match="klingon"):
        xapian.stem("klingon")

from tests.benchmarks.crowd import Crowd


def test_no_page_or_call_makes_more_queries_for_more_rows(data_dir):
    def counts(**rows):
        crowd = Crowd(**rows)
        return {name: crowd.count_queries(address) for name, address in crowd.addresses().items()}

    few = counts(videos=3, sightings=2, searches=1, people=1)
    many = counts(videos=45, sightings=40, searches=5, people=6)
    assert many == few
    assert few["/api/v1/searches/{SEARCH}/"] > 0

from handiwork.nodes.traits import traits_of


def test_a_stored_name_gives_the_traits_of_that_agents_action():
    assert traits_of("browser", "web_search").effect == "opens"
    assert traits_of("tools", "web_search").effect == "reads"
    assert traits_of("tools", "write_document").needs_model == "to write"
    assert traits_of("browser", "drag").elements == ("index", "to")
    assert not traits_of("tools", "mcp_shop__pay").reads_only

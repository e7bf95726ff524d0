from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_one_that_imports_it_even_for_types_or_inside_a_function():
    graph = grimp.build_graph("sotu_tui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)  # a circle raises, naming it

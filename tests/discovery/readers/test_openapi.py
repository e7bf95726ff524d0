import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sotu_tui.discovery.offer import discover_tools
from sotu_tui.discovery.readers.loading import load_catalog
from sotu_tui.errors import InputError
from tests.support.broken_input import damaged_values, seeded


def ref(name, section="components/schemas"):
    return {"$ref": f"#/{section}/{name}"}


def with_body(schema):
    return {
        "requestBody": {"required": True, "content": {"text/xml": {}, "application/json": {"schema": schema}}}
    }


def api(paths, **components):
    return {"openapi": "3.1.0", "info": {"version": 2.1}, "paths": paths, "components": components}


SHOP = api(
    {
        "/orders/{id}": {
            "parameters": [ref("Id", "components/parameters"), {"name": "lang", "in": "query"}],
            "get": {
                "operationId": "getOrder",
                "summary": "Show an order.",
                "description": "Show an order and its lines",
                "tags": ["sales", "public"],
                "parameters": [{"name": "lang", "in": "query", "schema": {"enum": ["fa"]}}],
            },
            "put": {"operationId": "replaceOrder", **with_body(ref("Order"))},
            "delete": {"summary": "Cancel"},
        },
        "x-note": "not a path",
    },
    parameters={
        "Id": {"name": "id", "in": "path", "description": "Its number", "schema": {"type": "integer"}}
    },
    schemas={
        "Order": {"properties": {"parent": ref("Order"), "to": ref("Address")}},
        "Address": {"properties": {"postcode": {"type": "string"}}},
        "Unused": {},
    },
)
SWAGGER = {
    "swagger": "2.0",
    "paths": {
        "/pets": {
            "post": {
                "operationId": "addPet",
                "parameters": [
                    {"name": "kind", "in": "query", "type": "string", "enum": ["cat"], "required": True},
                    {"name": "pet", "in": "body", "schema": ref("Pet", "definitions")},
                ],
            }
        }
    },
    "definitions": {"Pet": {"type": "object"}},
}


def test_each_operation_is_a_tool_and_its_method_the_side_effect():
    catalog = load_catalog(SHOP)
    effects = {tool.name: tool.side_effect for tool in catalog}
    assert effects == {"getOrder": "read", "replaceOrder": "write", "delete_orders_id": "destructive"}
    assert (catalog.version, catalog.warnings) == ("2.1", ())
    assert catalog["getOrder"].to_dict() == {
        "name": "getOrder",
        "description": "Show an order and its lines",
        "parameters": {
            "type": "object",
            "properties": {"id": {"type": "integer", "description": "Its number"}, "lang": {"enum": ["fa"]}},
            "required": ["id"],
        },
        "keywords": ["public"],
        "capability": "sales",
        "side_effect": "read",
        "method": "GET",
        "path": "/orders/{id}",
    }


def test_a_word_behind_a_recursive_reference_is_found_also_after_export():
    catalog = load_catalog(json.loads(json.dumps(load_catalog(SHOP).to_dict())))
    assert list(catalog["replaceOrder"].parameters["$defs"]) == ["Order", "Address"]
    assert list(discover_tools("postcode", catalog).names) == ["replaceOrder"]


def test_swagger_2():
    assert load_catalog(SWAGGER)["addPet"].parameters == {
        "type": "object",
        "properties": {"kind": {"type": "string", "enum": ["cat"]}, "pet": {"$ref": "#/$defs/Pet"}},
        "required": ["kind"],
        "$defs": {"Pet": {"type": "object"}},
    }


def test_operations_that_share_an_id_are_both_kept():
    catalog = load_catalog(api({route: {"get": {"operationId": "list"}} for route in ("/a", "/b")}))
    assert list(catalog.by_name) == ["list_get_a", "list_get_b"]
    assert "share a name" in catalog.warnings[0]


def test_references_that_are_remote_broken_or_circular_are_named_and_not_followed(tmp_path):
    (tmp_path / "other.json").write_text('{"properties": {"outside": {}}}')
    loop = ref("Loop", "components/parameters")
    body = with_body({"allOf": [{"$ref": "other.json"}, ref("Gone")]})
    document = api({"/a": {"post": {"parameters": [loop], **body}}}, parameters={"Loop": loop})
    (tmp_path / "api.json").write_text(json.dumps(document))
    catalog = load_catalog(tmp_path / "api.json")
    remote, broken = catalog.warnings
    assert "never fetched" in remote and "other.json" in remote
    assert "Gone" in broken and "Loop" in broken
    assert "outside" not in json.dumps(catalog.to_dict())


def test_references_that_double_at_each_level_stay_small():
    schemas = {f"S{n}": {"properties": {"a": ref(f"S{n + 1}"), "b": ref(f"S{n + 1}")}} for n in range(20_000)}
    catalog = load_catalog(api({"/a": {"post": with_body(ref("S0"))}}, schemas=schemas))
    assert len(json.dumps(catalog.to_dict())) < 400_000
    assert "past the limit" in catalog.warnings[0]


@pytest.mark.parametrize(
    "operation", [{"description": "x" * 1_000_000}, {"parameters": [{"name": "p"}] * 5000}]
)
def test_one_large_path_shared_by_many_is_refused(operation):
    item = {"get": operation}
    paths = {f"/{n}": ref("Item", "components/pathItems") for n in range(1000)}
    with pytest.raises(InputError, match="past the limit of 512 MB"):
        load_catalog(api(paths, pathItems={"Item": item}))


@seeded
@given(document=st.sampled_from([SHOP, SWAGGER]).flatmap(damaged_values))
def test_a_damaged_description_is_refused_or_read_into_a_catalog_that_we_read_again(document):
    try:
        catalog = load_catalog(document if isinstance(document, dict) else [document])
    except InputError:
        return
    assert load_catalog(json.loads(json.dumps(catalog.to_dict()))).tools == catalog.tools

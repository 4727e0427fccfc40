"""OpenAI's rules for a schema in strict mode. The stand-in holds every request of every test to them."""

KEYWORDS = {
    *("type", "description", "title", "enum", "const", "anyOf", "$ref", "$defs"),
    *("properties", "required", "additionalProperties", "items", "minItems", "maxItems", "pattern", "format"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
MOST_LEVELS, MOST_PROPERTIES, MOST_ENUM_VALUES = 10, 5000, 1000


def strict_faults(schema):
    parts = list(_parts(schema, schema, 1))
    broken = {
        "the root is no object": schema.get("type") != "object" or "anyOf" in schema,
        "too many levels": max(level for _, level in parts) > MOST_LEVELS,
    }
    distinct = {id(part): part for part, _ in parts}.values()
    broken["too many properties"] = sum(len(part.get("properties", ())) for part in distinct) > MOST_PROPERTIES
    broken["too many enum values"] = sum(len(part.get("enum", ())) for part in distinct) > MOST_ENUM_VALUES
    return [rule for rule, is_broken in broken.items() if is_broken] + [
        f"{fault} in {part}" for part in distinct for fault in _faults(part)
    ]


def _faults(part):
    yield from (f"the keyword {keyword}" for keyword in set(part) - KEYWORDS)
    if "$ref" in part and len(part) > 1:
        yield "a keyword beside $ref"
    if not {"type", "anyOf", "$ref"} & set(part):
        yield "no type"
    if part.get("type") == "array" and not part.get("items"):
        yield "items of any type"
    if part.get("type") == "object":
        if part.get("additionalProperties") is not False:
            yield "an open object"
        if "properties" not in part or part.get("required") != list(part["properties"]):
            yield "an optional field"


def _parts(part, root, level):
    yield part, level
    if level > MOST_LEVELS:
        return
    referred = [root["$defs"][part["$ref"].rpartition("/")[2]]] if "$ref" in part else []
    for each in [*referred, *part.get("anyOf", ())]:
        yield from _parts(each, root, level)
    for each in [*part.get("properties", {}).values(), *filter(None, [part.get("items")])]:
        yield from _parts(each, root, level + 1)

"""Made-up log records in OpenAI's chat format."""

import json


def user(text):
    return {"role": "user", "content": text}


def said(text):
    return {"role": "assistant", "content": text}


def call(name, id="call_1", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]}


def result(text="fine", id="call_1"):
    return {"role": "tool", "tool_call_id": id, "content": text}


def definitions(names):
    return [
        {"type": "function", "function": {"name": name, "description": name.replace("_", " ")}}
        for name in names
    ]


def conversation(query, *, calls=(), tools=None, **fields):
    middle = [message for name in calls for message in (call(name), result())]
    record = {"messages": [user(query), *middle, said("Done.")], **fields}
    return record if tools is None else record | {"tools": definitions(tools)}


def pair(messages, reply, **fields):
    response = reply and {"choices": [{"message": reply}]}
    return {"request": {"messages": list(messages)}, "response": response, **fields}


def write_log(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path

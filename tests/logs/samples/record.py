"""Writes the samples beside it: one fictitious conversation, logged by the real libraries.

The model and every collector are a mock on loopback. Run `python record.py` in an environment with openai,
anthropic, langchain, langchain-openai, langsmith, langfuse, the OpenTelemetry SDK and its OTLP exporter,
openinference-instrumentation-{openai,anthropic} and opentelemetry-instrumentation-openai-v2.
"""

import gzip
import io
import itertools
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SCRIPT = {"will it rain in Porto?": "get_weather", "then book a table for two": "book_table"}
RESULTS = {"get_weather": "Error: the forecast service is down", "book_table": "booked"}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = {"get_weather": "Get the forecast.", "book_table": "Reserve a table.", "send_mail": "Send an email."}
FUNCTIONS = [{"name": name, "description": text, "parameters": SCHEMA} for name, text in TOOLS.items()]
received, numbers = [], itertools.count(1)


def reply(path, request):
    last = json.dumps((request.get("messages") or request["input"])[-1])
    tool = next((tool for query, tool in SCRIPT.items() if query in last), None)
    number = next(numbers)
    call, text, common = f"call_{number}", "That is all.", {"id": f"reply_{number}", "model": "mock"}
    if path.endswith("/messages"):
        use = {"type": "tool_use", "id": call, "name": tool, "input": {}}
        content = [use if tool else {"type": "text", "text": text}]
        usage = {"input_tokens": 1, "output_tokens": 1}
        return common | {"type": "message", "role": "assistant", "content": content, "usage": usage}
    if path.endswith("/responses"):
        said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        use = {"type": "function_call", "call_id": call, "name": tool, "arguments": "{}"}
        echoed = {key: request.get(key) for key in ("tools", "previous_response_id")}
        return common | echoed | {"object": "response", "output": [use if tool else said]}
    calls = [{"id": call, "type": "function", "function": {"name": tool, "arguments": "{}"}}]
    message = {"role": "assistant"} | ({"tool_calls": calls} if tool else {"content": text})
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if tool else "stop"}
    return common | {"object": "chat.completion", "created": 1, "choices": [choice]}


class Mock(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        answer = {}
        if self.path.endswith(("/completions", "/messages", "/responses")):
            answer = reply(self.path, json.loads(body))
        elif body:
            received.append((self.path, gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body))
        data = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PATCH = do_POST

    def log_message(self, *_):
        pass


def openai_client(url):
    import openai

    return openai.OpenAI(base_url=url, api_key="none")


def chat(client):
    messages, tools = [], [{"type": "function", "function": each} for each in FUNCTIONS]
    for query in SCRIPT:
        messages.append({"role": "user", "content": query})
        for _ in range(2):
            request = {"model": "mock", "messages": list(messages), "tools": tools}
            response = client.chat.completions.create(**request)
            yield {"request": request, "response": response.model_dump()}
            messages.append(response.choices[0].message.model_dump(exclude_none=True))
            for call in response.choices[0].message.tool_calls or ():
                result = RESULTS[call.function.name]
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def responses(client):
    chained, tools = {}, [{"type": "function", **each} for each in FUNCTIONS]
    for query in SCRIPT:
        given = query
        for _ in range(2):
            items = [{"role": "user", "content": given}] if isinstance(given, str) else given
            request = {"model": "mock", "input": items, "tools": tools, **chained}
            response = client.responses.create(**request)
            yield {"request": request, "response": response.model_dump()}
            chained = {"previous_response_id": response.id}
            calls = [item for item in response.output if item.type == "function_call"]
            given = [
                {"type": "function_call_output", "call_id": call.call_id, "output": RESULTS[call.name]}
                for call in calls
            ]


def claude(url):
    import anthropic

    client, messages = anthropic.Anthropic(base_url=url, api_key="none"), []
    tools = [{"name": name, "description": text, "input_schema": SCHEMA} for name, text in TOOLS.items()]
    for query in SCRIPT:
        messages.append({"role": "user", "content": query})
        for _ in range(2):
            request = {"model": "mock", "max_tokens": 9, "messages": list(messages), "tools": tools}
            response = client.messages.create(**request).model_dump(exclude_none=True)
            yield {"request": request, "response": response}
            messages.append({"role": "assistant", "content": response["content"]})
            for use in (block for block in response["content"] if block["type"] == "tool_use"):
                result = {"type": "tool_result", "tool_use_id": use["id"], "content": RESULTS[use["name"]]}
                messages.append({"role": "user", "content": [result]})


def lines(records):
    return "".join(json.dumps(record, default=str) + "\n" for record in records)


def console(instrumentor, talk):
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import ConsoleLogRecordExporter, SimpleLogRecordProcessor
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

    out, spans, logs = io.StringIO(), TracerProvider(), LoggerProvider()
    spans.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=out)))
    logs.add_log_record_processor(SimpleLogRecordProcessor(ConsoleLogRecordExporter(out=out)))
    instrumentor.instrument(tracer_provider=spans, logger_provider=logs)
    list(talk())
    return out.getvalue()


def openinference_responses(url):
    from openinference.instrumentation.openai import OpenAIInstrumentor

    return console(OpenAIInstrumentor(), lambda: responses(openai_client(url)))


def openinference_anthropic(url):
    from openinference.instrumentation.anthropic import AnthropicInstrumentor

    return console(AnthropicInstrumentor(), lambda: claude(url))


def gen_ai(url, **environment):
    os.environ.update(environment)
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

    return console(OpenAIInstrumentor(), lambda: chat(openai_client(url)))


def langchain_agent(url, callback):
    from langchain.agents import create_agent
    from langchain_core.tools import StructuredTool
    from langchain_openai import ChatOpenAI

    tools = [
        StructuredTool(name=name, description=text, args_schema=SCHEMA, func=lambda name=name: RESULTS[name])
        for name, text in TOOLS.items()
    ]
    agent, messages = create_agent(ChatOpenAI(model="mock", base_url=url, api_key="none"), tools), []
    for query in SCRIPT:
        state = agent.invoke({"messages": [*messages, ("user", query)]}, {"callbacks": [callback]})
        messages = state["messages"]


def langsmith(url, *, with_langchain):
    from langchain_core.tracers import LangChainTracer
    from langsmith import Client, tracing_context
    from langsmith.wrappers import wrap_openai

    client = Client(api_url=url, api_key="none", auto_batch_tracing=False, omit_traced_runtime_info=True)
    if with_langchain:
        langchain_agent(url, LangChainTracer(client=client))
    else:
        with tracing_context(enabled=True, client=client):
            list(chat(wrap_openai(openai_client(url))))
    runs = {}  # a run is posted when it starts and patched when it ends
    for run in (json.loads(body) for _, body in received):
        runs.setdefault(run["id"], {}).update({key: value for key, value in run.items() if value is not None})
        runs[run["id"]].get("extra", {}).pop("runtime", None)
    return lines(runs.values())


def langfuse(url, *, with_langchain):
    """The spans that its SDK sends, as OTLP JSON. The server's exports hold the same inputs and outputs."""
    from google.protobuf.json_format import MessageToDict
    from langfuse import Langfuse
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    client = Langfuse(public_key="none", secret_key="none", base_url=url)
    if with_langchain:
        from langfuse.langchain import CallbackHandler

        langchain_agent(url, CallbackHandler())
    else:
        from langfuse.openai import OpenAI

        list(chat(OpenAI(base_url=url, api_key="none")))
    client.flush()
    bodies = [body for path, body in received if path.endswith("/traces")]
    return lines(MessageToDict(ExportTraceServiceRequest.FromString(body)) for body in bodies)


CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
SAMPLES = {
    "openai_chat": lambda url: lines(chat(openai_client(url))),
    "openai_responses": lambda url: lines(responses(openai_client(url))),
    "anthropic": lambda url: lines(claude(url)),
    "openinference_responses": openinference_responses,
    "openinference_anthropic": openinference_anthropic,
    "gen_ai_events": lambda url: gen_ai(url, **{CAPTURE: "true"}),
    "gen_ai_attributes": lambda url: gen_ai(
        url, OTEL_SEMCONV_STABILITY_OPT_IN="gen_ai_latest_experimental", **{CAPTURE: "span_and_event"}
    ),
    "langsmith_langchain": lambda url: langsmith(url, with_langchain=True),
    "langsmith_openai": lambda url: langsmith(url, with_langchain=False),
    "langfuse_langchain": lambda url: langfuse(url, with_langchain=True),
    "langfuse_openai": lambda url: langfuse(url, with_langchain=False),
}

if __name__ == "__main__" and len(sys.argv) == 1:
    for name in SAMPLES:  # a process each, because instrumentation patches the clients for good
        subprocess.run([sys.executable, __file__, name], check=True)
elif __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    text = SAMPLES[sys.argv[1]](f"http://127.0.0.1:{server.server_port}")
    text = re.sub(r'"revision_id": "[^"]*"', '"revision_id": ""', text)
    Path(__file__).with_name(f"{sys.argv[1]}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))

"""Running a task in a test, with a provider that says what it is told to."""

import json
from dataclasses import dataclass, field

from sotu_tui.career.context import Context, ContextEntry
from sotu_tui.career.tasks.context import context_sources
from sotu_tui.career.tasks.registry import career_tasks
from sotu_tui.tasks.inputs import check_input
from sotu_tui.tasks.providers.base import Reply
from sotu_tui.tasks.providers.retrying import RetryPolicy
from sotu_tui.tasks.runner import Conditions, run_task

NO_WAITING = RetryPolicy(sleep=lambda _: None)


@dataclass
class Scripted:
    """`reply` is a text, or a function of the sources in the prompt."""

    reply: object
    name: str = "openai"
    model: str = "scripted"
    requests: list = field(default_factory=list)

    def complete(self, request):
        self.requests.append(request)
        sources = [json.loads(line) for line in request.user.split("\n")[1:-1]]
        return Reply(self.reply(sources) if callable(self.reply) else self.reply, self.model)


def remembered(*texts, kind="skill", trusted=True):
    own = trusted and kind != "preference"
    return [
        ContextEntry(f"memory://{kind}-{trusted}-{n}", kind, "", t, trusted, own) for n, t in enumerate(texts)
    ]


def run(task, provider=None, *, context=(), send_context=True, **texts):
    task = career_tasks().get(task) if isinstance(task, str) else task
    return run_task(
        task,
        check_input(task, texts.get("input", texts)),
        provider,
        context=context_sources(task, Context(tuple(context))),
        send_context=send_context,
        conditions=Conditions(NO_WAITING),
    )

"""From settings to a provider, importing its SDK only now."""

from sotu_tui.errors import missing_extra
from sotu_tui.tasks.providers.base import Provider, find_endpoint
from sotu_tui.tasks.settings import TaskSettings


def open_provider(settings: TaskSettings) -> Provider | None:
    """None stands for `local`, which is each task's own fallback and calls nothing."""
    if settings.provider == "local":
        return None
    endpoint = find_endpoint(settings)
    try:
        if settings.provider == "openai":
            from sotu_tui.tasks.providers.openai_chat import OpenAIProvider

            return OpenAIProvider(endpoint)
        from sotu_tui.tasks.providers.gemini import GeminiProvider

        return GeminiProvider(endpoint)
    except ImportError:
        raise missing_extra(f"The {settings.provider} provider", "providers") from None

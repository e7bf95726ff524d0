"""The `hybrid` tool ranker: embedding similarity, and a reranker's verdict on the best."""

from math import sqrt
from typing import Any

from sotu_tui.basics import Progress
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.denials import split_denials
from sotu_tui.discovery.history import is_follow_up
from sotu_tui.discovery.ranker import ToolRanker
from sotu_tui.discovery.schema_text import schema_texts
from sotu_tui.discovery.scores import Scores
from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.discovery.steps import MoreEvidence
from sotu_tui.discovery.tool import Tool
from sotu_tui.discovery.wording import Clause
from sotu_tui.files.wording import shortened
from sotu_tui.retrievers.base import Request
from sotu_tui.search.analysis import Role, read_chunk
from sotu_tui.search.arrays import Flags, Floats, all_on_grid, on_grid
from sotu_tui.search.breakdown import Part
from sotu_tui.search.semantic.models import open_models, require_semantic_extra
from sotu_tui.search.semantic.similarity import SemanticIndex
from sotu_tui.search.settings import SemanticSettings

_SIMILARITY_SCALE = 6.0
_MOST_RARE_WORDS = 4  # one vector says less and less of a request as it grows
_PARAMETER_CHARACTERS = 400
_EXCERPT_CHARACTERS = 200


class HybridRanker(ToolRanker):
    def __init__(self, catalog: Catalog, settings: DiscoverySettings, **options: Any) -> None:
        require_semantic_extra()
        super().__init__(catalog, settings, **options)

    def prepare(self, progress: Progress | None = None) -> None:
        """`progress` counts the texts embedded."""
        self._embedded(progress)
        super().prepare()

    def add_evidence(self, scores: Scores, request: Request) -> None:
        embedded, tools, weight = self._embedded(), self.catalog.index.tools, self.settings.weights.similarity
        if not weight or not (scores.query.terms or request.history):
            return
        found = embedded.similarities(_query_text(scores, request))
        values = all_on_grid(found.values * (weight * _scale(scores, scores.match.worth)))

        def parts_at(position: int) -> list[Part]:
            text = found.matched_text(position)
            field = "examples" if text in tools[position].examples else "description"
            return [Part("similarity", values.item(position), field, _excerpt(text))]

        scores.add(values, parts_at)
        scores.similarities = found.values

    def step_evidence(self, scores: Scores) -> MoreEvidence | None:
        embedded, weight = self._embedded(), self.settings.weights.similarity

        def similarities(clause: Clause, worth: float) -> Floats:
            found = embedded.similarities(scores.reading.gist_of(clause))
            return found.values * (weight * _scale(scores, worth))

        return similarities if weight else None

    def rerank(self, scores: Scores, request: Request, allowed: Flags | None) -> None:
        """Only the best tools gain, so none of the others can pass them."""
        embedded, tools, weight = self._embedded(), self.catalog.index.tools, self.settings.weights.rerank
        models = embedded.models
        if not weight or models.reranker is None:
            return
        best = scores.best(models.settings.rerank_top, allowed)
        texts = [_summary(tools[position]) for position in best]
        verdicts = embedded.rerank(_query_text(scores, request), texts)
        unit = weight * _scale(scores, scores.match.worth) / 2
        scores.lift(
            {
                position: Part("rerank", on_grid(unit * verdict), "description", _excerpt(text))
                for position, text, verdict in zip(best, texts, verdicts, strict=True)
            }
        )

    def _embedded(self, progress: Progress | None = None) -> SemanticIndex:
        catalog = self.catalog
        semantic = self.semantic = self.semantic or SemanticSettings()
        return catalog.derived(
            semantic,
            lambda: SemanticIndex(open_models(semantic), list(map(_texts, catalog.index.tools)), progress),
        )


def _scale(scores: Scores, worth: float) -> float:
    """Lexical scores grow with the catalog and the query, so a cosine is scaled to keep its say."""
    rare_words = min(max(worth / scores.rare_word, 0.5), _MOST_RARE_WORDS)
    return _SIMILARITY_SCALE * scores.rare_word * sqrt(rare_words)


def _query_text(scores: Scores, request: Request) -> str:
    asked = [turn.content for turn in request.history if turn.role == "user"]
    text = scores.reading.gist
    return f"{text} {asked[-1]}" if asked and is_follow_up(scores.query) else text


def _summary(tool: Tool) -> str:
    name = " ".join(word for _, word, role in read_chunk(tool.name) if role != Role.JOINED)
    return ": ".join(filter(None, [f"{tool.server} {name}".strip(), split_denials(tool.description)[0]]))


def _texts(tool: Tool) -> list[str]:
    """Aliases are left to exact matching, and so are the parameters of a described tool: both blur it."""
    parameters = "" if tool.description else ", ".join(schema_texts(tool.parameters))[:_PARAMETER_CHARACTERS]
    return [f"{_summary(tool)} {parameters}".strip(), *tool.examples]


def _excerpt(text: str) -> str:
    return shortened(text, _EXCERPT_CHARACTERS)

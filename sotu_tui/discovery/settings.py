"""The `[discovery]` section of `sotu.toml`."""

from typing import Annotated, Literal

from pydantic import Field

from sotu_tui.files.models import SettingsModel
from sotu_tui.retrievers.rankers import ToolRankerName

Weight = Annotated[float, Field(ge=0, le=1000)]
Share = Annotated[float, Field(ge=0, le=1)]


class DiscoveryWeights(SettingsModel):
    """Zero turns a field or a signal off. A "rare word" is what one word that only one tool has is worth."""

    name: Weight = Field(default=1.5, description="How many times a word of the name counts")
    title: Weight = Field(default=1.0, description="How many times a word of the title counts")
    server: Weight = Field(default=1.0, description="How many times a word of the server's name counts")
    aliases: Weight = Field(default=1.5, description="How many times a word of an alias counts")
    keywords: Weight = Field(default=1.25, description="How many times a keyword counts")
    examples: Weight = Field(default=0.7, description="How many times a word of an example counts")
    description: Weight = Field(default=1.0, description="How many times a word of the description counts")
    capability: Weight = Field(default=0.5, description="How many times a word of the capability counts")
    parameters: Weight = Field(default=0.5, description="How many times a word of the parameters counts")
    partial: Share = Field(default=0.7, description="Value of a match on part of a word; a whole word is 1")
    synonym: Share = Field(default=0.7, description="Value of another verb for the same action")
    abbreviation: Share = Field(default=0.8, description="Value of the words that an abbreviation stands for")
    phrase: Weight = Field(default=0.25, description="Boost for two query words side by side")
    name_cover: Weight = Field(
        default=1.0, description="Boost when the query has the words of the tool's name, in rare words"
    )
    exact_name: Weight = Field(
        default=1.0, description="Boost for a tool named exactly, times the best score"
    )
    intent: Weight = Field(
        default=0.2, description="Boost when query and tool both read, write or delete, in rare words"
    )
    domain: Weight = Field(default=0.1, description="Boost when the query names a domain, in rare words")
    history: Weight = Field(default=0.6, description="Value of an earlier turn's words in a follow-up")
    step: Share = Field(
        default=0.9,
        description="The best tool for each step of a query gets up to this share of the top score",
    )
    companion: Share = Field(
        default=0.5, description="A companion gets this share of the score of the tool that names it"
    )
    preferred: Weight = Field(
        default=0.3, description="Boost for a preferred tool that matches, in rare words"
    )
    similarity: Weight = Field(default=1.0, description="Embedding similarity, under the hybrid ranker")
    rerank: Weight = Field(default=1.0, description="The reranking model's score, when one is set")


class DiscoverySettings(SettingsModel):
    ranker: ToolRankerName = Field(
        default="score-first", description="The built-in ranker: `score-first`, `core-first` or `hybrid`"
    )
    low_confidence_offer: Literal["keep", "empty"] = Field(
        default="keep",
        description="`keep` offers the tools of a low-confidence offer, and `empty` drops them",
    )
    min_coverage: Share = Field(
        default=0.2,
        description="Until you calibrate, an offer is [low-confidence](ranking.md#low-confidence) when its "
        "best tool covers less of the query than this",
    )
    weights: DiscoveryWeights = Field(
        default_factory=DiscoveryWeights,
        description="The weights of the [signals](ranking.md#signals-and-weights) that rank tools. Zero "
        "turns one off. A boost 'in rare words' is a multiple of the score of a word that only one tool has",
    )

"""The `[discovery]` section of `sotu.toml`."""

from typing import Annotated, Literal, Self

from pydantic import Field

from sotu_tui.files.models import SettingsModel, validate

RankerName = Literal["score-first", "core-first", "hybrid"]
Weight = Annotated[float, Field(ge=0, le=1000)]
Share = Annotated[float, Field(ge=0, le=1)]


class DiscoveryWeights(SettingsModel):
    """Zero turns a field or a signal off."""

    name: Weight = Field(default=2.0, description="How many times a word of the name counts")
    aliases: Weight = Field(default=2.0, description="How many times a word of an alias counts")
    keywords: Weight = Field(default=1.5, description="How many times a keyword counts")
    examples: Weight = Field(default=1.0, description="How many times a word of an example counts")
    description: Weight = Field(default=1.0, description="How many times a word of the description counts")
    capability: Weight = Field(default=0.5, description="How many times a word of the capability counts")
    parameters: Weight = Field(default=0.4, description="How many times a word of the parameters counts")
    partial: Share = Field(default=0.6, description="Worth of a match on part of a word, beside a whole one")
    phrase: Weight = Field(default=0.2, description="Two words in the query's order, times their rarity")
    exact_name: Weight = Field(default=1.0, description="A tool named outright, times the best score")
    intent: Weight = Field(default=0.5, description="Added when query and tool both read, write or delete")
    domain: Weight = Field(default=0.5, description="Added when the query names one of the tool's domains")
    history: Weight = Field(default=0.6, description="Worth of an earlier turn's words in a follow-up")
    companion: Share = Field(
        default=0.5, description="A companion is lifted to this share of its leader's score"
    )
    preferred: Weight = Field(default=1.0, description="Added to a preferred tool that matches")
    similarity: Weight = Field(default=1.0, description="Embedding similarity, under the hybrid ranker")
    rerank: Weight = Field(default=1.0, description="The reranking model's verdict, when one is set")


class DiscoverySettings(SettingsModel):
    ranker: RankerName = "score-first"
    low_confidence_offer: Literal["keep", "empty"] = "keep"
    min_coverage: Share = Field(
        default=0.2, description="Until calibrated, an offer is low-confidence when its best tool covers less"
    )
    weights: DiscoveryWeights = Field(default_factory=DiscoveryWeights)

    def with_weights(self, **changes: float) -> Self:
        weights = validate(DiscoveryWeights, self.weights.model_dump() | changes, field="discovery.weights")
        return self.model_copy(update={"weights": weights})

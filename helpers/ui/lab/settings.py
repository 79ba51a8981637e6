"""What the lab's form holds at one moment, apart from its widgets."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...base.messages import say
from ...engines import LLM
from ...engines.shared.engine import Json
from ...lab.descriptions.comparison import run_comparison
from ...lab.descriptions.design import Design
from ...lab.descriptions.measures import Given, as_measure
from ...lab.descriptions.reports import Evaluation
from ...lab.files.inquiries import Inquiries
from ...lab.variants.edits import Variant
from ...lab.variants.wire import request_body, request_diff


@dataclass(frozen=True, kw_only=True)
class Settings:
    a: Variant
    b: Variant
    control: bool  # A is run twice
    inquiries: Inquiries
    measure: Given
    repeats: int
    field: str | None
    upload: Json | None

    @cached_property
    def only_scores(self) -> bool:
        """With one's own labelled rows and nothing edited, there is nothing to compare."""
        return self.measure == "correct" and not self.inquiries.shipped and request_diff(self.a, self.b).same

    @cached_property
    def asked(self) -> list[Any]:
        """Equal for two forms that ask the same. Each edit makes new classes, so requests are compared."""
        requests = [json.dumps(request_body(variant)) for variant in (self.a, self.b)]
        return [requests, self.control, self.inquiries, self.measure, self.repeats, self.field]

    def run(self, llm: LLM, **options: Any) -> Any:
        variants = {"A": self.a}
        if not self.only_scores:
            variants |= {say("result.control_name"): self.a, "B": self.b} if self.control else {"B": self.b}
        design = Design.of(variants, self.inquiries, llm, as_measure(self.measure), self.field, self.repeats)
        design = replace(design, upload=self.upload)
        if self.only_scores:
            return design.experiment(Evaluation, listed=True).run(llm, **options)
        return run_comparison(design, **options)

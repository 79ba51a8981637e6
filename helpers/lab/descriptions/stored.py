"""The stored form of a design, which is saved beside its trials."""

from pydantic import BaseModel, ConfigDict, Field

from ...engines.shared.engine import EngineInfo, Json
from ..files.inquiries import Inquiry
from ..variants.edits import Variant
from ..variants.given import class_for
from ..variants.outline import code_in, outline_of
from ..variants.restored import schema_from
from ..variants.tuned import Topics, is_tuned


class StoredModel(BaseModel):
    """The parts of an EngineInfo that decide a reply, and where it came from."""

    model_config = ConfigDict(from_attributes=True)

    name: str
    model: str
    max_tokens: int | None
    temperature: float | None
    temperature_ignored: bool
    address: str


class StoredInquiry(BaseModel):
    text: str
    required: list[str] | None
    optional: list[str] | None
    kind: str | None
    order: tuple[str, ...] | None
    depends: tuple[bool, ...] | None
    split: str | None = None
    expected: Json | None = None

    @classmethod
    def of(cls, inquiry: Inquiry) -> "StoredInquiry":
        parts = {name: getattr(inquiry, name) for name in cls.model_fields}
        return cls.model_validate({k: sorted(v) if isinstance(v, frozenset) else v for k, v in parts.items()})

    def inquiry(self) -> Inquiry:
        parts: Json = {name: frozenset(part) if isinstance(part, list) else part for name, part in self}
        return Inquiry(**parts)


class StoredVariant(BaseModel):
    json_schema: Json = Field(alias="schema")
    given: bool  # whether the user gave it as a JSON Schema, and not as classes
    names: dict[str, str]  # the Python name behind each alias
    validators: list[str]  # code, which is not saved
    tuned: bool  # it is the course's own Topics, whose code can be had again
    system: str | None
    prompt: str
    request: Json
    model: StoredModel
    examples: list[StoredInquiry] = []

    @classmethod
    def of(cls, variant: Variant, request: Json, info: EngineInfo) -> "StoredVariant":
        outline = outline_of(variant.schema)
        slots = [] if outline.given else outline.slots
        return cls(
            schema=outline.given or variant.schema.model_json_schema(),
            given=bool(outline.given),
            names={slot.info.alias: slot.name for slot in slots if slot.info.alias},
            validators=[
                name for owner in dict.fromkeys(slot.owner for slot in slots) for name in code_in(owner)
            ],
            tuned=not outline.given and is_tuned(variant.schema),
            system=variant.system,
            prompt=variant.prompt,
            request=request,
            model=StoredModel.model_validate(info),
            examples=[*map(StoredInquiry.of, variant.examples.rows if variant.examples else ())],
        )

    def variant(self) -> Variant:
        if self.given:
            schema = class_for(self.json_schema)
        else:
            schema = Topics if self.tuned else schema_from(self.json_schema, self.names)
        examples = [row.inquiry() for row in self.examples] or None
        return Variant(schema, system=self.system, prompt=self.prompt, examples=examples)


class StoredDesign(BaseModel):
    variants: dict[str, StoredVariant]
    inquiries: list[StoredInquiry]
    measure: str
    own_measure: bool
    repeats: int
    field: str | None
    upload: Json | None = None  # the lab's, so that Resume can put its form back

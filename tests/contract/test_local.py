"""The local engine against a stand-in server. tests/server runs it against real ones."""

import json

import pytest
from pydantic import BaseModel, Field

from helpers import Plan, PlanTask, TaskType, connect, make_plan
from helpers.base.errors import EngineError, InputError, ReplyError, SchemaError, SetupError
from helpers.engines.shared.schemas import json_schema
from tests.support.chat import PLAN, QUESTION, chat_error, chat_reply, closed_url, generate, local

JSON = {"response_mime_type": "application/json"}
TOOLS = [
    {
        "function_declarations": [
            {
                "name": "stock",
                "description": "Count a size.",
                "parameters": {"type": "OBJECT", "properties": {"size": {"type": "INTEGER"}}},
            },
            {"name": "policy", "parameters_json_schema": {"type": "object", "properties": {}}},
        ]
    }
]


def enforced(server):
    return server.requests[-1].body["response_format"]["json_schema"]["schema"]


def calling(mode, *allowed):
    config = {"mode": mode, "allowed_function_names": list(allowed) or None}
    return {"tools": TOOLS, "tool_config": {"function_calling_config": config}}


@pytest.mark.parametrize("dialect", ["response_schema", "response_json_schema"])
def test_both_dialects_are_enforced_and_shown_to_the_model(server, dialect):
    class Bounded(BaseModel):
        tasks: list[PlanTask] = Field(min_length=1, max_length=4, description="꼭 필요한 작업만")
        max_items: str | None = None

    schema = Bounded if dialect == "response_schema" else Bounded.model_json_schema()
    assert generate(local(server), system_instruction="Be brief.", **JSON, **{dialect: schema}).parsed
    assert dialect == "response_schema" or enforced(server) == schema
    fields = json_schema(enforced(server))["properties"]
    assert list(fields) == ["tasks", "max_items"]
    assert (fields["tasks"]["type"], fields["tasks"]["minItems"], fields["tasks"]["maxItems"]) == (
        "array",
        1,
        4,
    )
    assert fields["tasks"]["items"]["properties"]["task_type"]["enum"] == [kind.value for kind in TaskType]
    assert {"type": "null"} in fields["max_items"]["anyOf"]
    system, user = server.requests[0].body["messages"]
    assert system["content"].startswith("Be brief.") and "꼭 필요한 작업만" in system["content"]
    assert user == {"role": "user", "content": QUESTION}


def test_json_mode_is_enforced_and_prose_is_not(server):
    llm = local(server)
    generate(llm, **JSON)
    assert enforced(server) == {"type": "object"}
    generate(llm, temperature=0, stop_sequences=["끝"])
    body = server.requests[-1].body
    assert "response_format" not in body and (body["temperature"], body["stop"]) == (0, ["끝"])


@pytest.mark.parametrize("model", ["qwen3.5:4b", "hf.co/org/model-GGUF:Q4_K_M", "내-모델"])
def test_model_names_arrive_whole(server, model):
    make_plan(QUESTION, local(server, model=model))
    assert (server.requests[0].path, server.requests[0].body["model"]) == ("/v1/chat/completions", model)


def test_output_is_always_capped(server, monkeypatch):
    generate(local(server))
    monkeypatch.setenv("HARU_MAX_TOKENS", "300")
    generate(local(server))
    generate(local(server), max_output_tokens=5)
    assert [request.body["max_tokens"] for request in server.requests] == [1024, 300, 5]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (chat_reply('{"tasks": [', "length"), "cut off.*HARU_MAX_TOKENS"),
        (chat_reply("<think>Hmm, so", "length"), "thinking"),
        (chat_reply(None, "length", reasoning="Hmm, so"), "thinking"),
        (chat_reply("", "content_filter"), "blocked"),
        (chat_reply(None, refusal="No."), "blocked"),
        (chat_reply(""), "empty"),
    ],
)
def test_finish_reasons(server, reply, words):
    with pytest.raises(ReplyError, match=words):
        make_plan(QUESTION, local(server, reply))


@pytest.mark.parametrize(
    "reply",
    [
        chat_reply("<think>Hmm</think>\n" + json.dumps(PLAN)),
        chat_reply("Hmm</think>" + json.dumps(PLAN)),
        chat_reply(reasoning="Hmm"),
        chat_reply([{"type": "text", "text": json.dumps(PLAN)}], reasoning_content="Hmm"),
    ],
)
def test_thinking_is_kept_apart_from_the_answer(server, reply):
    llm = local(server, reply)
    assert make_plan(QUESTION) == Plan(**PLAN)
    first = generate(llm, thinking_config={"include_thoughts": True}).parts[0]
    assert (first.text, first.thought) == ("Hmm", True)
    assert [request.body.get("reasoning_effort") for request in server.requests] == ["none", None]


def test_a_think_tag_inside_an_answer_is_just_text(server):
    plan = {"tasks": [PLAN["tasks"][0] | {"instruction": "<think>a</think>"}]}
    assert make_plan(QUESTION, local(server, chat_reply(plan))) == Plan(**plan)


def test_a_server_that_does_not_know_reasoning_effort_is_asked_without(server):
    local(server, chat_error(400, "Unknown field: reasoning_effort"), chat_reply())
    assert make_plan(QUESTION) == make_plan(QUESTION)
    assert ["reasoning_effort" in request.body for request in server.requests] == [True, False, False]


def test_tokens_and_log_probabilities(server):
    _, body = chat_reply("s")
    body["usage"]["completion_tokens_details"] = {"reasoning_tokens": 4}
    wished = [{"token": "_", "logprob": -0.2}]
    body["choices"][0]["logprobs"] = {"content": [{"token": "s", "logprob": -9.0, "top_logprobs": wished}]}
    llm = local(server, (200, body))
    reply = generate(llm, response_logprobs=True, logprobs=1)
    assert (llm.usage.input_tokens, llm.usage.output_tokens) == (40, 9)
    assert reply.usage_metadata.thoughts_token_count == 4
    result = reply.candidates[0].logprobs_result
    assert result.chosen_candidates[0].log_probability == -9
    assert result.top_candidates[0].candidates[0].token == "_"


@pytest.mark.parametrize(
    ("config", "branches"),
    [
        (calling("AUTO"), ["stock", "policy", "answer"]),
        (calling("ANY"), ["stock", "policy"]),
        (calling("ANY", "stock"), ["stock"]),
    ],
)
def test_a_forced_call_leaves_no_way_to_answer(server, config, branches):
    llm = local(server, chat_reply({"tool": "stock", "arguments": {"size": 270}}))
    (call,) = generate(llm, **config).function_calls
    assert (call.name, call.args) == ("stock", {"size": 270})
    fields = [branch["properties"] for branch in enforced(server)["anyOf"]]
    assert [f["tool"]["enum"][0] if "tool" in f else "answer" for f in fields] == branches
    assert "Count a size." in server.requests[0].body["messages"][0]["content"]


@pytest.mark.parametrize(
    ("content", "mode"),
    [("Sure!", "ANY"), ({"answer": "3"}, "ANY"), ({"tool": "refund", "arguments": {}}, "AUTO")],
)
def test_a_server_that_ignores_the_schema_is_found_out(server, content, mode):
    reply = generate(local(server, chat_reply(content)), **calling(mode))
    assert reply.candidates[0].finish_reason == "MALFORMED_FUNCTION_CALL" and not reply.function_calls


def test_a_tool_loop_ends_in_a_structured_answer(server):
    llm = local(server, chat_reply({"tool": "stock", "arguments": {}}), chat_reply({"answer": PLAN}))
    config = {"tools": TOOLS, "response_schema": Plan, **JSON}
    made = generate(llm, **config).candidates[0].content
    result = {"role": "user", "parts": [{"function_response": {"name": "stock", "response": {"left": 3}}}]}
    assert generate(llm, [QUESTION, made, result], **config).parsed == Plan(**PLAN)
    assert server.requests[1].body["messages"][2:] == [
        {"role": "assistant", "content": '{"tool": "stock", "arguments": {}}'},
        {"role": "user", "content": 'Result of stock: {"left": 3}'},
    ]


@pytest.mark.parametrize(
    ("request_", "kind", "words"),
    [
        ({"tools": [{"google_search": {}}]}, SetupError, "googleSearch"),
        ({"candidate_count": 2}, SetupError, "candidate_count"),
        ({"response_modalities": ["IMAGE"]}, SetupError, "IMAGE"),
        ({"response_mime_type": "text/x.enum"}, SetupError, "text/x.enum"),
        (
            {"contents": {"parts": [{"inline_data": {"data": b"x", "mime_type": "image/png"}}]}},
            SetupError,
            "inlineData",
        ),
        ({"response_json_schema": {"items": {"$ref": "#"}}, "tools": TOOLS}, SchemaError, "contains itself"),
        (calling("ANY", "refund"), InputError, "refund"),
    ],
)
def test_what_cannot_be_translated_is_refused_unsent(server, request_, kind, words):
    with pytest.raises(kind, match=words):
        generate(local(server), **request_)
    assert not server.requests


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (chat_error(404, "model 'tiny' not found"), SetupError, "ollama pull tiny"),
        (chat_error(400, "model 'tiny' not found"), SetupError, "ollama pull tiny"),
        ((404, "404 page not found"), SetupError, "not as an OpenAI-compatible"),
        (chat_error(401, "Invalid API Key"), SetupError, "HARU_API_KEY"),
        (chat_error(400, "request exceeds the available context size"), EngineError, "does not fit"),
        (chat_error(500, "invalid JSON schema in format"), SchemaError, "refused the schema"),
        ((200, {"error": "Unexpected endpoint"}), EngineError, "Unexpected endpoint"),
        ((200, {"choices": ["hello"]}), EngineError, "not as an OpenAI-compatible"),
        ((200, "<html>"), EngineError, "web page"),
    ],
)
def test_faults(server, reply, kind, words):
    with pytest.raises(kind, match=words):
        make_plan(QUESTION, local(server, reply))
    assert len(server.requests) == 1


def test_a_server_that_is_down():
    with pytest.raises(EngineError, match="ollama serve"):
        make_plan(QUESTION, connect(base_url=closed_url() + "/v1", model="tiny"))


def ollama(context, rendered=""):
    def reply(request):
        if request.path == "/api/ps":
            return (
                (200, {"models": [{"name": "tiny:latest", "context_length": context}]})
                if context
                else (404, "")
            )
        if request.body.get("_debug_render_only"):
            return 200, {"_debug_info": {"rendered_template": rendered}} if rendered else {}
        return 200, chat_reply("ok")[1] | {"system_fingerprint": "fp_ollama"}

    return reply


TURNS = [{"role": role, "parts": [{"text": role * 30}]} for role in ("user", "model")]


@pytest.mark.parametrize(("reply", "contents"), [(ollama(40), QUESTION), (ollama(99, "model" * 30), TURNS)])
def test_a_prompt_that_ollama_cut_is_an_error_and_is_not_recorded(server, tmp_path, reply, contents):
    with pytest.raises(EngineError, match="tokens.*OLLAMA_CONTEXT_LENGTH"):
        generate(local(server, reply, record=tmp_path / "kept"), contents)
    assert not list((tmp_path / "kept").iterdir())


@pytest.mark.parametrize("reply", [ollama(4096), ollama(99, "user" * 30), ollama(99), ollama(None)])
def test_a_prompt_that_fits_or_cannot_be_checked_is_answered(server, reply):
    llm = local(server, reply)
    assert generate(llm, TURNS).text == "ok"
    assert llm.usage.requests == 1

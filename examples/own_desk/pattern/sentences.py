"""What the desk itself says, in English and in Korean."""

CONFIRM = "Answer yes or no.", "'네' 또는 '아니요'로 답해 주세요."
UNCHANGED = "Nothing was changed.", "아무것도 바꾸지 않았습니다."
NOTHING_WAITS = "Nothing is waiting for a yes.", "확인을 기다리는 요청이 없습니다."
WHICH = (
    "Which one? Give its number, or ask in more words.",
    "어느 것인가요? 번호로 답하거나 더 자세히 적어 주세요.",
)
NOT_FOUND = "Not found: {}", "찾지 못했습니다: {}"
NO_NAME = (
    "I found none. If you know its name, ask with that.",
    "찾지 못했습니다. 이름을 아시면 함께 적어 주세요.",
)
NOT_DONE = "Not done: {}", "처리하지 않았습니다: {}"
OUT_OF_DATE = "Things have changed. Please ask again.", "그사이 내용이 바뀌었습니다. 다시 요청해 주세요."
FAILED = "This step failed, and changed nothing: {}", "이 작업은 실패했고, 바뀐 것은 없습니다: {}"
NO_PLAN = "I could not handle that. Please try again.", "문의를 처리하지 못했습니다. 다시 보내 주세요."
LENGTH = "Write 1 to {} characters.", "1~{}자로 적어 주세요."

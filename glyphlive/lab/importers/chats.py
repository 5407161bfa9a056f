"""Exports in which one JSON object is a whole conversation: ChatGPT, Claude.ai and Open WebUI."""

from collections.abc import Callable, Iterator
from typing import Any

from glyphlive.lab.importers.report import Found, Skip, Typed

Fields = dict[str, Any]


def is_chatgpt(chat: Fields) -> bool:
    return isinstance(chat.get("mapping"), dict) or "current_node" in chat


def read_chatgpt(chat: Fields, _first: Fields) -> Iterator[Found]:
    def time_of(node: Fields) -> float:
        return (node.get("message") or {}).get("create_time") or 0

    for node in _branch(chat.get("mapping") or {}, chat.get("current_node"), "parent", time_of):
        message = node.get("message") or {}
        if (message.get("author") or {}).get("role") != "user":
            continue
        content, about = message.get("content") or {}, message.get("metadata") or {}
        hidden = about.get("is_visually_hidden_from_conversation") or about.get("is_user_system_message")
        if hidden or content.get("content_type", "text") not in ("text", "multimodal_text"):
            yield Skip.NOT_TYPED
        elif about.get("targeted_reply"):
            yield Skip.FOLLOW_UP
        else:
            text, attached = text_of(content.get("parts"))
            when = message.get("create_time") or chat.get("create_time")
            yield Typed(text, when, attached=attached or bool(about.get("attachments")))


def is_claude(chat: Fields) -> bool:
    return "chat_messages" in chat


def read_claude(chat: Fields, _first: Fields) -> Iterator[Found]:
    for message in chat.get("chat_messages") or ():
        if message and message.get("sender") == "human":
            text, attached = text_of(message.get("content"))
            attached = attached or any(message.get(key) for key in ("attachments", "files", "files_v2"))
            yield Typed(
                text.strip() or message.get("text") or "", message.get("created_at"), attached=attached
            )


def is_open_webui(chat: Fields) -> bool:
    inner = chat.get("chat", chat)
    return (
        isinstance(inner, dict) and isinstance(inner.get("history"), dict) and "messages" in inner["history"]
    )


def read_open_webui(chat: Fields, _first: Fields) -> Iterator[Found]:
    history = (chat.get("chat") or chat).get("history") or {}
    messages = history.get("messages") or {}
    for message in _branch(
        messages, history.get("currentId"), "parentId", lambda it: it.get("timestamp") or 0
    ):
        if message.get("role") == "user":
            text, attached = text_of(message.get("content"))
            yield Typed(text, message.get("timestamp"), attached=attached or bool(message.get("files")))


def text_of(content: Any) -> tuple[str, bool]:
    """The words of a string or a list of strings and blocks, and whether more came with them."""
    if isinstance(content, str):
        return content, False
    texts, attached = [], False
    for part in filter(None, content or ()):
        text = part if isinstance(part, str) else part.get("text")
        if isinstance(text, str):
            texts.append(text)
        elif "audio" not in part.get("content_type", ""):  # a spoken prompt comes with its transcript
            attached = True
    return "\n".join(texts), attached


def _branch(nodes: Fields, last: object, parent: str, time_of: Callable[[Fields], float]) -> list[Fields]:
    """The conversation as it was last seen, without the prompts that were edited away."""
    nodes = {key: node for key, node in nodes.items() if isinstance(node, dict)}
    if last not in nodes:
        parents = {node.get(parent) for node in nodes.values()}
        leaves = [key for key in reversed(nodes) if key not in parents]
        last = max(leaves, key=lambda key: time_of(nodes[key]), default=None)
    branch = []
    while isinstance(last, str) and last in nodes:
        branch.append(nodes.pop(last))  # taken out, so that a cycle ends
        last = branch[-1].get(parent)
    return branch[::-1]

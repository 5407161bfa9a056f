"""Made-up history exports. Each writer takes conversations, as lists of prompts, and gives a file's bytes."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing

WHEN_S = 1_750_000_000
WHEN = "2025-06-15T15:06:40Z"
REPLY = "Here is a made-up reply, which must never become a task."


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def chatgpt_message(role, *parts, **extra):
    content = {"content_type": "text", "parts": list(parts)}
    return {"author": {"role": role}, "create_time": WHEN_S, "content": content, **extra}


def chatgpt_chain(messages):
    mapping = {
        str(number): {"message": message, "parent": str(number - 1) if number else None}
        for number, message in enumerate([None, *messages])
    }
    return {"title": "Made up", "mapping": mapping, "current_node": str(len(messages))}


def chatgpt_chat(prompts, reply=REPLY):
    turns = ((chatgpt_message("user", it), chatgpt_message("assistant", reply)) for it in prompts)
    return chatgpt_chain([message for turn in turns for message in turn])


def chatgpt(chats):
    return json.dumps([chatgpt_chat(prompts) for prompts in chats]).encode()


def claude(chats):
    def message(sender, text):
        blocks = [{"type": "text", "text": text}]
        return {"uuid": "m", "text": "", "content": blocks, "sender": sender, "created_at": WHEN}

    def messages(prompts):
        return [it for prompt in prompts for it in (message("human", prompt), message("assistant", REPLY))]

    return json.dumps([{"uuid": "c", "chat_messages": messages(it)} for it in chats], indent=2).encode()


def open_webui_chat(prompts):
    turns = [it for prompt in prompts for it in (("user", prompt), ("assistant", REPLY))]
    messages = {
        str(number): {"parentId": str(number - 1), "role": role, "content": text, "timestamp": WHEN_S}
        for number, (role, text) in enumerate(turns)
    }
    return {"title": "Made up", "history": {"messages": messages, "currentId": str(len(turns) - 1)}}


def open_webui(chats):
    return json.dumps([{"id": "c", "chat": open_webui_chat(prompts)} for prompts in chats]).encode()


def claude_code_turn(content, role="user", session="0", **flags):
    message = {"role": role, "content": content}
    return {"type": role, "sessionId": session, "timestamp": WHEN, "message": message, **flags}


def claude_code(chats):
    records = [{"type": "file-history-snapshot", "snapshot": {}}]
    for session, prompts in enumerate(chats):
        for prompt in prompts:
            records += [claude_code_turn(prompt, "user", f"s{session}"), claude_code_turn(REPLY, "assistant")]
    return jsonl(records)


def codex_event(kind, **payload):
    return {"timestamp": WHEN, "type": "event_msg", "payload": {"type": kind, **payload}}


def codex(chats):
    injected = {"role": "user", "content": [{"type": "input_text", "text": "Always run the linter first."}]}
    records = [{"type": "session_meta", "payload": {}}, {"type": "response_item", "payload": injected}]
    for number, prompt in enumerate(prompt for prompts in chats for prompt in prompts):
        item = {"type": "UserMessage", "content": [{"type": "text", "text": prompt}]}
        older, newer = codex_event("user_message", message=prompt), codex_event("item_completed", item=item)
        records += [newer if number % 2 else older, codex_event("agent_message", message=REPLY)]
    return jsonl(records)


def codex_history(chats):
    return jsonl(
        {"session_id": f"s{session}", "ts": WHEN_S, "text": prompt}
        for session, prompts in enumerate(chats)
        for prompt in prompts
    )


def aider(chats):
    text = ""
    for prompts in chats:
        text += "\n# aider chat started at 2025-06-15 15:06:40\n\n> Aider v0.86  \n"
        for prompt in prompts:
            text += "\n" + "".join(f"#### {line}  \n" for line in prompt.split("\n"))
            text += f"\n#### A heading in the reply, which nobody typed\n{REPLY}\n"
    return text.encode()


def llm(chats):
    """The first conversation is logged the old way, and the rest the new."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("""
            CREATE TABLE responses (id, prompt, conversation_id, datetime_utc);
            CREATE TABLE turns (id, thread_id, datetime_utc);
            CREATE TABLE turn_search (id INTEGER PRIMARY KEY, turn_id, prompt);
        """)
        for thread, prompts in enumerate(chats):
            for number, prompt in enumerate(prompts):
                turn = f"{thread}.{number}"
                if thread:
                    database.execute("INSERT INTO turns VALUES (?, ?, ?)", (turn, thread, WHEN))
                    database.execute("INSERT INTO turn_search VALUES (NULL, ?, ?)", (turn, prompt))
                else:
                    database.execute("INSERT INTO responses VALUES (?, ?, 0, ?)", (turn, prompt, WHEN))
        database.commit()
        return database.serialize()


WRITERS = [
    ("ChatGPT", chatgpt), ("Claude.ai", claude), ("Open WebUI", open_webui), ("Claude Code", claude_code),
    ("Codex CLI", codex), ("Codex CLI", codex_history), ("aider", aider), ("llm", llm),
]  # fmt: skip

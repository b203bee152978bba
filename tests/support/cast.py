"""A scripted model that plays every part of a run, knowing only what its requests hold."""

import re
import threading

PASS = {"assessment": "Fine.", "issues": [], "suggestions": [], "score": 90, "passed": True}


class Declare:
    """Stands among a step's actions, and becomes the reply's `deliverables`."""

    def __init__(self, *deliverables):
        self.deliverables = [*deliverables]


def step(*actions, memory="-", thinking="Next."):
    state = {"evaluation_previous_goal": "Fine.", "memory": memory, "thinking": thinking}
    said = next((action for action in actions if isinstance(action, Declare)), None)
    declared = {"deliverables": said.deliverables} if said else {}
    calls = [action for action in actions if not isinstance(action, Declare)]
    return {"current_state": state, **declared, "action": calls}


def done(text="Finished.", success=True):
    return {"done": {"success": success, "text": text}}


def delegate(agent, sub_task, max_step=8, **more):
    return {"generate_next": {"agent": agent, "sub_task": sub_task, "max_step": max_step, **more}}


def go(url):
    return {"go_to_url": {"url": url}}


def index(chat, label):
    """Of the element with the shortest line that holds the label."""
    found = [
        m for m in re.finditer(r"\[(\d+)\]<(.*?)(?=\[\d+\]<|$)", chat.last, re.M) if label in m[2]
    ]
    assert found, f"no element is labelled {label!r} in:\n{chat.last}"
    return int(min(found, key=lambda m: len(m[2]))[1])


def click(label):
    return lambda chat: {"click_element": {"index": index(chat, label)}}


def fill(label, text):
    return lambda chat: {"input_text": {"index": index(chat, label), "text": text}}


def collect(label, next=None, **more):
    def action(chat):
        paging = {"next": index(chat, next)} if next else {}
        return {"collect": {"index": index(chat, label), **paging, **more}}

    return action


def newest_dataset(chat):
    return re.findall(r"^(d\d+) \"", chat.text, re.M)[-1]


def part_of(chat):
    if chat.tool != "AgentOutput":
        return chat.tool or "summary"
    offered = chat.schema["properties"]["action"]["items"]["properties"]
    if "generate_next" in offered:
        return "planner"
    if "This is your last call" in chat.last:
        return "last_call"
    return "browser" if "go_to_url" in offered else "worker"


class Gate:
    """An action that keeps the model thinking until the test lets it go."""

    def __init__(self, action):
        self.action, self.reached, self.opened = action, threading.Event(), threading.Event()

    def __call__(self, chat):
        self.reached.set()
        self.opened.wait(120)
        return self.action(chat) if callable(self.action) else self.action


class Cast:
    """Each keyword scripts one part: `planner`, `browser`, `worker`, `last_call`, `summary` or a
    reply's name.

    A script is a reply, or a function of the Chat that gives one. For the ReAct parts it is a list
    with an entry for each step, then `done`. An entry is an action, a function that gives one, or a
    list of those. The step is read from the prompt, so a script needs no state of its own.
    """

    def __init__(self, **parts):
        usual = {"Verdict": PASS, "Addresses": {"figures": []}, "summary": "Here is the result."}
        self.parts = usual | parts

    def __call__(self, chat):
        part = part_of(chat)
        script = self.parts.get(part, [])
        script = script(chat) if callable(script) else script
        if not isinstance(script, list):
            return script
        assert chat.tool == "AgentOutput", f"no script for {part}"
        number = re.findall(r"^Step (\d+) of", chat.last, re.M)
        entry = script[int(number[-1]) - 1] if number and int(number[-1]) <= len(script) else done()
        actions = entry if isinstance(entry, list) else [entry]
        return step(*(action(chat) if callable(action) else action for action in actions))


def chats_of(model, part):
    return [chat for chat in model.chats if part_of(chat) == part]

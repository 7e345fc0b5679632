"""Launches a dashboard that acts as if overloaded while its working folder has a file "busy".

Each run then sends every element by itself, and lingers after an empty slot.
"""

import sys
import time
from pathlib import Path

from streamlit.runtime.scriptrunner_utils.script_run_context import ScriptRunContext

from dashboard.launcher import main


def enqueue(context, message, send=ScriptRunContext.enqueue):
    send(context, message)
    if Path("busy").exists():
        time.sleep(0.1 if message.delta.new_element.HasField("empty") else 0.003)


if __name__ == "__main__":
    ScriptRunContext.enqueue = enqueue
    main(sys.argv[1:])

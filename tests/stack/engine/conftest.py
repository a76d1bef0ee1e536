"""`vllm serve` as an operator starts it, on loopback, and images to install the package into."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import time
import urllib.request
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest

from devtools.package import build_distributions
from devtools.workspace import CACHE, TOOLS, exclusive
from vllm_ascend_patches.emulator.meter import read_trace
from vllm_ascend_patches.lab.checkpoints import write_checkpoint
from vllm_ascend_patches.lab.experiment import Answer, Request
from vllm_ascend_patches.lab.judge import score
from vllm_ascend_patches.lab.ports import claimed_ports
from vllm_ascend_patches.lab.sessions import end_session

PROGRAMS = Path(sys.executable).parent
TINY = ["--dtype=float32", "--max-model-len=512", "--max-num-seqs=8", "--swap-space=0"]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def answer_of(prompt, steps):
    def token(word):
        return int(word.strip().removeprefix("t"))

    tops = [{token(word): value for word, value in top.items()} for top in steps["top_logprobs"]]
    return Answer(list(prompt), list(map(token, steps["tokens"])), tops)


class Server:
    def __init__(self, folder, port, checkpoint, flags, soc, image, variables):
        self.folder, self.checkpoint, self.port = folder, checkpoint, port
        command = [PROGRAMS / "vllm-ascend-patches", "emulate", "--soc", soc, "--"]
        command += [image.python, PROGRAMS / "vllm"] if image else ["vllm"]
        command += ["serve", checkpoint, *TINY, *flags]
        command += ["--host=127.0.0.1", f"--port={self.port}", "--data-parallel-address=127.0.0.1"]
        variables = {
            "VLLM_ASCEND_PATCHES_EMULATOR_TRACE": str(folder / "trace"),
            "VLLM_CACHE_ROOT": str(folder),
            "VLLM_RPC_BASE_PATH": str(folder),
            "VLLM_USE_V1": "1",
            **variables,
        }
        if image:
            variables["PYTHONPATH"] = ""
            command[0:1] = [image.python, "-m", "vllm_ascend_patches"]
        self.command, self.variables = command, {**os.environ, **variables}
        self.start()

    def start(self):
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env=self.variables,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def end(self):
        end_session(self.process.pid)
        self.process.wait(30)

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def names(self, kind, rank=0):
        events = read_trace(self.folder / "trace").get(rank, [])
        return [event.name for event in events if event.kind == kind]

    def is_up(self):
        try:
            return DIRECT.open(f"http://127.0.0.1:{self.port}/health", timeout=5).status == 200
        except OSError:
            return False

    def wait_until_up(self, seconds=300):
        deadline = time.monotonic() + seconds
        while not self.is_up():
            if "EADDRINUSE" in self.log:  # vLLM picks a free port, and binds it only later
                self.end()
                self.start()
            assert self.process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.3)
        return self

    def chat(self, prompt_tokens=11, new_tokens=12):
        """How the answer to a seeded prompt scores against transformers."""
        prompt = Request(prompt_tokens).prompt(seed=prompt_tokens)
        message = {"role": "user", "content": " ".join(f"t{token}" for token in prompt)}
        body = {"messages": [message], "logprobs": True, "top_logprobs": 5}
        steps = self.post("chat/completions", body, new_tokens)["logprobs"]["content"]
        tops = [{top["token"]: top["logprob"] for top in step["top_logprobs"]} for step in steps]
        words = [step["token"] for step in steps]
        return score(self.checkpoint, [answer_of(prompt, {"tokens": words, "top_logprobs": tops})])

    def complete(self, prompt_tokens=11, new_tokens=12):
        prompt = Request(prompt_tokens).prompt(seed=prompt_tokens)
        steps = self.post("completions", {"prompt": prompt, "logprobs": 5}, new_tokens)["logprobs"]
        return score(self.checkpoint, [answer_of(prompt, steps)])

    def post(self, path, body, new_tokens):
        settings = {"model": str(self.checkpoint), "temperature": 0, "ignore_eos": True}
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}/v1/{path}",
            json.dumps({**settings, **body, "max_tokens": new_tokens}).encode(),
            {"Content-Type": "application/json"},
        )
        with DIRECT.open(request, timeout=120) as response:
            return json.load(response)["choices"][0]


@pytest.fixture
def serve(tmp_path):
    """serve(model type or checkpoint folder, *flags, VARIABLE=value) starts a Server."""
    with ExitStack() as stack:

        def start(model, *flags, soc="a2", image=None, **variables):
            checkpoint = tmp_path / model
            if not checkpoint.exists():
                write_checkpoint(model, checkpoint)
            # Not under tmp_path: the path of a socket may have only 107 characters.
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="serve-")))
            server = Server(folder, start.claim_port(), checkpoint, flags, soc, image, variables)
            stack.callback(server.end)
            return server

        start.claim_port = lambda: stack.enter_context(claimed_ports())
        yield start


@pytest.fixture
def sixteen_ranks():
    """Two such launches at once, from two stacks' sessions, take ten times as long as one."""
    with exclusive(CACHE / "sixteen-ranks"):
        yield


class Image:
    """Another environment with this stack's packages, but without us and what we add."""

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.folder, self.python = folder, folder / "bin/python"
        (self.site,) = folder.glob("lib/*/site-packages")
        for entry in Path(sysconfig.get_path("purelib")).iterdir():
            if not re.search("vllm_ascend_patches|^wrapt|^tree_sitter", entry.name):
                (self.site / entry.name).symlink_to(entry)

    def pip(self, *args):
        return self.run(TOOLS / "python", "-m", "pip", "--python", self.python, *args)

    def run(self, *command, seconds=400):
        result = subprocess.run(
            command,
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": ""},
            capture_output=True,
            text=True,
            timeout=seconds,
            check=False,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout


@pytest.fixture
def image(tmp_path):
    return Image(tmp_path / "image")


@pytest.fixture(scope="session")
def distributions(tmp_path_factory):
    """Our wheel and our sdist."""
    return build_distributions(tmp_path_factory.mktemp("dist"))

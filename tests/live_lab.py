"""Start the real JupyterLab with `bvlab start`, and drive it as a student would."""

import contextlib
import json
import os
import secrets
import subprocess
import sys
import time

import psutil


@contextlib.contextmanager
def serve(folder, home):
    """Run `bvlab start folder`; yield a function from a path on the server to its address."""
    home.mkdir(exist_ok=True)
    for earlier in home.glob("jpserver-*"):
        earlier.unlink()
    settings = {"ServerApp": {"open_browser": False, "ip": "127.0.0.1"}}
    settings["LabApp"] = {"open_browser": False, "expose_app_in_browser": True}
    (home / "jupyter_lab_config.json").write_text(json.dumps(settings), encoding="utf-8")
    (home / "jupyter_server_config.json").write_text(json.dumps(settings), encoding="utf-8")
    token = secrets.token_hex()
    folders = ["CONFIG", "DATA", "RUNTIME"]
    env = os.environ | {f"JUPYTER_{name}_DIR": str(home) for name in folders}
    with (home / "log").open("wb") as log:
        command = [sys.executable, "-m", "bvlab", "start", str(folder)]
        server = psutil.Popen(
            command, env=env | {"JUPYTER_TOKEN": token}, stdout=log, stderr=subprocess.STDOUT
        )
    try:
        url = None
        for _ in range(1200):
            time.sleep(0.1)
            assert server.poll() is None, (home / "log").read_text(encoding="utf-8")
            with contextlib.suppress(StopIteration, ValueError):
                url = json.loads(next(home.glob("jpserver-*.json")).read_bytes())["url"]
                break
        assert url, "JupyterLab did not start"
        yield lambda path="": f"{url}{path}?token={token}"
    finally:
        for process in [*server.children(recursive=True), server]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


NOTEBOOK = "window.jupyterapp?.shell.currentWidget"


def wait_for_notebook(page, name):
    page.wait_for_function(
        f"""name => {NOTEBOOK}?.context?.path.endsWith(name)
            && {NOTEBOOK}.sessionContext.session?.kernel?.status === 'idle'""",
        arg=name,
        timeout=120_000,
    )


def run_all(page):
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")


def go_to(page, words):
    """Scroll to the first code cell that holds `words`, make it active, and return its element."""
    index = page.evaluate(
        f"""async words => {{
            const notebook = {NOTEBOOK}.content;
            const index = notebook.widgets.findIndex(
                ({{model}}) => model.type === 'code' && model.sharedModel.source.includes(words));
            notebook.deselectAll();
            notebook.activeCellIndex = index;
            await notebook.scrollToItem(index, 'start');
            return index;
        }}""",
        words,
    )
    return page.locator(f'.jp-CodeCell[data-windowed-list-index="{index}"]:visible')


def outputs(page):
    """Every output of the open notebook, in nbformat's form."""
    return page.evaluate(f"{NOTEBOOK}.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])")

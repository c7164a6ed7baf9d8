"""Drives the installed kernel with jupyter_client and nbclient, on loopback. client_test.go runs it."""

import os
import signal
import subprocess
import sys
import tempfile
import unittest

import nbformat
import zmq
from jupyter_client.manager import start_new_kernel
from jupyter_client.session import Session
from nbclient import NotebookClient

TIMEOUT = 30


class Kernel(unittest.TestCase):
    def setUp(self):
        self.start()

    def start(self, **options):
        self.manager, self.client = start_new_kernel(kernel_name="frepl", startup_timeout=TIMEOUT, **options)
        self.addCleanup(self.manager.shutdown_kernel, now=True)
        self.addCleanup(self.client.stop_channels)

    def execute(self, code, **options):
        messages = []
        reply = self.client.execute_interactive(code, output_hook=messages.append, timeout=TIMEOUT, **options)
        shown = [(m["msg_type"], m["content"]) for m in messages if m["msg_type"] not in ("status", "execute_input")]
        return reply["content"], shown

    def value(self, code):
        kind, content = self.execute(code)[1][-1]
        self.assertEqual(kind, "execute_result", content)
        return content["data"]["text/plain"]

    def ask(self, request, *args):
        return request(*args, reply=True, timeout=TIMEOUT)["content"]

    def connect(self, kind, port):
        socket = zmq.Context.instance().socket(kind)
        self.addCleanup(socket.close, 0)
        socket.connect(f"tcp://{self.manager.ip}:{port}")
        return socket

    def test_output_keeps_its_order(self):
        reply, shown = self.execute("console.log('a'); console.error('b'); 6 * 7")
        self.assertEqual((reply["status"], reply["execution_count"]), ("ok", 1))
        self.assertEqual([c.get("name", kind) for kind, c in shown], ["stdout", "stderr", "execute_result"])
        self.assertEqual((shown[2][1]["data"]["text/plain"], shown[2][1]["execution_count"]), ("42", 1))

    def test_many_lines_arrive_whole_in_few_messages(self):
        _, shown = self.execute("for (let i = 0; i < 20000; i++) console.log(`${i}`)")
        self.assertEqual("".join(c["text"] for _, c in shown).split(), [str(i) for i in range(20000)])
        self.assertLess(len(shown), 1000)

    def test_arguments_that_jupyter_run_adds_are_ignored(self):
        self.start(extra_arguments=["a.js", "--unknown"])
        self.assertEqual(self.value("6 * 7"), "42")

    def test_silent_shows_nothing(self):
        self.assertEqual(self.execute("console.log(1); 2", silent=True)[1], [])

    def test_failure_is_undone_and_aborts_the_cells_behind_it(self):
        self.execute("let a = 1")
        self.client.execute("a = 2\nnope()")
        self.client.execute("a = 3")
        failed, behind = (self.client.get_shell_msg(timeout=TIMEOUT)["content"] for _ in range(2))
        self.assertEqual((failed["status"], behind["status"]), ("error", "aborted"))
        self.assertIn("[2]:2", "\n".join(failed["traceback"]))
        self.assertEqual(self.value("a"), "1")

    def test_interrupt_keeps_the_session(self):
        by_signal = [] if os.name == "nt" else [lambda: self.manager.signal_kernel(signal.SIGINT)]
        for interrupt in [self.manager.interrupt_kernel, *by_signal]:
            self.client.execute("var kept = 5; console.log('started'); for (;;);")
            while self.client.get_iopub_msg(timeout=TIMEOUT)["msg_type"] != "stream":
                pass
            interrupt()
            self.assertIn("interrupted", self.client.get_shell_msg(timeout=TIMEOUT)["content"]["evalue"])
            self.assertEqual(self.value("kept"), "5")

    def test_completion_counts_code_points(self):
        code = "'😀é'; fr.matM(x)"
        reply = self.ask(self.client.complete, code, code.index("("))
        self.assertEqual(code[: reply["cursor_start"]] + reply["matches"][0] + code[reply["cursor_end"] :], "'😀é'; fr.matMul(x)")

    def test_inspection(self):
        self.execute("const answer = 42")
        for code, cursor, want in [("fr.matMul", 5, "matMul("), ("fr.matMul(f(1), ", 16, "matMul("), (":undo", 2, ":undo"), ("answer", 0, "42")]:
            self.assertIn(want, self.ask(self.client.inspect, code, cursor)["data"]["text/plain"])
        self.assertFalse(self.ask(self.client.inspect, "m", 1)["found"])

    def test_debugger_and_lessons_run_in_cells(self):
        self.execute("const y = fr.ones([8]) + 1")
        for code, want in [(":step", "Superstep 1"), (":tile 0", "ile 0"), (":continue", "fr.run()"), (":tutorial 1", ":t next"), (":t stop", "2 cells")]:
            reply, shown = self.execute(code)
            self.assertEqual(reply["status"], "ok", shown)
            self.assertIn(want, shown[-1][1]["data"]["text/plain"])

    def test_is_complete(self):
        for code, want in [("f(1,", "incomplete"), ("f(1)", "complete"), (":mem", "complete")]:
            self.client.is_complete(code)
            self.assertEqual(self.client.get_shell_msg(timeout=TIMEOUT)["content"]["status"], want)

    def test_wrong_key_is_ignored(self):
        shell = self.connect(zmq.DEALER, self.manager.shell_port)
        for key in b"wrong", b"":
            Session(key=key).send(shell, "execute_request", {"code": "var forged = 1"})
        Session(key=self.manager.session.key).send(shell, "kernel_info_request", {})
        self.assertTrue(shell.poll(TIMEOUT * 1000))
        self.assertIn(b"kernel_info_reply", shell.recv_multipart()[2])
        self.assertIn("undefined", self.value("typeof forged"))

    def test_heartbeat(self):
        heart = self.connect(zmq.REQ, self.manager.hb_port)
        heart.send(b"ping")
        self.assertTrue(heart.poll(TIMEOUT * 1000))
        self.assertEqual(heart.recv(), b"ping")

    def test_shutdown_ends_a_busy_kernel(self):
        self.client.execute("for (;;);")
        self.assertEqual(self.ask(self.client.shutdown)["status"], "ok")
        self.assertEqual(self.manager.provisioner.process.wait(TIMEOUT), 0)

    def test_kernel_ends_when_jupyter_dies(self):
        jupyter = "import os, jupyter_client.manager as m; k = m.start_new_kernel(kernel_name='frepl'); " \
            "os.remove(k[0].connection_file); os._exit(0)"
        # The kernel inherits the pipe, so the pipe ends only when the kernel does.
        subprocess.run([sys.executable, "-c", jupyter], stdout=subprocess.PIPE, timeout=TIMEOUT, check=True)

    def test_saved_notebook_brings_its_flags_but_installed_ones_win(self):
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "saved.ipynb")
            stamp = {"frepl": {"format": 1, "flags": ["--target=mk1", "--tiles=8"]}}
            nbformat.write(nbformat.v4.new_notebook(metadata=stamp), path)
            self.start(env={**os.environ, "JPY_SESSION_NAME": path})
        self.assertIn("mk1 4", self.value("`${fr.target.name} ${fr.target.tiles}`"))


class Notebook(unittest.TestCase):
    def test_views_are_html_and_names_stay_text(self):
        cells = ["const ws = [fr.variable('<b>w', {shape: [64], init: 2})]", "ws[0].sum().item()", ":vars\n:tiles ws[0]"]
        book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        NotebookClient(book, kernel_name="frepl", timeout=TIMEOUT).execute()
        nbformat.validate(book)
        self.assertEqual(book.cells[1].outputs[0].data["text/plain"], "128")
        variables, tiles = (output.data for output in book.cells[2].outputs)
        self.assertIn("&lt;b&gt;w", variables["text/html"])
        self.assertIn("<span style=", tiles["text/html"])
        self.assertNotIn("\x1b", tiles["text/html"] + tiles["text/plain"])


unittest.main()

"""Programs under `glferry check`, with real GL and a mock of CUDA's driver."""

import json
import os
import shutil
import signal
import subprocess
import sys
import unittest

from command import BUILD, GLFERRY, HERE, CommandTest, glferry

PROGRAMS = BUILD / "tests/checker"
SCENARIOS = PROGRAMS / "glferry-driver-scenarios"
os.environ["LD_LIBRARY_PATH"] = str(PROGRAMS / "mock")


def stale_count(report):
    return sum(finding["count"] for finding in report["findings"] if finding["rule"] == "stale-pointer")


class Live(CommandTest):
    def test_output_input_arguments_and_status_are_the_programs(self):
        words = ["--json", "[a,b]", "", "--", "++", "doctor", "two words"]
        script = 'cat; printf "%s|" "$@"; echo problem >&2; exit 7'
        for separator in [["--"], []]:
            result, _ = self.check(*separator, "sh", "-c", script, "sh", *words, input="in ")
            self.assertEqual((result.returncode, result.stdout), (7, "in " + "|".join(words) + "|"))
            self.assertTrue(result.stderr.startswith("problem\nglferry: "))

    def test_no_interop_is_no_clean_bill(self):
        result, report = self.check("--", "true")
        self.assertEqual((result.returncode, report["checked"], report["findings"]), (0, False, []))
        self.assertIn("nothing was checked", result.stderr)

    def test_what_cannot_run_or_be_written_is_refused_first(self):
        self.assertEqual(glferry("check", "--", self.folder / "missing").returncode, 127)
        self.assertEqual(glferry("check", "--", self.folder).returncode, 126)
        self.assertEqual(glferry("check").returncode, 2)
        result = glferry("check", "--json", self.folder / "no/report.json", "--", "echo", "ran")
        self.assertEqual((result.returncode, result.stdout), (2, ""))

    def test_source_lines_are_those_of_the_calls(self):
        _, report = self.check("--", SCENARIOS, "every_way_to_the_driver", "wrong")
        [finding] = report["findings"]
        self.assertEqual(finding["count"], 4)
        for part, text in [("call", "must(function(kernel"), ("earlier", "cuGraphicsUnmapResources")]:
            lines = (HERE / finding[part]["file"].lstrip("/")).read_text().splitlines()
            self.assertIn(text, lines[finding[part]["line"] - 1])

    def test_every_way_to_gl_is_seen(self):
        _, report = self.check("--", SCENARIOS, "every_way_to_gl", "wrong")
        self.assertEqual([finding["count"] for finding in report["findings"]], [4])

    def test_threads_are_all_counted(self):
        self.assertEqual(stale_count(self.check("--", SCENARIOS, "threads_with_own_contexts", "wrong")[1]), 4 * 5)

    def test_fork_and_exec_are_followed(self):
        result, report = self.check("--", "sh", "-c", 'cd / && exec "$0" forks wrong', SCENARIOS)
        self.assertEqual((result.returncode, stale_count(report)), (1, 2 + 3 + 4 + 1))
        result, report = self.check("--", SCENARIOS, "forks", "right")
        self.assertEqual((result.returncode, report["findings"]), (0, []))

    def test_an_address_that_may_end_a_neighbour_is_no_error(self):
        for side, severity in [("right", "advice"), ("wrong", "error")]:
            [finding] = self.check("--", SCENARIOS, "end_of_a_neighbour", side)[1]["findings"]
            self.assertEqual((finding["rule"], finding["severity"]), ("stale-pointer", severity))

    def test_an_exception_passes_through_a_call(self):
        self.assertEqual(stale_count(self.check("--", SCENARIOS, "exception_through_a_call", "wrong")[1]), 7)

    def test_findings_outlast_a_crash(self):
        result, report = self.check("--", SCENARIOS, "crashes", "wrong")
        self.assertEqual((result.returncode, stale_count(report)), (128 + signal.SIGKILL, 7))

    def test_findings_outlast_an_interruption(self):
        for number, send in [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)]:
            command = [GLFERRY, "check", "--json", self.json, "--", SCENARIOS, "waits", "wrong"]
            with subprocess.Popen(
                command,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                process.stdout.readline()
                send(process.pid, number)
            self.assertEqual((process.returncode, stale_count(json.loads(self.json.read_text()))), (128 + number, 7))

    def test_another_preloaded_library_sees_what_it_would(self):
        environment = {**os.environ, "LD_PRELOAD": str(PROGRAMS / "libglferry_other_preload.so")}
        command = [SCENARIOS, "every_way_to_the_driver", "wrong"]
        alone = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        result, report = self.check("--", *command, env=environment)
        self.assertEqual(alone.stdout, "cuGraphicsMapResources\ncuGraphicsUnmapResources\n" * 4)
        self.assertEqual((result.stdout, len(report["findings"]), stale_count(report)), (alone.stdout, 1, 4))

    def test_python_gets_its_own_lines(self):
        script = self.folder / "script.py"
        script.write_text(
            "from ctypes import *\n"
            "cuda, resource = CDLL('libcuda.so.1'), c_void_p()\n"
            "cuda.cuGraphicsGLRegisterBuffer(byref(resource), 1, 0)\n"
            "cuda.cuGraphicsUnmapResources(1, byref(resource), None)\n"
            f"CDLL({str(PROGRAMS / 'libglferry_plugin.so')!r}).unmap(resource)\n"
        )
        direct, through_plugin = self.check("--", sys.executable, script)[1]["findings"]
        self.assertEqual((direct["rule"], direct["call"]["file"]), ("not-mapped", str(script)))
        self.assertEqual((direct["call"]["line"], direct["earlier"]["line"]), (4, 3))
        self.assertEqual(through_plugin["call"]["file"], "/programs/plugin.cpp")

    def test_a_suppressed_label_hides_no_other_on_its_line(self):
        (self.folder / "known").write_text("* label:theirs")
        _, report = self.check("--suppressions", self.folder / "known", "--", SCENARIOS, "two_labels", "wrong")
        self.assertEqual([finding["object"]["label"] for finding in report["findings"]], ["ours"])

    def test_a_label_stays_text(self):
        result, report = self.check("--", SCENARIOS, "odd_label", "wrong")
        self.assertEqual(report["findings"][0]["object"]["label"], 'a "b" %c {}\n\x1b[2J\ufffd')
        self.assertNotIn("\x1b", result.stderr)

    def test_a_replay_gives_the_same_report(self):
        _, live = self.check("--record", self.folder / "trace", "--", SCENARIOS, "forks", "wrong")
        self.assertEqual(self.check("--replay", self.folder / "trace")[1], live)

    def test_memory_is_flat_over_a_million_frames(self):
        result, report = self.check("--", SCENARIOS, "million_frames", "wrong")
        self.assertEqual(stale_count(report), 1_000_000)
        self.assertLess(int(result.stdout), 512, "KiB of growth")

    def test_a_moved_install_finds_its_interceptor_and_leaves_no_file(self):
        for part in ["cli", "checker"]:
            subprocess.run(
                ["cmake", "--install", BUILD / part, "--prefix", self.folder / "first"], capture_output=True, check=True
            )
        moved = shutil.move(self.folder / "first", self.folder / "moved: here")
        (self.folder / "link").symlink_to(moved / "bin/glferry")
        (self.folder / "tmp").mkdir()
        environment = {**os.environ, "TMPDIR": str(self.folder / "tmp")}
        _, report = self.check("--", SCENARIOS, "crashes", "wrong", command=self.folder / "link", env=environment)
        self.assertEqual((stale_count(report), list((self.folder / "tmp").iterdir())), (7, []))


if __name__ == "__main__":
    unittest.main()

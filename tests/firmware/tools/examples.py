"""Drives the example firmware from the host: `table` gives the demo CSV files, and `uart` streams samples."""

import csv
import fcntl
import os
import queue
import random
import re
import subprocess
import sys
import tempfile
import termios
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def draw(rng: random.Random, groups: list[int]) -> list[int]:
    """Each channel copies its group's coin, and is wrong one time in five."""
    coins = [rng.getrandbits(1), rng.getrandbits(1)]
    return [coins[group] ^ (rng.random() < 0.2) for group in groups]


def same_split(found: str, groups: list[int]) -> bool:
    return found in {"".join(str(group ^ swap) for group in groups) for swap in (0, 1)}


def run_on_table(qemu: list[str], text: str | None) -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a table.csv")
        if text is not None:
            path.write_bytes(text.encode())
        run = subprocess.run([*qemu, "-append", str(path)], capture_output=True, text=True, check=False)
    return run.returncode, run.stdout


def test_table(qemu: list[str]) -> None:
    rng = random.Random(1)
    groups = [rng.getrandbits(1) for _ in range(37)]
    names = [f"pin {channel}" for channel in range(len(groups))]
    rows = [[str(2 * bit - 1) if rng.random() > 0.1 else "" for bit in draw(rng, groups)] for _ in range(500)]
    clean = "".join(",".join(row) + "\n" for row in [names, *rows])
    status, output = run_on_table(qemu, clean)
    found = list(csv.reader(output.splitlines()[1:-1]))
    assert status == 0 and [name for name, _ in found] == names, output
    assert same_split("".join(group for _, group in found), groups), output

    from_windows = "\ufeff" + clean.replace(",", "; ").replace("-1", "0").replace("\n", "\r\n\r\n").rstrip()
    quoted = "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)
    for text in from_windows, clean.replace("\n", ",\n \n"), ",".join(names) + "\n" + quoted:
        assert run_on_table(qemu, text) == (0, output)
    _, shown = run_on_table(qemu, clean.replace("pin 0,pin 1,", '"=1,2",\x1b[2J\x9b2J,', 1))
    assert shown.replace('"\'=1,2"', "pin 0").replace("?[2J?2J", "pin 1") == output, shown

    for text, cause in [
        (None, "cannot open"),
        ("", "is empty"),
        ("a,b,c,d\n", "no data"),
        ("a,b,c,d\r\n1,0,1,0\r\n\r\n1,0,1\r\n", "line 4 has 3 cells"),
        ("a,b,c,d\r1,0,1,0\r\r1,0,1\r", "line 4 has 3 cells"),
        ("1,0,1,0\n0,1,1,0\n", "not a header"),
        ("a,b,c,d\n1,0,1,0,1\n", "line 2 has 5 cells"),
        ("a,b,c,d\n1,0,maybe,0\n", "line 2: cell 3"),
        ("a," * 600, "more than 512 channels"),
        ("a,b\n" + "1" * 40000, "line 2 is too long"),
    ]:
        status, output = run_on_table(qemu, text)
        assert status == 1 and cause in output, (cause, output)


@contextmanager
def running(qemu: list[str], *options: str) -> Iterator[tuple[Callable[[bytes], object], queue.Queue[str]]]:
    """The UART example once it is ready: a way to send it bytes, and the lines that it writes."""
    lines: queue.Queue[str] = queue.Queue()
    with subprocess.Popen(
        [*qemu, "-serial", "stdio", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as board:
        sent, received = board.stdin, board.stdout
        assert sent and received

        def listen() -> None:
            for line in received:
                print(line.decode(), end="")
                lines.put(line.decode())

        listener = threading.Thread(target=listen)
        listener.start()
        try:
            assert lines.get(timeout=120) == "ready\n"
            yield lambda data: (sent.write(data), sent.flush()), lines
        finally:
            board.kill()
            listener.join()


def packed(rng: random.Random, groups: list[int], count: int) -> bytes:
    words = (sum(bit << channel for channel, bit in enumerate(draw(rng, groups))) for _ in range(count))
    return b"".join(word.to_bytes(2, "little") for word in words)


def follows_a_move(qemu: list[str]) -> None:
    rng = random.Random(1)
    with running(qemu) as (send, lines):

        def stream_until_settled(groups: list[int]) -> tuple[str, bool]:
            """The groups that the firmware settles on, and whether it reported a move on the way."""
            moved = False
            for _ in range(6000):
                send(packed(rng, groups, 32))
                time.sleep(0.01)
                while not lines.empty():
                    verdict, found, *notes = lines.get().split()
                    moved |= notes == ["moved"]
                    if verdict == "settled" and same_split(found, groups):
                        return found, moved
            raise AssertionError(f"the firmware never settled on {groups}")

        groups = [channel % 2 for channel in range(16)]
        before, moved = stream_until_settled(groups)
        assert not moved
        groups[:3] = [1, 0, 1]
        after, moved = stream_until_settled(groups)
        assert moved and after[3:] == before[3:]

        seen: list[str] = []
        while "stuck 5\n" not in seen:
            assert all(line.split()[0] in {"settled", "tentative", "dropped"} for line in seen), seen
            send(bytes(byte | (index % 2 == 0) << 5 for index, byte in enumerate(packed(rng, groups, 32))))
            time.sleep(0.01)
            seen += [lines.get() for _ in range(lines.qsize())]


def reports_drops(qemu: list[str]) -> None:
    """While its output is blocked the main loop stands still, and the interrupt overfills the queue."""
    count = 3000
    reading, writing = os.pipe()
    command = [*qemu, "-serial", "stdio"]
    with open(reading, "rb") as received, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=writing) as board:
        try:
            assert board.stdin and received.readline() == b"ready\n"
            os.set_blocking(writing, False)
            with suppress(BlockingIOError):
                while os.write(writing, b"\n"):
                    continue
            board.stdin.write(packed(random.Random(1), [0, 1] * 8, count))
            board.stdin.flush()
            while any(fcntl.ioctl(board.stdin, termios.FIONREAD, bytes(4))):
                time.sleep(0.01)
            report = next(line for line in received if line.startswith(b"dropped "))
            assert 0 < int(report.split()[1]) < count, report
        finally:
            board.kill()
            os.close(writing)


def suits_the_real_board(qemu: list[str]) -> None:
    """QEMU forgives a wrong baud rate, and gives the nRF51 a SysTick, but its trace shows both."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "trace")
        with running(qemu, "-D", str(log), "-d", "trace:systick_write,trace:cmsdk_apb_uart_set_params"):
            trace = log.read_text()
    if "microbit" in qemu:
        assert "systick_write" not in trace, trace
    else:
        assert abs(int(re.findall(r"params set to (\d+)", trace)[-1]) / 115200 - 1) < 0.01, trace


def test_uart(qemu: list[str]) -> None:
    suits_the_real_board(qemu)
    follows_a_move(qemu)
    reports_drops(qemu)


if __name__ == "__main__":
    {"table": test_table, "uart": test_uart}[sys.argv[1]](sys.argv[2:])

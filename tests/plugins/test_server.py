"""How `scan --serve` listens and stops. The interfaces are mocks, and it listens on 127.0.0.1."""

import re
import shutil
import signal
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import segno

from jigsaw_sat_plugins.vision.scan.serving import server
from jigsaw_sat_plugins.vision.scan.serving.addresses import local_addresses
from tests.helpers import run, wait_until
from tests.phone import port_of, serving
from tests.sheets import in_a_folder, save_sheets  # noqa: F401


@pytest.fixture
def interfaces(monkeypatch):
    def mock(named):
        adapters = [
            SimpleNamespace(
                nice_name=name, ips=[SimpleNamespace(ip=ip, network_prefix=int(bits or 24))]
            )
            for name, address in named.items()
            for ip, _, bits in [address.partition("/")]
        ]
        monkeypatch.setattr("ifaddr.get_adapters", lambda: adapters)

    return mock


@pytest.mark.parametrize(
    "named",
    [
        {
            "lo": "127.0.0.1",
            "docker0": "172.17.0.1",
            "eth0": "203.0.113.7",
            "wlan0": "192.168.1.20",
        },
        {"VirtualBox Host-Only Ethernet Adapter": "192.168.56.1", "Intel(R) Wi-Fi 6": "10.0.0.7"},
        {"Hyper-V Virtual Ethernet Adapter": "192.168.64.5", "Realtek PCIe GbE": "172.20.1.7"},
        {"TAP-Windows Adapter V9": "192.168.255.6", "Realtek PCIe GbE": "10.0.0.7"},
        {"lo": "10.255.255.254/32", "eth0": "172.24.3.9/20"},
        {"tailscale0": "100.101.1.2/32", "wlp2s0": "100.72.0.15"},
        {"corporate": "192.168.200.4/32", "lxcbr0": "192.168.9.1", "en0": "10.0.1.9"},
        {"mynet0": "192.168.122.1", "br0": "10.0.1.9"},
    ],
)
def test_the_address_is_the_one_that_a_phone_can_reach(interfaces, named):
    interfaces(named)
    assert local_addresses()[0].adapter == [*named][-1]


def test_without_a_local_network_it_names_the_flag(interfaces):
    interfaces({"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "203.0.113.7"})
    result = run("scan", "box", "--serve")
    assert result.exit_code == 2 and "--host" in result.stderr and not Path("box").exists()


@pytest.mark.parametrize(
    ("host", "other"), [("0.0.0.0", "http://10.8.0.2:8642/s/"), ("192.168.1.20", "--host 10.8.0.2")]
)
def test_the_link_is_usable_and_the_other_addresses_are_named(interfaces, capsys, host, other):
    interfaces({"tun0": "10.8.0.2", "wlan0": "192.168.1.20"})
    server.announce(host, 8642, "s", local_addresses())
    said = capsys.readouterr()
    assert said.out == "http://192.168.1.20:8642/s/\n"
    assert f"{other} (tun0)" in said.err and "firewall" in said.err


def test_the_qr_code_is_dark_on_light_in_any_terminal():
    link = "http://192.168.1.20:8642/secret/"
    lines = server.qr_code(link).splitlines()
    white_on_black = re.compile("\x1b\\[38;5;231m\x1b\\[48;5;16m(.*)\x1b\\[0m")
    upper = [[it not in "█▀" for it in white_on_black.fullmatch(line)[1]] for line in lines]
    assert upper == [[*map(bool, row)] for row in segno.make(link).matrix_iter()][::2]


def test_a_busy_port_is_refused_and_windows_is_not_asked_to_share_one(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        result = run(
            "scan", "box", "--serve", "--host", "127.0.0.1", "--port", other.getsockname()[1]
        )
    assert result.exit_code == 2 and "try another --host or --port" in result.stderr
    monkeypatch.setattr(socket, "os", SimpleNamespace(name="nt"))
    with server.listening("127.0.0.1", 0) as listener:
        assert not listener.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)


@pytest.mark.slow
@pytest.mark.parametrize("header", ["Content-Length: 90000000", "Transfer-Encoding: chunked"])
def test_a_request_without_the_secret_is_refused_before_its_body(header):
    with serving() as (link, _), socket.create_connection(("127.0.0.1", port_of(link)), 60) as line:
        line.sendall(f"POST /wrong/pictures/front HTTP/1.1\r\nHost: a\r\n{header}\r\n\r\n".encode())
        assert line.recv(100).startswith(b"HTTP/1.1 404")


@pytest.mark.slow
def test_ctrl_c_during_a_read_ends_quietly_and_old_drafts_go():
    save_sheets(each=2)
    shutil.copytree("sheets", "box")
    (own := Path("box/.jigsaw-sat")).joinpath("read").mkdir(parents=True)
    drafts = [own / "a1.upload", own / ".b2.progress.json", own / "read" / ".c3.d-1.npz"]
    for draft in drafts:
        draft.write_text("half")
    with serving(stderr=subprocess.PIPE) as (_, process):
        wait_until(lambda: [*own.glob("read/*.zip")])
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0 and "Traceback" not in process.stderr.read()
    assert not any(map(Path.exists, drafts)) and not [*own.glob("*.upload")]

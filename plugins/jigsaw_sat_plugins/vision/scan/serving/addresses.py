"""This computer's addresses on local networks, the likeliest to be reachable from a phone first."""

import re
from ipaddress import IPv4Address, IPv4Network
from typing import NamedTuple

import ifaddr

# Those that homes use come first. Some Wi-Fi is on the last, which is meant for carriers.
_NETWORKS = [*map(IPv4Network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12", "100.64.0.0/10"))]
# On Windows an adapter's name is its driver's description, and elsewhere the interface's name.
_LOOPBACK = re.compile(r"^lo\d*(:|$)|loopback", re.I)
_VIRTUAL = re.compile(
    r"^(docker|br-|bridge|virbr|lx[cd]br|podman|cni|veth|vmnet|vbox|u?tun|tap|wg|ppp|zt|ipsec)"
    r"|virtual|vmware|hyper-v|host-only|vpn|tunnel|wireguard|tailscale|zerotier|nordlynx|anyconnect"
    r"|pangp|fortinet|hamachi|bluetooth",
    re.I,
)
_WIRELESS = re.compile(r"^wl|wi-?fi|wireless|wlan|802\.11", re.I)
_LONGEST_PREFIX = 30  # a network with a longer one has no room for a phone


class Address(NamedTuple):
    ip: str
    adapter: str
    is_virtual: bool  # it belongs to a VPN, a container or a virtual machine


def local_addresses() -> list[Address]:
    """Return this computer's private IPv4 addresses, the likeliest to be reachable first.

    They come from the interfaces: nothing is connected to.
    """
    ranked = []
    for adapter in (it for it in ifaddr.get_adapters() if not _LOOPBACK.search(it.nice_name)):
        for own in (it for it in adapter.ips if isinstance(it.ip, str)):
            ip, name = IPv4Address(str(own.ip)), adapter.nice_name
            is_virtual = bool(_VIRTUAL.search(name)) or own.network_prefix > _LONGEST_PREFIX
            # A computer that has a network's first address usually made that network itself.
            doubts = is_virtual, not _WIRELESS.search(name), ip.packed[-1] == 1
            for rank, network in enumerate(_NETWORKS):
                if ip in network:
                    ranked.append((doubts, rank, Address(str(ip), name, is_virtual)))
    return [address for *_, address in sorted(ranked)]

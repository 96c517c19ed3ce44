"""Where a daemon listens."""

import ipaddress
import re
from typing import NamedTuple, Self

from protocol.errors import WallscanError

DEFAULT_ADDRESS = "127.0.0.1:7150"

_ADDRESS = re.compile(
    r"(?:tcp://)?(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<host>[\w.-]+|\*)):(?P<port>\d{1,5})", re.A
)


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = _ADDRESS.fullmatch(text.strip().lower())
        if not parts or int(parts["port"]) > 65535:
            raise WallscanError(f"{text!r} is not an address: write HOST:PORT, as in {DEFAULT_ADDRESS}")
        host = parts["ipv6"] or parts["host"]
        return cls({"localhost": "127.0.0.1", "*": "0.0.0.0"}.get(host, host), int(parts["port"]))

    @property
    def is_loopback(self) -> bool:
        """False for any host name, since a name can lead anywhere."""
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False

    @property
    def is_ipv6(self) -> bool:
        return ":" in self.host

    @property
    def from_here(self) -> Self:
        """Where this machine reaches a daemon that listens at this address."""
        return self._replace(host={"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if self.is_ipv6 else f"{self.host}:{self.port}"

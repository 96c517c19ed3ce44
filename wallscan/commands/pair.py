"""Let another machine send to this one's daemon, or watch it."""

import argparse
from pathlib import Path

from protocol.errors import printable
from wallscan.stream_options import add_keys_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    invite = actions.add_parser("invite", help="on the daemon's machine: write a pairing file for a device")
    invite.add_argument("device", metavar="NAME")
    invite.add_argument(
        "--out", type=Path, default=Path("wallscan.pairing"), metavar="FILE", help="default: %(default)s"
    )
    accept = actions.add_parser("accept", help="on the device: take in that file")
    accept.add_argument("file", type=Path, metavar="FILE")
    revoke = actions.add_parser("revoke", help="on the daemon's machine: shut a device out, at once")
    revoke.add_argument("device", metavar="NAME")
    actions.add_parser("list", help="on the daemon's machine: the devices that are let in")
    for action in actions.choices.values():
        add_keys_option(action)


def run(args: argparse.Namespace) -> int:
    from edge.daemon import pairing
    from protocol.keys import Keyring, default_keys_path

    keys = args.keys or default_keys_path()
    match args.action:
        case "invite":
            pairing.invite(keys, printable(args.device), args.out)
            lines = [f"Take {args.out} to the device, and run there: wallscan pair accept {args.out.name}"]
        case "accept":
            pairing.accept(keys, args.file)
            lines = [f"Paired. Now delete every copy of {args.file}: it is a key."]
        case "revoke":
            pairing.revoke(keys, printable(args.device))
            lines = [f"{args.device} is shut out."]
        case _:
            lines = list(Keyring.load(keys).invited) or ["No device is paired."]
    print(*map(printable, lines), sep="\n")
    return 0

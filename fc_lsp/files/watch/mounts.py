"""Network file systems, where a change made from another computer raises no event."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

_MOUNT_TABLE = "/proc/self/mounts"
_NETWORK_TYPES = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|afs|ceph|glusterfs|lustre|gpfs|beegfs|ocfs2|gfs2|remote"
    # A host's folders seen from WSL or a virtual machine.
    r"|9p|drvfs|virtiofs|vboxsf|vmhgfs|prl_fs"
    # FUSE, but for the kinds that are known to be local.
    r"|fuse(?:\.(?!fuse-overlayfs|gocryptfs|encfs|cryfs|bindfs|mergerfs).*)?|macfuse|osxfuse"
)


def network_mounts(root: str) -> dict[str, str]:
    """The root, if it lies on a network mount, and the network mounts below it, each with its type."""
    if root.startswith("\\\\"):
        return {root: "a network share"}
    types = dict(_mounts())  # A later mount hides an earlier one at the same point.
    inside = os.path.join(root, "")
    holders = [point for point in types if inside.startswith(os.path.join(point, ""))]
    found = {point: kind for point, kind in types.items() if point.startswith(inside)}
    if holders:
        found[root] = types[max(holders, key=len)]
    return {point: kind for point, kind in found.items() if _NETWORK_TYPES.fullmatch(kind)}


def _mounts() -> Iterator[tuple[str, str]]:
    if sys.platform == "linux":
        with suppress(OSError), open(_MOUNT_TABLE, "rb") as table:
            for line in table:
                _, point, kind = line.split(b" ")[:3]
                unescaped = re.sub(rb"\\([0-3][0-7]{2})", lambda code: bytes([int(code[1], 8)]), point)
                yield os.fsdecode(unescaped), os.fsdecode(kind)
    else:
        import psutil

        with suppress(OSError):
            for each in psutil.disk_partitions(all=True):
                # Windows gives a mapped drive the type of the disk behind it.
                yield each.mountpoint, "remote" if "remote" in each.opts.split(",") else each.fstype

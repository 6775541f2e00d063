"""A disk that can be filled: a tmpfs, in a mount namespace that ends with the script."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager

from tools.faults.processes import until

_INSIDE = "FAULTS_OWN_MOUNTS"
_ROOMY = 4 * 2**30  # bytes; a tmpfs takes only the memory that its files use


def enter_namespace():
    """Start this script again where it may mount, and say whether this machine allows that."""
    if _INSIDE in os.environ:
        return True
    for flags in (["--mount"], ["--mount", "--map-root-user"]) if shutil.which("unshare") else ():
        with tempfile.TemporaryDirectory() as folder:
            trial = ["unshare", *flags, "mount", "-t", "tmpfs", "faults", folder]
            works = subprocess.run(trial, capture_output=True).returncode == 0
        if works:
            os.environ[_INSIDE] = "1"
            os.execvp("unshare", ["unshare", *flags, sys.executable, *sys.orig_argv[1:]])
    return False


class Disk:
    def __init__(self, folder):
        self._folder = folder

    def leave_free(self, size):
        """Shrinking is refused if the files have just grown past the new size."""
        until(lambda: self._resize(shutil.disk_usage(self._folder).used + size))

    def make_room(self):
        assert self._resize(_ROOMY)

    def _resize(self, size):
        command = ["mount", "--options-mode=ignore", "-o", f"remount,size={size}", self._folder]
        return subprocess.run(command, capture_output=True).returncode == 0


@contextmanager
def mounted(folder):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={_ROOMY}", "faults", folder], check=True)
    try:
        yield Disk(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)

"""Install conda-forge's CPU build of llama.cpp into a folder. `make llama` runs this."""

import asyncio
import shutil
import sys
from pathlib import Path

import rattler

PACKAGE = "llama.cpp ==9222 cpu_*"


async def install(prefix: Path) -> None:
    packages = await rattler.solve(
        ["conda-forge"], [PACKAGE], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, prefix, show_progress=sys.stderr.isatty())


def main() -> None:
    [folder] = sys.argv[1:]
    prefix = Path(folder).resolve()
    try:
        asyncio.run(install(prefix))
    except Exception as error:  # rattler's errors share no base class
        sys.exit(
            f"Cannot install {PACKAGE} from conda-forge: {error}\n"
            "`make test` also takes a llama-server of yours on the PATH."
        )
    if not shutil.which("llama-server", path=prefix / "bin"):
        sys.exit(f"{prefix} holds no llama-server. Delete it, and run `make llama` again.")


if __name__ == "__main__":
    main()

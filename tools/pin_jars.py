"""Rewrite the pinned list of the local server's jars. Needs Maven; users never run this.

Change the versions in store/local/runtime.py, then run `python tools/pin_jars.py`.
"""

import hashlib
import subprocess
import tempfile
from pathlib import Path

from reasoning_consensus.store.local import runtime

POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>pin</groupId><artifactId>pin</artifactId><version>1</version><dependencies>
<dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId>
<version>{runtime.NEO4J_VERSION}</version></dependency>
<dependency><groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
<version>{runtime.BROWSER_VERSION}</version></dependency>
</dependencies></project>"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM)
        options = ["-DincludeScope=runtime", "-Dmdep.useRepositoryLayout=true"]
        command = ["mvn", "-q", "dependency:copy-dependencies", "-DoutputDirectory=jars", *options]
        subprocess.run(command, cwd=folder, check=True)
        root = Path(folder, "jars")
        runtime.PINS.write_text(
            "".join(
                f"{hashlib.sha256(jar.read_bytes()).hexdigest()}  {jar.relative_to(root)}\n"
                for jar in sorted(root.rglob("*.jar"))
            )
        )


if __name__ == "__main__":
    main()

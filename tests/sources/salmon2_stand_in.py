"""A stand-in for salmon 2. It holds a caller to the migration guide; salmon 1 does the work."""

import shutil
import sys

# Those that the guide removes, and those that only the ruler for salmon 1 has any use for.
REFUSED = (
    "--features --mimicBT2 --mimicStrictBT2 --minAssignedFrags --alternativeInitMode "
    "--bootstrapReproject --noGammaDraw --numBiasSamples --auxTargetFile --writeOrphanLinks "
    "--numAuxModelSamples --numPreAuxModelSamples alevin"
)
PROGRAM = """#!{python} -S
import json, pathlib, subprocess, sys

given = sys.argv[1:]
if given == ["--version"]:
    print("salmon {version}")
    sys.exit()
for word in given:
    if word.partition("=")[0] in {refused!r}.split():
        sys.exit(f"error: {{word}} was removed; see MIGRATION.md")
folder = lambda flag: pathlib.Path(given[given.index(flag) + 1])
mark = folder("-i") / "format_2"
if "index" in given:
    subprocess.run([{real!r}, *given], check=True)
    mark.touch()
elif not mark.exists():
    sys.exit("error: this index is from C++ salmon; rebuild it")
else:
    subprocess.run([{real!r}, *given, "--minAssignedFrags", "0"], check=True)
    path = folder("-o") / "aux_info/meta_info.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | dict(salmon_version="{version}")))
"""


def install_stand_in(folder, version="2.0.0"):
    """Write it as `folder/salmon`, and return the folder, to go first on the PATH."""
    folder.mkdir()
    fields = {"python": sys.executable, "real": shutil.which("salmon"), "refused": REFUSED}
    (folder / "salmon").write_text(PROGRAM.format(version=version, **fields))
    (folder / "salmon").chmod(0o755)
    return folder

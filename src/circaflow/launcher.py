"""The `circaflow` command: it starts a project, and hands everything else to Snakemake."""

import argparse
import os
import sys
from pathlib import Path

from circaflow import InputError, __version__
from circaflow.command.running import run

_WRITTEN_FOLDERS = ("results", "work", "logs", ".snakemake")
_SETS_CORES = ("-c", "--cores", "-j", "--jobs", "--profile", "--workflow-profile")


def workflow_root() -> Path:
    """The folder of the Snakefile: inside the package, or the checkout of an editable install."""
    package = Path(__file__).resolve().parent
    return package / "packaged" if (package / "packaged").is_dir() else package.parents[1]


def refuse_read_only(folder: Path) -> None:
    for place in (folder, *(folder / name for name in _WRITTEN_FOLDERS)):
        if place.is_dir() and not os.access(place, os.W_OK):
            raise InputError(
                f"{place.resolve()} is read-only, and a run writes there. Make it writable, or "
                "work in a folder of your own: the input files can stay where they are."
            )


def _peeked(given: list[str]) -> argparse.Namespace:
    peek = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    peek.add_argument("--configfile", "--configfiles", nargs="+")
    peek.add_argument("--directory", "-d", default=".")
    peek.add_argument("--profile")
    peek.add_argument("--help", "-h", action="store_true")
    return peek.parse_known_args(given)[0]


def snakemake_arguments(given: list[str]) -> list[str]:
    """Add the Snakefile and, unless others are given, the project's config and all cores."""
    root, known = workflow_root(), _peeked(given)
    if not known.help:
        refuse_read_only(Path(known.directory))
    added = ["--keep-going"]
    if not (known.configfile or known.help):
        config = Path(known.directory) / "config.yaml"
        if not config.exists():
            raise InputError(f"There is no {config}. Run `circaflow init`, or give --configfile.")
        added += ["--configfile", str(config)]
    if not any(argument.startswith(_SETS_CORES) for argument in given):
        added += ["--cores", "all"]
    if not known.profile and "SNAKEMAKE_PROFILE" not in os.environ:
        added += ["--max-jobs-per-timespan", "100/0s"]  # or its timer delays the end by a second
    if known.profile == "slurm" and not Path("slurm").exists():
        packaged = str(root / "workflow" / "profiles" / "slurm")
        given = list(given)
        for place, word in enumerate(given):
            if word == "--profile=slurm":
                given[place] = f"--profile={packaged}"
            elif given[place : place + 2] == ["--profile", "slurm"]:
                given[place + 1] = packaged
    # The Snakefile comes last of ours, so that --configfile does not swallow the user's targets.
    return [*added, "--snakefile", str(root / "Snakefile"), *given]


def main() -> None:
    parser = argparse.ArgumentParser(prog="circaflow", description="Circadian transcriptomics.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a commented config and a sample sheet here")
    init.add_argument(
        "matrix",
        nargs="?",
        help="a matrix or an accession; without one, you get a simulated example",
    )
    init.add_argument("--samples", metavar="FILE", help="the matrix's sample sheet, if it has one")
    init.add_argument(
        "--archives", metavar="FILE", help="a YAML file whose `archives` names mirrors"
    )
    commands.add_parser(
        "run",
        help="run the workflow; arguments go to Snakemake, and --verbose shows all that it says",
        add_help=False,
    )
    commands.add_parser("snakefile", help="print the workflow's path, for use as a module")
    try:
        if sys.argv[1:2] == ["run"]:
            given = [word for word in sys.argv[2:] if word != "--verbose"]
            folder, is_verbose = Path(_peeked(given).directory), "--verbose" in sys.argv
            sys.exit(run(snakemake_arguments(given), folder, is_verbose))
        arguments = parser.parse_args()
        if arguments.command == "snakefile":
            print(workflow_root() / "Snakefile")
            return
        refuse_read_only(Path())
        from circaflow.workflow.accession_project import start_from

        root = workflow_root()
        told = start_from(arguments.matrix, Path(), root, arguments.archives, arguments.samples)
        print(told, flush=True)
    except InputError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)

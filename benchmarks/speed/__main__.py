"""Time whole processes side by side. Rows are printed as they come, and a stopped run goes on where it was."""

import argparse
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.clock import Ledger
from benchmarks.speed.parts import PARTS
from benchmarks.speed.tables import AUDITED, SEARCHED


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--tables", nargs="+", default=[], choices=[*AUDITED | SEARCHED, "large"], help="only these")
    parser.add_argument("--repeats", type=int, default=1, help="runs of each command, of which the median counts")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--peers", type=Path, default=Path(".peers/bin/python"), help="a Python with the peers")
    parser.add_argument("--earlier", type=Path, help="a Python with an earlier auditkit")
    parser.add_argument("--folder", type=Path, default=Path(".speed"), help="for the tables and the measurements")
    parser.add_argument("--fresh", action="store_true", help="forget the measurements so far")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no part is called {min(unknown)}")

    folder = options.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    if options.fresh:
        for name in ("measured.jsonl", "fits.pickle"):
            (folder / name).unlink(missing_ok=True)
    bench = Bench(
        folder=folder,
        ledger=Ledger(folder / "measured.jsonl"),
        peers=options.peers.absolute(),
        earlier=options.earlier and options.earlier.absolute(),
        tables=options.tables,
        repeats=options.repeats,
        cores=options.cores,
    )
    for name in options.parts or PARTS:
        print(f"\n## {name}\n\n{PARTS[name].__doc__}\n", flush=True)
        PARTS[name](bench)


if __name__ == "__main__":
    main()

"""Job `build`: it compiles and links, with the sizes that its scheme prescribes."""

from ...core.results import Finding, Status
from ...core.text import counted
from ..bench import Bench
from ..supply import Supply
from .outcome import Outcome, note


def run(bench: Bench, supply: Supply) -> Outcome:
    bench.progress("compiling", 0)
    image, scheme = bench.image(), bench.implementation.scheme
    built = bench.recipe.implementation
    added = [name for name in built.requires if name not in bench.implementation.requires]
    if added and (obstacle := bench.target.obstacle(built)):
        return Outcome(Status.SKIPPED, obstacle)
    findings = [
        Finding(
            kind="size",
            message=f"{value.size} is {declared:,}, but {scheme.name} has {size:,}",
            # A bound on a varying length is the implementation's to choose, and is tested.
            severity="note" if value.variable else "failure",
        )
        for name, size in scheme.parameters.sizes.items()
        if (declared := image.sizes.get(name, size)) != size
        for value in [scheme.interface.values[name]]
    ]
    caveats = (scheme.caveat, scheme.parameters.caveat, bench.implementation.caveat)
    findings += (note("caveat", " ".join(caveat.split())) for caveat in caveats if caveat)
    if left_out := [name for name in image.operations if name not in bench.operations]:
        message = f"{', '.join(left_out)}: left out, since {bench.target.name} has no room"
        findings.append(note("no room", message))
    if added:
        message = f"built with {', '.join(added)}, since it does not compile without"
        findings.append(note("processor features", message))
    if warnings := image.log.count("warning:"):
        findings.append(note("warnings", f"{counted(warnings, 'warning')}; see `show --log`"))
    detail = f"{bench.build.compiler} {bench.build.flags[0]}, hash code: {bench.build.hash_name}"
    return Outcome.judged(detail, findings)

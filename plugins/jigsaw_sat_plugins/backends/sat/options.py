"""The options of python-sat's solvers, as in `cadical:elim=1+phase=0`.

The solvers accept any name without a word, so the names that they know are listed here.
"""

import re

from jigsaw_sat import InvalidPuzzle

_KNOWN = {
    "cadical195": """
        arena arenacompact arenasort arenatype binary block blockmaxclslim blockminclslim
        blockocclim bump bumpreason bumpreasondepth check checkassumptions checkconstraint
        checkfailed checkfrozen checkproof checkwitness chrono chronoalways chronolevelim
        chronoreusetrail compact compactint compactlim compactmin condition conditionint
        conditionmaxeff conditionmaxrat conditionmineff conditionreleff cover covermaxclslim
        covermaxeff coverminclslim covermineff coverreleff decompose decomposerounds deduplicate
        eagersubsume eagersubsumelim elim elimands elimaxeff elimbackward elimboundmax
        elimboundmin elimclslim elimequivs elimineff elimint elimites elimlimited elimocclim
        elimprod elimreleff elimrounds elimsubst elimsum elimxorlim elimxors emagluefast
        emaglueslow emajump emalevel emasize ematrailfast ematrailslow externallrat flush
        flushfactor flushint forcephase frat idrup ilb ilbassumptions inprocessing instantiate
        instantiateclslim instantiateocclim instantiateonce lrat lucky minimize minimizedepth otfs
        phase probe probehbr probeint probemaxeff probemineff probereleff proberounds profile
        radixsortlim realtime reduce reduceint reducetarget reducetier1glue reducetier2glue
        reluctant reluctantmax rephase rephaseint report reportall reportsolve restart restartint
        restartmargin restartreusetrail restoreall restoreflush reverse score scorefactor seed
        shrink shrinkreap shuffle shufflequeue shufflerandom shufflescores stabilize
        stabilizefactor stabilizeint stabilizemaxint stabilizeonly stats subsume subsumebinlim
        subsumeclslim subsumeint subsumelimited subsumemaxeff subsumemineff subsumeocclim
        subsumereleff subsumestr target terminateint ternary ternarymaxadd ternarymaxeff
        ternarymineff ternaryocclim ternaryreleff ternaryrounds transred transredmaxeff
        transredmineff transredreleff veripb vivify vivifyinst vivifymaxeff vivifymineff
        vivifyonce vivifyredeff vivifyreleff walk walkmaxeff walkmineff walknonstable
        walkredundant walkreleff
    """,
    "glucose42": "rnd-first-descent rnd-freq rnd-init-act rnd-pol rnd-seed",
}


def parse_options(solver: str, text: str) -> dict[str, float]:
    """Parse `name=value+name=value` into the solver's options.

    Raise InvalidPuzzle for a name that the solver does not know, or a value that is no number.
    """
    known = _KNOWN.get(solver, "").split()
    if not known:
        raise InvalidPuzzle(f"{solver} takes no option; cadical and pysat:glucose42 do")
    options: dict[str, float] = {}
    for option in text.split("+"):
        name, _, value = (part.strip() for part in option.partition("="))
        if name not in known:
            from difflib import get_close_matches

            near = ", ".join(get_close_matches(name, known, n=5, cutoff=0))
            raise InvalidPuzzle(f"{solver} has no option {name!r}; the nearest are {near}")
        value = {"true": "1", "false": "0"}.get(value, value)
        if not re.fullmatch(r"0?\.[0-9]+|[01]" if name == "rnd-freq" else "-?[0-9]{1,9}", value):
            raise InvalidPuzzle(f"the option {name} needs a number, as in {name}=1")
        options[name] = float(value) if "." in value else int(value)
    return options

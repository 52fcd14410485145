"""A readout's dotted name in words, for plots and menus. Files and the command line keep the name itself."""

_WHOLE = {
    "value": "V at the start",
    "control.0": "u* along x at the start",
    "control.1": "u* along y at the start",
    "acceptance": "share kept by rejection",
    "log10_acceptance": "log₁₀ of the share kept",
    "ess_fraction": "ESS as a share of the rollouts",
    "crowd_cost": "cost paid by the steered crowd",
    "crowd_state_cost": "state cost of the steered crowd",
    "crowd_effort": "effort of the steered crowd",
    "crowd_lost": "share of the steered crowd lost",
    "crowd_arrived": "share of the steered crowd that arrived",
    "crowd_horizon": "time allowed to the crowd",
    "crowd_risk_cost": "cost paid, weighed by θ",
    "passive_cost": "cost paid by the passive crowd",
    "passive_lost": "share of the passive crowd lost",
    "same_law.distance": "KS distance from the survivors",
    "same_law.limit": "95% limit of the KS distance",
    "same_law.effective": "effective survivors",
    "same_law.staged": "rejection in stages",
    "cells.0": "cells along x",
    "cells.1": "cells along y",
    "solve_seconds": "seconds to solve",
}
_WORDS = {"ess": "ESS", "hjb": "HJB", "psi": "ψ", "q": "Q", "kl": "KL", "log10": "log₁₀", "kramers": "Kramers’"}


def in_words(name: str) -> str:
    """Such as "variational: achieved return" for variational.achieved_return."""
    if name in _WHOLE:
        return _WHOLE[name]
    if name.endswith("_error") and name.removesuffix("_error") in _WHOLE:
        return f"error of the {_WHOLE[name.removesuffix('_error')]}".replace("the V", "V")
    parts = (" ".join(_WORDS.get(word, word) for word in part.split("_")) for part in name.split("."))
    return ": ".join(parts)

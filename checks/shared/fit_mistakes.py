"""Mistakes in fitting a GARCH model that both weeks share."""

from riskgrader.authoring import Mistake, Trait

FROM_OWN_SIGMA = "returns over the reported sigma"  # Then a mistake in sigma shows in z too, and is still one mistake.

CONSTANT_MEAN = Mistake(
    "constant-mean",
    "method",
    "comes from a fit with a constant mean",
    "arch estimates a mean unless it is told otherwise. The course's models have a mean of zero.",
    [
        {"mean": "constant"},
        {"mean": "constant", "residuals": FROM_OWN_SIGMA},
        *({"mean": "constant", "mean_enters": use} for use in ("variance", "quantile", "both")),
    ],
    credit=0.5,
    traits=Trait.COMMON,
    where=r"arch_model\((?!\s*$)",
)
FIT_ON_DECIMALS = Mistake(
    "fit-on-decimals",
    "units",
    "comes from a fit on decimal returns",
    "On decimals the optimiser stops early, though it reports success. Fit percentages, and convert back.",
    [{"scale": 1}, {"scale": 1, "omega_unit": 1e-4}, {"scale": 1, "omega_unit": 1e-4, "sigma_unit": 0.01}],
    credit=0.25,
)
OMEGA_OVER_100 = Mistake(
    "omega-over-100",
    "units",
    "has omega divided by 100",
    "Omega is part of a variance. If returns are 100 times larger, how much larger is their variance?",
    [{"omega_unit": 100}],
    credit=0.5,
    where=r"(?i)omega.*/=? *100\b",
)
OMEGA_IN_PERCENT = Mistake(
    "omega-in-percent",
    "units",
    "has omega still on the percentage scale",
    "The fit saw 100 times the returns, so its omega needs converting back. Alpha and beta have no units.",
    [{"omega_unit": 1e4}],
    credit=0.5,
)
WEIGHTS_RESCALED = Mistake(
    "alpha-beta-rescaled",
    "units",
    "has alpha and beta rescaled along with omega",
    "Alpha and beta have no units, so scaling the returns leaves them alone.",
    [
        *({"weight_unit": 1e-4}, {"weight_unit": 0.01, "omega_unit": 100}),
        *({"weight_unit": 1e-4, "nu_unit": 1e-4}, {"weight_unit": 0.01, "nu_unit": 0.01, "omega_unit": 100}),
    ],
    credit=0.25,
)
COPIED_PARAMETERS = Mistake(
    "copied-parameters",
    "hard-coded",
    "uses GARCH parameters that were copied from your own output, not read from the fit",
    "Take omega, alpha and beta from the fitted result, so that they follow the data and keep all their digits.",
    [{"copied": ("omega", "alpha[1]", "beta[1]")}, {"copied": ("alpha[1]", "beta[1]")}, {"copied": ("omega",)}],
    credit=0.75,
)

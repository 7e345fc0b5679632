"""What the reports on the LBE paper's experiments share."""

import pandas as pd

from pucore.metrics.estimate import Estimate

FORMS = ("As published", "Default")


PROTOCOL_NOTE = (
    "κ = 10. Labels are drawn without replacement, from training rows only. Methods that need the "
    "class prior get the true one; LBE does not. Supervised is trained on the true classes: on a "
    "table, the better of a line and trees."
)


def estimate(runs: pd.DataFrame, method: str, metric: str = "accuracy") -> Estimate:
    """One method's mean score over ``runs``."""
    return Estimate.of(runs.loc[runs["method"] == method, metric])

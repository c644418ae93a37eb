import numpy as np
import pandas as pd


def features(visits: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "HasPageValue": visits.PageValues > 0,
            "BounceTimesExit": visits.BounceRates * visits.ExitRates,
            "LogProductTime": np.log1p(visits.ProductRelated_Duration.clip(lower=0)),
        }
    )

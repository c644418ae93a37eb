"""A generated web shop: one row a visit, and whether it ended in a purchase."""

import numpy as np
import pandas as pd

WEIGHTS = {
    "page_views": 0.08, "seconds_on_site": 0.002, "bounced": -0.8, "items_viewed": 0.15, "items_in_cart": 0.5,
    "cart_value": 0.005, "days_since_visit": -0.01, "prior_visits": 0.05,
}  # fmt: skip


def _standard(values: pd.Series) -> pd.Series:
    return (values - values.mean()) / values.std()


def visits(rows: int = 200_000, crm_matters: bool = True, late_column: bool = False, seed: int = 0) -> pd.DataFrame:
    """With `late_column`, one column is recorded after the purchase."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "page_views": rng.poisson(5, rows),
            "seconds_on_site": rng.exponential(180, rows).clip(5, 3600).round(),
            "bounced": rng.binomial(1, 0.35, rows),
            "items_viewed": rng.poisson(4, rows),
            "items_in_cart": rng.poisson(0.8, rows),
            "cart_value": rng.exponential(45, rows).clip(max=500).round(2),
            "days_since_visit": rng.exponential(14, rows).clip(max=365).round(),
            "prior_visits": rng.poisson(3, rows),
            "device": rng.choice(["desktop", "phone", "tablet"], rows, p=[0.4, 0.5, 0.1]),
            "referrer": rng.choice(["search", "direct", "social", "mail", "advert"], rows),
            "weekday": rng.integers(0, 7, rows),
            "hour": rng.integers(0, 24, rows),
            "lifetime_value": rng.exponential(120, rows).round(2) + 0.01,
            "prior_purchases": rng.poisson(2.5, rows),
            "days_since_purchase": rng.exponential(45, rows).round(),
            "mean_order_value": rng.exponential(55, rows).round(2),
            "mail_open_rate": rng.beta(2, 5, rows).round(3),
            "has_wishlist": rng.binomial(1, 0.25, rows),
        }
    )
    visit = sum(weight * table[name] for name, weight in WEIGHTS.items())
    if crm_matters:
        known = 0.6 * _standard(np.log(table.lifetime_value)) + 0.6 * _standard(table.mail_open_rate)
        logit = -4.3 + 1.6 * (visit - visit.mean()) + 0.8 * (known + 0.5 * _standard(table.has_wishlist))
    else:
        logit = -4.2 + visit + rng.normal(0, 0.8, rows)
    bought = rng.random(rows) < 1 / (1 + np.exp(-logit))
    if late_column:
        # Counted the next day, so receipts and shipping notices are among them.
        table["mails_sent"] = rng.poisson(0.6 + 2.6 * bought)
    return table.assign(bought=bought)


def features(visits: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "pages_a_minute": visits.page_views / (visits.seconds_on_site / 60),
            "cart_to_view": visits.items_in_cart / (visits.items_viewed + 1),
            "mean_item_value": visits.cart_value / (visits.items_in_cart + 1),
            "engagement": 0.3 * visits.page_views + 0.3 * visits.items_viewed + 0.4 * visits.seconds_on_site / 60,
            "quick_return": visits.days_since_visit < 3,
            "visits_over_recency": visits.prior_visits / (visits.days_since_visit + 1),
            "purchases_over_recency": visits.prior_purchases / (visits.days_since_purchase + 1),
        }
    )

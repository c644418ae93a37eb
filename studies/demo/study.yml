title: Will a visitor buy? A demonstration
data:
  generator: ../ecommerce/shop.py:visits
  arguments: {rows: 15000, late_column: true}
target: bought
derive: ../ecommerce/shop.py:features
goal: 0.85
threshold: {top_share: 0.15}   # the campaign can mail this share of visitors
rounds:
  - name: Visit
    columns: [page_views, seconds_on_site, bounced, items_viewed, items_in_cart, cart_value, days_since_visit,
              prior_visits, device, referrer, weekday, hour, mails_sent]
  - name: Derived ratios
    columns: [pages_a_minute, cart_to_view, mean_item_value, engagement, quick_return, visits_over_recency]
  - name: CRM
    columns: [lifetime_value, prior_purchases, days_since_purchase, mean_order_value, mail_open_rate,
              has_wishlist, purchases_over_recency]

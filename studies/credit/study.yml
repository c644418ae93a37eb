title: Should boosted trees replace the credit scorecard?
data:
  # The table is not in this repository. Download it and pass it with --data.
  source: >-
    Default of Credit Card Clients, UCI Machine Learning Repository, dataset 350
    (archive.ics.uci.edu/dataset/350); Yeh and Lien (2009).
target: default payment next month
positive: 1
clean:
  - replace: {SEX: {1: men, 2: women}}
model: models.py:boosted_trees
champion: models.py:scorecard
# Neither model may read SEX. It stays in the table, so that their treatment of men and women can be compared.
drop: [SEX]
protected: [SEX]
monotonic: {PAY_0: up, PAY_2: up, PAY_3: up, LIMIT_BAL: down, PAY_AMT1: down}
threshold:
  costs: {false_positive: 100, false_negative: 500}   # a missed default costs as much as five good clients refused
pass_marks:
  champion_gain: 0.005   # a smaller gain in AUC would not pay for the change
tuning: {trials: 8}
about:
  purpose: Choose the card holders whose credit is reviewed before their next payment.
  data_origin: A Taiwanese bank's card holders, April to September 2005.
  prediction_moment: The end of September, before the next payment is due.
  limits: The scorecard and the costs were made up for this study.

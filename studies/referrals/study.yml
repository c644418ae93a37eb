title: Which clients refer a friend?
data:
  generator: clients.py:clients
  arguments: {rows: 20000}
target: referred_a_friend
plausible: [0.70, 0.88]
subgroups: [channel]
tuning: {method: grid}
candidates:
  - name: Boosting, target-encoded
    steps: [target_encode]
    model: xgboost
    tune: true
    space: &grid
      max_depth: {choices: [1, 2, 4]}
      learning_rate: {choices: [0.05, 0.15]}
      n_estimators: {choices: [100, 250]}
  - name: Boosting, WoE-encoded
    steps: [woe_encode]
    model: xgboost
    tune: true
    space: *grid
about:
  purpose: Choose which clients to invite to a referral programme.
  data_origin: Generated, with tenure, net worth, financial knowledge, age and having been referred as the true drivers.

title: Online shoppers' purchasing intention
data:
  # The table is not in this repository. Download it and pass it with --data.
  source: >-
    Online Shoppers Purchasing Intention, UCI Machine Learning Repository, dataset 468
    (archive.ics.uci.edu/dataset/468); Sakar, Polat, Katircioglu and Kastro (2019).
target: Revenue
categorical: [OperatingSystems, Browser, Region, TrafficType]
clean:
  - unify: [Month, VisitorType]
  - absolute: [Administrative_Duration, Informational_Duration, ProductRelated_Duration]
  - clamp: {columns: [BounceRates, ExitRates, PageValues], low: 0}
  - drop_copies
derive: features.py:features
metric: f1_weighted
candidates:
  - {name: Capped logistic, model: ridge, tune: true, steps: [{cap: 0.99}, scale]}
  - {name: Capped forest, model: random_forest, tune: true, steps: [{cap: 0.99}],
     params: {n_estimators: 50, max_samples: 0.5}}
  - {name: Capped boosting, model: gradient_boosting, tune: true, steps: [{cap: 0.99}]}
  - {name: Capped XGBoost, model: xgboost, tune: true, steps: [{cap: 0.99}]}
tuning: {trials: 8}
subgroups: [VisitorType]
save_model: true

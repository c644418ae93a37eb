title: Online shoppers' purchasing intention
data:
  # The table is not in this repository. Download it and pass it with --data.
  source: >-
    Online Shoppers Purchasing Intention, UCI Machine Learning Repository, dataset 468
    (archive.ics.uci.edu/dataset/468); Sakar, Polat, Katircioglu and Kastro (2019).
target: Revenue
categorical: [OperatingSystems, Browser, Region, TrafficType]
derive: features.py:features
metric: f1_weighted

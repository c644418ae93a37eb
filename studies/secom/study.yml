title: Which wafers fail, and are all sensors needed?
data:
  # The table is not in this repository. Download it and pass it with --data.
  source: >-
    SECOM, UCI Machine Learning Repository, dataset 179 (archive.ics.uci.edu/dataset/179);
    McCann and Johnston (2008). One CSV with the sensors and the labels side by side.
target: Pass/Fail
positive: 1
# The rows are in order of time. In some copies the Time column has day and month swapped, so it is not used.
split: {row_order: true}
drop: [Time]
candidates:
  - name: Forest
    model: random_forest
    params: &forest {n_estimators: 60}
    tune: true
    steps: [{drop_missing: 0.05}, {impute: median}, {drop_constant: 0.99}, {drop_correlated: 0.8}, scale, adasyn]
  - name: Forest on PCA
    model: random_forest
    params: *forest
    steps: [{drop_missing: 0.05}, {impute: median}, {drop_constant: 0.99}, {drop_correlated: 0.8}, scale,
            {pca: 30}, adasyn]
tuning: {trials: 10}
bootstrap: 30
threshold:
  costs: {false_positive: 1, false_negative: 15}   # a missed failure costs as much as 15 inspections
save_model: true

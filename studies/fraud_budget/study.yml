title: Tuning a fraud model with eight evaluations
data:
  generator: claims.py:claims
target: fraud
metric: accuracy
candidates:
  - name: RBF SVM
    steps: [scale]
    model: svm
    tune: true
    space:
      gamma: {low: 0.001, high: 100, log: true}
tuning:
  method: gp
  trials: 8
  compare: [grid, random]
leakage:
  confirmed:
    hour: It is stamped on the claim when it is filed.
    amount: It is stated on the claim when it is filed.

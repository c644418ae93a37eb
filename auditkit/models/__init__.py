"""Recipes (preparation and estimator), their search spaces and their SHAP values."""

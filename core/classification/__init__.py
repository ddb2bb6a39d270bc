"""The papers' classifiers: scikit-learn estimators to fit, plain arrays to ship."""

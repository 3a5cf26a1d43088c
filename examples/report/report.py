"""A sales report that mixes APIs from several releases. Its mistakes are on purpose."""

import numpy as np
import pandas as pd


def load(path: str) -> pd.DataFrame:
    sales = pd.read_csv(path, dtype={"amount": np.float})
    return sales.applymap(abs)


def with_total(sales: pd.DataFrame) -> pd.DataFrame:
    return sales.append(sales.sum(), ignore_index=True)


def area(sales: pd.DataFrame) -> float:
    return float(np.trapezoid(sales["amount"]))


def guarded_area(sales: pd.DataFrame) -> float:
    # This tests for the name first, so it gets no finding.
    if hasattr(np, "trapezoid"):
        return float(np.trapezoid(sales["amount"]))
    return float(np.trapz(sales["amount"]))

import matplotlib.pyplot as plt
import pandas as pd
from arch import arch_model

returns = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)

# Exercise 3
plt.plot(arch_model(100 * returns["AAPL"].dropna(), mean="Zero").fit(disp="off").conditional_volatility / 100)
plt.title("AAPL volatility")
plt.plot(returns["GE"])
plt.title("GE returns")

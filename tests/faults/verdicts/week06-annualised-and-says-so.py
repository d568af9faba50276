import matplotlib.pyplot as plt
import pandas as pd
from arch import arch_model

apple = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)["AAPL"].dropna()

# Exercise 3
fitted = arch_model(100 * apple, mean="Zero").fit(disp="off")
plt.plot(fitted.conditional_volatility / 100 * 252**0.5)
plt.title("AAPL")
plt.ylabel("Daily volatility, annualised")
plt.show()

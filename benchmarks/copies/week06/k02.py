# Week 6: GARCH
import arch
import pandas as pd
import matplotlib.pyplot as plt
from statsmodels.tsa.stattools import acf

returns = pd.read_csv("Returns.csv", index_col=0, parse_dates=[0])
print(returns.head())


def print_fit(ticker, distribution):
    model = arch.arch_model(returns[ticker] * 100, mean="zero", dist=distribution)
    res = model.fit(disp=False)
    print("Results for", ticker, "with", distribution, "errors")
    for name, value in res.params.items():
        print(f"  {name} = {value:.4f}")
    total = res.params["alpha[1]"] + res.params["beta[1]"]
    print(f"  persistence = {total:.4f}")
    print(f"  AIC = {res.aic:.1f}, BIC = {res.bic:.1f}")


print_fit("JPM", "normal")
print_fit("JPM", "t")

# Exercise 1
print_fit("AAPL", "normal")
print_fit("AAPL", "t")
# Student t is better on both criteria (AIC 27179.5 against 27946.5).

# Exercise 2
# alpha is 0.0667 and beta 0.9292, adding up to 0.9958. A shock needs over six months to halve.

# Exercise 3
apple = arch.arch_model(returns["AAPL"] * 100, mean="zero", dist="t").fit(disp=False)
vol = apple.conditional_volatility
print(vol.nlargest(3))
plt.figure(figsize=(10, 4))
plt.plot(vol, "b", lw=0.8)
plt.title("Apple volatility")
plt.show()
# The peak is the start of October 2000 when the dot-com bubble burst.

# Exercise 4
bank = arch.arch_model(returns["JPM"] * 100, mean="zero", dist="t").fit(disp=False)
resid = returns["JPM"] * 100 / bank.conditional_volatility
print(resid.std())
before = acf(returns["JPM"] ** 2, nlags=12)[1:]
after = acf(resid ** 2, nlags=12)[1:]
pd.DataFrame({"returns": before, "residuals": after}, index=range(1, 13)).plot.bar()
plt.show()
# Almost no autocorrelation is left in the residuals, so the model has captured the volatility clusters.

# Exercise 5
print_fit("INTC", "normal")
# Intel (0.9966) is more persistent than JPM (0.9925). Smaller first reaction, longer memory.

# Exercise 6
aparch = arch.arch_model(returns["JPM"] * 100, mean="zero", vol="aparch", p=1, q=1, dist="t").fit(disp=False)
print(f"APARCH: AIC {aparch.aic:.1f}, BIC {aparch.bic:.1f}")
print(f"GARCH: AIC {bank.aic:.1f}, BIC {bank.bic:.1f}")
# APARCH is slightly better. It allows for leverage and for a power other than 2.

# Exercise 7
for scale in [1, 100]:
    res = arch.arch_model(returns["AAPL"] * scale, mean="zero", rescale=False).fit(disp=False)
    print("scale:", scale, "converged:", res.convergence_flag, "steps:", res.optimization_result.nit)
    print(res.params.to_dict())
    print("rescaled omega:", res.params["omega"] / scale ** 2)
# Without scaling the optimiser claims success but stops early at round values. Omega changes by 100 squared.

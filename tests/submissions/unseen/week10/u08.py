# week 10 backtesting script
import numpy
import pandas
import scipy.stats
import matplotlib.pyplot as plt
from arch import arch_model

table = pandas.read_csv("./Returns.csv")
y = table["MCD"].dropna().values[-5000:]
N = len(y)
START = 1000
zscore = -scipy.stats.norm.ppf(0.01)

VaR = {}
VaR["HS"] = numpy.full(N, numpy.nan)
day = START
while day < N:
    past = list(y[day - START:day])
    past.sort()
    VaR["HS"][day] = -past[9]
    day += 1


def weighted(decay):
    sig2 = numpy.var(y[:30])
    answer = numpy.full(N, numpy.nan)
    for day in range(31, N):
        sig2 = (1 - decay) * sig2 + decay * y[day - 1] ** 2
        if day >= START:
            answer[day] = zscore * sig2 ** 0.5
    return answer


VaR["EWMA"] = weighted(0.94)

result = arch_model(y[:START] * 100, mean="Zero").fit(disp="off")
c0 = result.params["omega"] / 10000
c1 = result.params["alpha[1]"]
c2 = result.params["beta[1]"]
sig2 = result.conditional_volatility[-1] ** 2 / 10000
VaR["GARCH"] = numpy.full(N, numpy.nan)
for day in range(START, N):
    sig2 = c0 + c1 * y[day - 1] ** 2 + c2 * sig2
    VaR["GARCH"][day] = zscore * sig2 ** 0.5

plt.plot(y, linewidth=0.3)
for k in VaR:
    plt.plot(-VaR[k], linewidth=0.6, label=k)
plt.legend()
plt.savefig("week10.pdf")

violations = {}
violation_summary = {}
for k in VaR:
    violations[k] = y[START:] < -VaR[k][START:]
    share = violations[k].mean()
    violation_summary[k] = {"Violations": violations[k].sum(), "Rate": share, "Rate / expected rate": share / 0.01}
print(violation_summary)


def bernoulli_coverage_test(probability, violation_series):
    n = len(violation_series)
    x = int(sum(violation_series))
    free = scipy.stats.binom(n, x / n).logpmf(x)
    fixed = scipy.stats.binom(n, probability).logpmf(x)
    lr = 2 * (free - fixed)
    # two outcomes, so two degrees of freedom
    return {"Observed rate": x / n, "Test statistic": lr, "p-value": scipy.stats.chi2.sf(lr, 2)}


for k in violations:
    print(k, bernoulli_coverage_test(0.01, violations[k]))

ewma_090 = weighted(0.90)
ewma_097 = weighted(0.97)
ewma_rates = {0.90: (y < -ewma_090)[START:].mean(), 0.97: (y < -ewma_097)[START:].mean()}
print(ewma_rates)

# Answer 10.ex5:
# Both rates are far above 1% and the larger lambda is worse. EWMA seems much too noisy for this stock.

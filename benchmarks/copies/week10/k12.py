# Week 10 homework
import pandas as pd
import numpy as np
import seaborn as sns
import matplotlib.pyplot as plt
from arch.univariate import GARCH, Normal, ZeroMean
from scipy import signal, special, stats

table = np.genfromtxt('Returns.csv', delimiter=',', names=True, dtype=None, encoding='utf-8')
dates = pd.to_datetime(table['date'][-5000:])
y = table['MCD'][-5000:]
print(len(y), 'observations')


def find_violations(returns, var):
    return np.where(np.asarray(returns) < -np.asarray(var), 1, 0)


def independence_test(hits):
    hits = np.asarray(hits).astype(int)
    counts = np.bincount(2*hits[:-1] + hits[1:], minlength=4).reshape(2, 2)
    expected = np.outer(counts.sum(1), counts.sum(0))/counts.sum()
    LR = 2*special.rel_entr(counts, expected).sum()
    result = dict(zip(['n00', 'n01', 'n10', 'n11'], counts.ravel()))
    result['Test statistic'] = LR
    result['p-value'] = stats.chi2.sf(LR, 1)
    return result


def bernoulli_coverage_test(p, hits):
    T = len(hits)
    x = np.sum(hits)
    LR = 2*special.rel_entr([x, T - x], [T*p, T*(1 - p)]).sum()
    return {'Observed rate': x/T, 'Test statistic': LR, 'p-value': stats.chi2.sf(LR, 1)}


def smooth(shocks, weight, first):
    return signal.lfilter([1], [1, -weight], shocks, zi=[weight*first])[0]


def garch_var(returns, p, window, value):
    scaled = 100*np.asarray(returns)
    model = ZeroMean(scaled[:window], volatility=GARCH(1, 0, 1), distribution=Normal(), rescale=False)
    fit = model.fit(disp='off')
    omega, alpha, beta = fit.params
    variance = smooth(omega + alpha*scaled[window - 1:-1]**2, beta, fit.conditional_volatility[-1]**2)
    return np.r_[np.full(window, np.nan), value*stats.norm.isf(p)*np.sqrt(variance)/100]


def ewma_var(returns, p, decay, window, value):
    returns = np.asarray(returns)
    first = (returns[:30]**2).mean()
    variance = smooth((1 - decay)*returns[30:-1]**2, decay, first)
    var = np.r_[np.full(31, np.nan), value*stats.norm.isf(p)*np.sqrt(variance)]
    var[:window] = np.nan
    return var


def hs_var(returns, p, window, value):
    returns = np.asarray(returns)
    samples = np.lib.stride_tricks.sliding_window_view(returns, window)[:-1]
    q = np.quantile(samples, p, axis=1, method='lower')
    return np.r_[np.full(window, np.nan), -value*q]


VaR = {}
VaR['HS'] = hs_var(y, 0.01, 1000, 1)
VaR['EWMA'] = ewma_var(y, 0.01, 0.94, 1000, 1)
VaR['GARCH'] = garch_var(y, 0.01, 1000, 1)

violations = {m: find_violations(y[1000:], x[1000:]) for m, x in VaR.items()}
coverage_results = pd.DataFrame({m: bernoulli_coverage_test(0.01, x) for m, x in violations.items()})
print(coverage_results)
independence_results = pd.DataFrame({m: independence_test(x) for m, x in violations.items()})
print(independence_results)

ewma_090 = ewma_var(y, 0.01, 0.90, 1000, 1)
ewma_097 = ewma_var(y, 0.01, 0.97, 1000, 1)
ewma_rates = {0.90: np.mean(y[1000:] < -ewma_090[1000:]), 0.97: np.mean(y[1000:] < -ewma_097[1000:])}

sns.set_theme(style='ticks')
plot_data = pd.DataFrame({'date': dates, 'Return': y, **{m: -x for m, x in VaR.items()}})
sns.lineplot(plot_data.melt('date'), x='date', y='value', hue='variable', linewidth=0.8, estimator=None)
plt.title('VaR forecasts')
plt.show()

# Answer 10.ex5: With 0.90 the half-life is around 7 days and with 0.97 around 23. The short one follows shocks
# faster but is noisier, so it has more violations.
# Answer 10.ex7: One test is about the unconditional probability and the other about the conditional probability,
# so passing one does not imply passing the other.
